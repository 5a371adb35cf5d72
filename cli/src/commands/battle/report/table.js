// Lists. None drops a row: a long one scrolls and can be searched, and a huge one comes in pages.
const PAGE_ROWS = 1024;
const LONG_LIST = 13;

// `draw` is given the rows to show. `nameOf` gives the text of a row that a search looks in.
function list(draw, { nameOf, label = "Search by name" }) {
  const [top, body, footer] = [html("div", {}), html("div", {}), html("div", {})];
  const box = searchBox(label, (typed) => show(rows, typed));
  let [rows, query] = [[], ""];
  function show(newRows = rows, newQuery = query, most = PAGE_ROWS) {
    [rows, query] = [newRows, newQuery];
    const isLong = rows.length >= LONG_LIST;
    if (isLong) fill(body, { class: "scroll", tabindex: 0 }, []);
    if (isLong && nameOf && !box.parentNode) top.append(box);
    const found = query ? rows.filter((row) => matches(nameOf(row), query)) : rows;
    draw(body, found.slice(0, most));
    if (most === PAGE_ROWS) body.scrollTop = 0;
    const more = found.length > most && button(`Show more than ${number(most)}`, () => show(rows, query, most * 4));
    const count = query ? `${number(found.length)} of ${counted(rows.length, "row")} match.` : `${counted(rows.length, "row")} in all.`;
    replace(footer, isLong && html("p", { class: "note", role: "status" }, count, " ", more));
  }
  return { node: html("div", { class: "list" }, top, body, footer), body, show };
}

// A column has a `heading` and a `cell` for a row, and may have a `kind`, which is its class. With a `value`
// for a row it can be sorted: names from A and figures from the greatest, unless it is `rising`. A column
// that is `false` is left out. A table that is too wide stacks the cells of each row.
function table(allColumns, firstRows, { sortedBy, ...options } = {}) {
  const columns = allColumns.filter(Boolean);
  let [rows, sorted, direction] = [firstRows, null, 1];
  const headings = columns.map((column) => html("th", { class: column.kind, scope: "col" },
    column.value ? button(column.heading, () => sortBy(column), { class: "sort" }) : column.heading));
  const lines = html("tbody", {});
  const grid = html("table", {}, html("thead", {}, html("tr", {}, headings)), lines);
  const cells = (row) => columns.map(({ heading, cell, kind }) => html("td", { class: kind, "data-label": heading }, cell(row)));
  const { node, body, show } = list((_, shown) => {
    replace(lines, shown.map((row) => html("tr", {}, cells(row))));
    if (node.isConnected) fit();
  }, options);
  body.append(grid);

  function fit() {
    grid.classList.remove("stacked");
    grid.classList.toggle("stacked", body.scrollWidth > body.clientWidth);
  }
  function compare(left, right) {
    const [first, second] = [left, right].map(sorted.value);
    if (first == null || second == null) return (first == null) - (second == null);
    return direction * (typeof first === "string" ? first.localeCompare(second, "en", { numeric: true }) : first - second);
  }
  const update = () => show(sorted ? [...rows].sort(compare) : rows);
  function sortBy(column) {
    const rises = column.rising || rows.some((row) => typeof column.value(row) === "string");
    [sorted, direction] = [column, column === sorted ? -direction : rises ? 1 : -1];
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[columns.indexOf(column)].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    update();
  }
  if (sortedBy) sortBy(columns.find((column) => column.heading === sortedBy));
  else update();
  node.setRows = (newRows) => {
    rows = newRows;
    update();
  };
  return whenResized(node, fit);
}

const nameColumn = (heading, value, cell = value) => ({ heading, value, cell, kind: "name" });
// A row with no value has a dash.
const figureColumn = (heading, value, format = number) =>
  ({ heading, value, cell: (row) => (value(row) == null ? "–" : format(value(row), row)), kind: "number" });
// `bar` gives what `gauge` takes for a row.
const gaugedColumn = (heading, value, format, range, bar) =>
  ({ ...figureColumn(heading, value, (figure, row) => [gauge(range, bar(row)), format(figure)]), kind: "number gauged" });
const commandColumn = { heading: "Command", cell: (row) => command(row.command), kind: "command" };

const PART_OPACITIES = [1, 0.5, 0.2];

// A bar over `range`, of `parts` that follow each other from 0, with perhaps an `interval` and a `band`.
function gauge([from, to], { color, parts, interval, band, faded }) {
  const at = (value) => within((value - from) / (to - from || 1), 0, 1) * 100;
  const piece = (kind, ends, style = "") =>
    html("i", { class: kind, style: `left:${at(least(ends))}%;right:${100 - at(greatest(ends))}%;${style}` });
  let start = 0;
  const drawn = parts.map((part, index) =>
    piece("part", [start, (start += part)], `background:${color};opacity:${PART_OPACITIES[faded ? 1 : index]}`));
  return html("span", { class: "gauge", "aria-hidden": true },
    band && piece("band", band), drawn, from < 0 && piece("zero", [0]), interval && piece("whisker", interval));
}

// A row is what `gauge` takes, with a `label`, a `caption` and perhaps an `icon`.
function bars(rows, range = [0, greatest(rows.map((row) => sum(row.parts)))]) {
  const line = (row) => html("div", { class: "bar" },
    html("span", { class: "label" }, row.icon, row.label), gauge(range, row), html("span", { class: "caption" }, row.caption));
  const { node, show } = list((body, shown) => replace(body, html("div", { class: "bars" }, shown.map(line))), { nameOf: (row) => row.label });
  show(rows);
  return node;
}
