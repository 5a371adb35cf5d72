// The cards that set versions of a battle side by side. Each function gives the page's headline.
const signed = (value) => (value < 0 ? "−" : "+") + number(Math.abs(value));
// A swept value can be finer than any figure.
const exact = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 }).format;

function drawSweep({ key, points, shown, even }, study) {
  const names = study.armies.map((army) => army.name).slice(0, 8);
  const range = [points[0].value, points.at(-1).value];
  const chart = (label, top, format, series) => {
    const { x, y, axes, line, area } = plot(230, range, top, exact, format);
    const drawn = series.map(([color, figures]) => {
      const [low, middle, high] = [0, 1, 2].map((part) => points.map((point) => [point.value, figures(point)[part]]));
      const dot = ([across, up]) => svg("circle", { cx: x(across), cy: y(up), r: 3, style: `fill:${color}` },
        svg("title", {}, `${exact(across)}: ${format(up)}`));
      return [area([...low, ...high.reverse()], color, 0.15), line(middle, color), points.length > 40 ? null : middle.map(dot)];
    });
    return frame(230, label, axes, svg("line", { class: "cursor", x1: x(shown), x2: x(shown), y1: y(0), y2: y(top) }), drawn);
  };
  const wins = names.map((_, army) => [armyColor(army), ({ wins: { [army]: own } }) => [own.low, own.rate, own.high]]);
  card("sweep", `Wins by ${key}`, "The band is the 95% interval.",
    [chart("Win rates", 1, percent, wins), legend(names.map((name, army) => [name, armyColor(army)]))]);
  const longest = Math.max(...points.map((point) => point.seconds[2]));
  card("sweep-durations", `Length by ${key}`, "The line is the median. The band holds nine runs in ten.",
    chart("Durations", longest, seconds, [["var(--accent)", (point) => point.seconds]]));
  const columns = [
    ["Value", (point) => exact(point.value), "number"],
    ...names.map((name, army) => [name, (point) => rateText(point.wins[army]), "number"]),
    ["No winner", (point) => percent(point.undecided), "number"],
    ["Command", (point) => command(point.command), "command"],
  ];
  card("values", "Each value", `Each was fought on the same seeds. ${WHERE_TO_RUN}`, table(columns, points), "wide");
  divider(`With ${key} at ${exact(shown)}`);
  if (!study.armies.some((army) => army.wins.count)) return "Nobody won";
  return even ? `The wins are most even with ${key} at ${exact(shown)}` : `None of these values of ${key} makes the wins even`;
}

function drawComparison({ changes, before, armies, seconds: length }, after) {
  const placeIn = (study, name) => study.armies.findIndex((army) => army.name.toLowerCase() === name.toLowerCase());
  const pairs = armies.map((change) => ({
    change, color: armyColor(placeIn(after, change.name)),
    both: [before, after].map((study) => study.armies[placeIn(study, change.name)]),
  }));
  const rows = pairs.flatMap(({ change, color, both }) => both.map((army, version) =>
    ({ ...rateRow(`${change.name}, ${["before", "after"][version]}`, color, army.wins), faded: !version })));
  card("comparison", "Before and after", "Share of the runs won, with its 95% interval.", bars("Win rates", rows, 1));

  const isClear = ({ low, high }) => low > 0 || high < 0;
  const points = (value) => signed(value * 100);
  const measures = pairs.flatMap(({ change, both }) => [
    [`${change.name} wins, %`, ...both.map((army) => army.wins.rate * 100), change.wins, points],
    [`${change.name} survivors`, ...both.map((army) => army.survivors.mean), change.survivors, signed],
  ]).concat([["Length, s", before.duration.mean.mean, after.duration.mean.mean, length, signed]]);
  const columns = [
    ["", ([name]) => name],
    ["Before", (row) => number(row[1]), "number"],
    ["After", (row) => number(row[2]), "number"],
    ["Change", ([, , , change, format]) => html(isClear(change) ? "strong" : "span", {}, format(change.mean)), "number"],
    ["95% interval", ([, , , change, format]) => span(change, format), "number"],
  ];
  card("changes", "What changed", "Both were fought on the same seeds. Bold is more than luck explains.", table(columns, measures));
  divider(`After the change: ${changes.join(", ")}`);
  const clear = pairs.filter(({ change }) => isClear(change.wins));
  const [most] = clear.sort((left, right) => right.change.wins.mean - left.change.wins.mean);
  if (!most) return "The change made no clear difference to who wins";
  const [from, to] = most.both.map((army) => percent(army.wins.rate));
  return `${most.change.name} went from ${from} to ${to} of the wins`;
}
