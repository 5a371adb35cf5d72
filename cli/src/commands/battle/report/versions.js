// The cards that set versions of a battle side by side, and those of a gate.

// The values between which the fight is even, and the best guess if there is one.
function evenRange({ kind, value, low, high }, [first, last]) {
  if (kind === "at") return { ends: [value, value], value };
  return kind === "between" || kind === "solved" ? { ends: [low ?? first, high ?? last], value } : null;
}

function drawSweep({ key, points: values, shown, even_point: evenPoint }, study) {
  const names = study.armies.map((army) => army.name);
  const across = { range: [values[0].value, values.at(-1).value], format: exact };
  const even = evenRange(evenPoint, across.range);
  const curves = (label, up, series) => chart(label, 230, { across, up }, ({ x, y, line, area }) => {
    const [bottom, top] = up.range;
    const drawn = series.map(([color, figures]) => {
      const [low, middle, high] = [0, 1, 2].map((part) => values.map((own) => [own.value, within(figures(own)[part], bottom, top)]));
      const dot = ([value, figure]) => svg("circle", { cx: x(value), cy: y(figure), r: 3, style: `fill:${color}` },
        svg("title", {}, `${exact(value)}: ${up.format(figure)}`));
      return [area([...low, ...high.reverse()], color, 0.15), line(middle, color), values.length <= 40 && middle.map(dot)];
    });
    const [from, to] = even?.ends ?? [];
    return [
      even && area([[from, bottom], [from, top], [to, top], [to, bottom]], "var(--good)", 0.11),
      even?.value != null && svg("line", { class: "even", x1: x(even.value), x2: x(even.value), y1: y(bottom), y2: y(top) }),
      drawn,
    ];
  });
  const byArmy = (figures) => names.map((_, army) => [armyColor(army), (own) => figures(own, army)]);
  const wins = byArmy(({ wins: all }, army) => [all[army].low, all[army].rate, all[army].high]);
  const margins = byArmy(({ margins: all }, army) => [all[army].low, all[army].mean, all[army].high]);
  const isUndecided = values.some((own) => own.undecided > 0);
  const undecided = isUndecided ? [[armyColor(-1), (own) => [own.undecided, own.undecided, own.undecided]]] : [];
  const evenKey = even ? [[evenPoint.kind === "solved" ? "Even, with its 95% interval" : "Even", "var(--good)", 0.6]] : [];
  const keyOf = (...more) => legend([...names.map((name, army) => [name, armyColor(army)]), ...more, ...evenKey]);
  card("sweep", `Wins by ${key}`, "Each band is a 95% interval.", [
    curves("Win rates", { range: [0, 1], format: percent }, [...undecided, ...wins]),
    keyOf(...undecided.map(([color]) => ["No winner", color])),
  ]);
  card("sweep-margins", `Margin by ${key}`, marginNote(study.measure),
    [curves("Margins", { range: [-1, 1], format: signedPercent }, margins), keyOf()]);
  const columns = [
    { ...figureColumn("Value", (own) => own.value, exact), rising: true },
    values[0].sizes != null && { heading: "Units", cell: (own) => own.sizes, kind: "number" },
    ...names.map((name, army) => figureColumn(`${name} wins`, (own) => own.wins[army].rate, (_, own) => rateText(own.wins[army]))),
    figureColumn(`Margin of ${names[0]}`, (own) => own.margins[0].mean, (_, own) => marginText(own.margins[0])),
    isUndecided && figureColumn("No winner", (own) => own.undecided, (share) => percent(share)),
    figureColumn("Median length", (own) => own.seconds, seconds),
    commandColumn,
  ];
  card("values", "Each value", `Each was fought on the same seeds. ${WHERE_TO_RUN}`, table(columns, values), "wide");
  divider(`With ${key} at ${exact(shown)}`);
}

function drawComparison({ changes, before, armies, seconds: length }, after) {
  const placeIn = (study, name) => study.armies.findIndex((army) => army.name.toLowerCase() === name.toLowerCase());
  const pairs = armies.map((change) => ({
    change, color: armyColor(placeIn(after, change.name)),
    both: [before, after].map((study) => study.armies[placeIn(study, change.name)]),
  }));
  const rows = (row, key) => pairs.flatMap(({ change, color, both }) => both.map((army, version) =>
    ({ ...row(`${change.name}, ${["before", "after"][version]}`, color, army[key]), faded: !version })));
  const timeOuts = [before, after].map((study, version) =>
    ({ ...rateRow(`Time-out, ${["before", "after"][version]}`, armyColor(-1), study.time_outs), faded: !version }));
  card("comparison", "Wins, before and after", "Share of the runs, with its 95% interval.",
    bars([...rows(rateRow, "wins"), ...(timeOuts.some((row) => row.parts[0] > 0) ? timeOuts : [])], [0, 1]));
  card("comparison-margins", "Margin, before and after", marginNote(after.measure), bars(rows(marginRow, "margin"), [-1, 1]));

  const measures = pairs.flatMap(({ change, both }) => [
    [`${change.name} wins`, both.map((army) => percent(army.wins.rate)), change.wins, signedPercent],
    [`${change.name} margin`, both.map((army) => signedPercent(army.margin.mean)), change.margin, signedPercent],
    [`${change.name} survivors`, both.map((army) => number(army.survivors.mean)), change.survivors, signed],
  ]).concat([["Length", [before, after].map((study) => seconds(study.duration.mean.mean)), length, (value) => `${signed(value)} s`]]);
  const isClear = ({ low, high }) => low > 0 || high < 0;
  const figure = (heading, cell) => ({ heading, cell, kind: "number" });
  const columns = [
    nameColumn("Figure", null, ([name]) => name),
    figure("Before", ([, both]) => both[0]),
    figure("After", ([, both]) => both[1]),
    figure("Change", ([, , change, format]) => html(isClear(change) ? "strong" : "span", {}, format(change.mean))),
    figure("95% interval", ([, , change, format]) => `${format(change.low)} to ${format(change.high)}`),
  ];
  const remark = "Both were fought on the same seeds. A change is bold if its interval leaves out 0.";
  card("changes", "What changed", remark, table(columns, measures), "wide");
  divider(`After the change: ${changes.join(", ")}`);
}

const VERDICTS = { failed: ["Failed", "bad"], too_few_runs: ["Too few runs", "unsure"], passed: ["Passed", "good"] };

function drawGate({ checks }) {
  const order = Object.keys(VERDICTS);
  const lines = [...checks].sort((left, right) => order.indexOf(left.verdict) - order.indexOf(right.verdict)).map((check) => {
    const [word, tone] = VERDICTS[check.verdict];
    const [range, format] = check.measure === "margin" ? [[-1, 1], signedPercent] : [[0, 1], percent];
    return html("li", { class: "check" },
      html("strong", { class: `verdict ${tone}` }, word),
      html("div", {}, html("p", {}, check.expected), note(`Found: ${check.found}`)),
      html("div", {},
        gauge(range, { parts: [], band: check.band, interval: [check.value.low, check.value.high] }),
        html("div", { class: "ends note" }, range.map((end) => html("span", {}, format(end))))));
  });
  const remark = "A check passes if the whole 99.9% interval of what was found lies in the green band, and fails if none of it does.";
  card("gate", "Expectations", remark, html("ul", { class: "findings" }, lines), "wide");
}
