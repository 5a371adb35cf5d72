// Text from a battle file only ever becomes a text node, never markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter((child) => child != null));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const WIDTH = 530;
const MOST_BARS = 14;
const MOST_ROWS = 1024;
const formats = [{ maximumFractionDigits: 1 }, { maximumSignificantDigits: 3, notation: "compact" }];
const [number, short] = formats.map((options) => new Intl.NumberFormat("en", options).format);
const percent = (share) => `${number(share * 100)}%`;
const seconds = (value) => `${number(value)} s`;
const clip = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
const armyColor = (army) => (army < 0 ? "var(--neutral)" : `var(--army${Math.min(army, 7)})`);
const frame = (height, label, ...children) =>
  svg("svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": label }, children);
const text = (x, y, anchor, content, kind = "") => svg("text", { x, y, "text-anchor": anchor, class: kind }, content);

function card(id, title, note, content, kind = "") {
  const section = html("section", { id, class: kind }, html("h2", {}, title), html("p", { class: "note" }, note), content);
  document.querySelector("main").append(section);
}

const divider = (title) => document.querySelector("main").append(html("h2", { class: "divider wide" }, title));
const swatch = (color, opacity = 1) => html("i", { class: "swatch", style: `background:${color};opacity:${opacity}` });
const legend = (entries) =>
  html("div", { class: "legend" }, entries.map(([name, ...look]) => html("span", {}, swatch(...look), name)));

const WHERE_TO_RUN = "Run a command in the folder where this report was made.";
// Each word is a box, so that a line breaks at a space and not at the hyphens of an option.
const command = (line) => html("code", {}, line.split(/( )/).map((word) => (word === " " ? word : html("span", {}, word))));

// A column is [heading, cell of a row and its place, class].
function table(columns, rows) {
  const line = (tag, content) =>
    html("tr", {}, columns.map((column) => html(tag, { class: column[2] ?? "" }, content(column))));
  const body = rows.slice(0, MOST_ROWS).map((row, place) => line("td", (column) => column[1](row, place)));
  return [html("div", { class: "scroll" }, html("table", {}, line("th", (column) => column[0]), body)), more(rows.length - body.length)];
}

const more = (count) => (count ? html("p", { class: "note" }, `And ${number(count)} more.`) : null);

function widest(texts) {
  const ruler = html("canvas", {}).getContext("2d");
  ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  return Math.max(0, ...texts.map((own) => ruler.measureText(own).width));
}

const PART_OPACITIES = [1, 0.5, 0.2];

// A row has a label, a color, stacked parts, a caption and perhaps an interval.
function bars(label, allRows, full) {
  const rows = allRows.slice(0, MOST_BARS);
  const total = (row) => row.parts.reduce((sum, part) => sum + part, 0);
  const left = 12 + widest(rows.map((row) => clip(row.label, 26)));
  const room = WIDTH - left - 8 - widest(rows.map((row) => row.caption));
  const scale = room / (full ?? (Math.max(...rows.map(total)) || 1));
  const x = (value) => left + Math.min(Math.max(value * scale, 0), room);
  const step = rows.length > 5 ? 24 : 32;
  const drawn = rows.map((row, place) => {
    const y = place * step + step / 2;
    const bar = (from, to, style) =>
      svg("rect", { x: x(from), y: y - step / 4 - 1, width: x(to) - x(from), height: step / 2 + 2, rx: 2, style });
    let start = 0;
    const parts = row.parts.map((part, index) =>
      bar(start, (start += part), `fill:${row.color};opacity:${PART_OPACITIES[row.faded ? 1 : index]}`));
    const [low, high] = (row.interval ?? []).map(x);
    return svg("g", {},
      svg("title", {}, `${row.label}: ${row.caption}`),
      text(left - 10, y + 4, "end", clip(row.label, 26)),
      full ? bar(0, full, "fill:var(--line);opacity:0.5") : null,
      parts,
      row.interval && svg("path", { class: "mark", d: `M${low} ${y - 4}v8m0 -4H${high}m0 -4v8` }),
      text(WIDTH, y + 4, "end", row.caption, "faint"));
  });
  return [frame(rows.length * step, label, drawn), more(allRows.length - rows.length)];
}

// Round values within a range, about `count` of them.
function ticks(from, to, count) {
  const rough = (to - from) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step + 1e-9) - first + 1 }, (_, place) => (first + place) * step);
}

// The scales and axes of a chart over [from, to] and [0, top].
function plot(height, [from, to], top, formatX, formatY) {
  if (!(to > from)) [from, to] = [from - 0.5, from + 0.5];
  top ||= 1;
  const x = (value) => 42 + ((value - from) / (to - from)) * (WIDTH - 62);
  const y = (value) => height - 22 - (value / top) * (height - 38);
  const levels = ticks(0, top, 4).filter((level) => top <= 1 || Number.isInteger(level));
  const axes = [
    levels.map((level) => [
      svg("path", { class: "grid", d: `M${x(from)} ${y(level)}H${x(to)}` }),
      text(x(from) - 7, y(level) + 4, "end", formatY(level), "faint"),
    ]),
    ticks(from, to, 7).map((value) => text(x(value), height - 4, "middle", formatX(value), "faint")),
  ];
  const trace = (points) => points.map(([across, up]) => `${x(across).toFixed(1)},${y(up).toFixed(1)}`).join(" ");
  const line = (points, color) =>
    svg("polyline", { points: trace(points), style: `fill:none;stroke:${color};stroke-width:2;stroke-linejoin:round` });
  const area = (points, color, opacity) => svg("polygon", { points: trace(points), style: `fill:${color};opacity:${opacity}` });
  return { x, y, axes, line, area };
}
