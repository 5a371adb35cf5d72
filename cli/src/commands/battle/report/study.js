// The cards of one battle: its rates, its first run and its abilities.
const span = ({ low, high }, format) => `${format(low)} to ${format(high)}`;
const rateText = (own) => `${percent(own.rate)} (${number(own.low * 100)}–${number(own.high * 100)})`;
const rateRow = (label, color, own) =>
  ({ label, color, parts: [own.rate], interval: [own.low, own.high], caption: rateText(own) });

function studyVerdict(study) {
  const most = Math.max(...study.armies.map((army) => army.wins.count));
  const leaders = study.armies.filter((army) => army.wins.count === most).map((army) => army.name);
  const who = leaders.slice(0, 3).join(" and ") + (leaders.length > 3 ? " and others" : "");
  if (most === 0) return study.draws.count === study.runs ? "A draw" : "Nobody won";
  if (study.runs === 1) return `${who} won in ${seconds(study.duration.max)}`;
  return `${who} won ${percent(most / study.runs)} of ${number(study.runs)} runs`;
}

function outcomes(study) {
  const rows = study.armies.map((army, place) => rateRow(army.name, armyColor(place), army.wins));
  if (rows.length > MOST_BARS - 2) rows.sort((left, right) => right.parts[0] - left.parts[0]);
  rows.push(rateRow("Draw", armyColor(-1), study.draws), rateRow("Time-out", armyColor(-1), study.time_outs));
  card("outcomes", "Who wins", "Share of the runs, with its 95% interval.", bars("Win rates", rows, 1));
}

function durations(study) {
  const { histogram: bins, p5, p50, p95 } = study.duration;
  const width = bins.length > 1 ? bins[1].from - bins[0].from : 1;
  const range = [bins[0].from, bins.at(-1).from + width];
  const { x, y, axes } = plot(135, range, Math.max(...bins.map((bin) => bin.runs)), seconds, short);
  const columns = bins.map((bin) => svg("rect", {
    x: x(bin.from) + 0.5, y: y(bin.runs), width: x(width) - x(0) - 1, height: y(0) - y(bin.runs), rx: 1.5, style: "fill:var(--accent)",
  }, svg("title", {}, `${number(bin.from)}–${seconds(bin.to)}: ${number(bin.runs)} runs`)));
  const note = `The median is ${seconds(p50)}. Nine runs in ten took ${number(p5)} to ${seconds(p95)}.`;
  card("durations", "How long it takes", note, frame(135, "Runs by duration", axes, columns));
}

function fight(names, film, preface) {
  const layers = film.frames[0].standing.map((_, army) => (army === 7 && names.length > 8 ? "Other armies" : names[army]));
  const end = film.frames.at(-1).seconds;
  const peak = Math.max(...film.frames.flatMap((own) => own.standing));
  const { x, y, axes, line, area } = plot(340, [0, end], peak, seconds, short);
  const curves = layers.map((_, army) => {
    const points = film.frames.map((own) => [own.seconds, own.standing[army]]);
    return [area([[0, 0], ...points, [end, 0]], armyColor(army), 0.08), line(points, armyColor(army))];
  });
  const cursor = svg("line", { class: "cursor", y1: y(0), y2: y(peak) });
  const follow = (shown) => fill(cursor, { x1: x(shown.seconds), x2: x(shown.seconds) }, []);
  const dots = film.binned ? "A larger dot is more units." : "Each dot is a unit.";
  const note = preface + (film.positioned ? dots : "With no positions, the units are drawn in ranks.");
  card("battlefield", "Battlefield", note, battlefield(film, layers, follow));
  card("strength", "Army strength", `${preface}Units that stand, over game time.`, [
    frame(340, "Units over time", axes, curves, cursor),
    legend(layers.map((name, army) => [name, armyColor(army)])),
  ]);
}

function damage(study, names) {
  const rows = study.damage.filter((row) => row.hits > 0).sort((left, right) => right.dealt - left.dealt).map((row) => ({
    label: row.army ? `${row.name} · ${row.army}` : row.name,
    color: armyColor(names.indexOf(row.army)),
    parts: [row.dealt, row.mitigated, row.overkill],
    caption: [row.dealt, row.mitigated, row.overkill].map((sum) => short(sum / study.runs)).join(" / "),
  }));
  const key = legend(["Dealt", "Mitigated", "Overkill"].map((name, part) => [name, "var(--accent)", PART_OPACITIES[part]]));
  const note = study.runs > 1 ? "In an average run." : "In all.";
  card("damage", "Damage by ability", note, rows.length ? [bars("Damage", rows), key] : "No hit landed.");
}

function survivors(study) {
  const many = study.runs > 1;
  const rows = study.armies.flatMap((army, place) => army.templates.map(({ name, units, survivors: left }) => ({
    label: name === army.name ? name : `${name} · ${army.name}`,
    color: armyColor(place),
    parts: [left.mean / (units || 1)],
    interval: many ? [left.low / (units || 1), left.high / (units || 1)] : null,
    caption: `${number(left.mean)} of ${number(units)}`,
  })));
  if (rows.length > MOST_BARS) rows.sort((left, right) => right.parts[0] - left.parts[0]);
  card("survivors", "Survivors", many ? "In an average run, won or not." : "At the end.", bars("Survivors", rows, 1));
}

function abilities(study, names) {
  const each = (key) => (row) => number(row[key] / study.runs);
  const ifHit = (cell) => (row) => (row.hits ? cell(row) : "–");
  const columns = [
    ["Army", (row) => [swatch(armyColor(names.indexOf(row.army))), row.army]],
    ["Ability", (row) => row.name],
    ["Uses", each("uses"), "number"],
    ["Hit rate", (row) => (row.hit_rate ? rateText(row.hit_rate) : "–"), "number"],
    ["Mean hit", ifHit((row) => number(row.mean_hit.mean)), "number"],
    ["Criticals", ifHit((row) => percent(row.criticals / row.hits)), "number"],
    ["Kills", ifHit(each("kills")), "number"],
  ];
  const unused = study.unused_abilities.map((row) => `${row.ability} (${row.army})`);
  const note = (study.runs > 1 ? "Uses and kills are those of an average run. " : "")
    + (unused.length ? `Never used: ${clip(unused.join(", "), 600)}.` : "No ability went unused.");
  card("abilities", "Abilities", note, table(columns, study.damage), "wide");
}

function phases(times, preface) {
  const rows = times.map((phase) => ({
    label: phase.name.replaceAll("_", " "),
    color: "var(--accent)",
    parts: [phase.seconds],
    caption: `${(phase.seconds * 1000).toFixed(2)} ms`,
  }));
  card("phases", "Time for each phase", `${preface}Time on the clock, in phases that had work.`, bars("Phase times", rows));
}

function refusals(study) {
  const rows = [...study.refusals].sort((left, right) => right.count + right.passed_over - left.count - left.passed_over);
  const columns = [
    ["Ability", (row) => row.name],
    ["Army", (row) => row.army],
    ["Reason", (row) => row.reason.replaceAll("_", " ")],
    ["Refused", (row) => number(row.count), "number"],
    ["Passed over", (row) => number(row.passed_over), "number"],
  ];
  const note = "Over all runs. A unit passes over an ability that it sees would be refused.";
  card("refusals", "Refusals", note, rows.length ? table(columns, rows) : "Nothing was refused.");
}

function outliers(rows, many) {
  const kind = (row) => row.kind[0].toUpperCase() + row.kind.slice(1).replace("_", " ") + (row.army ? `: ${row.army}` : "");
  const columns = [
    ["Run", (row) => (many ? kind(row) : "This one") + (row.version ? `, ${row.version}` : "")],
    ["Length", (row) => seconds(row.seconds), "number"],
    ["Survivors", (row) => number(row.survivors), "number"],
    ["Command", (row) => command(row.command), "command"],
  ];
  const hint = rows[0].command.startsWith("maniple battle") ? " With “explain” in place of “battle”, it tells why a unit fell." : "";
  const shown = many ? rows : rows.filter((row) => row.kind === "longest");
  card("outliers", many ? "Outliers" : "Replay", WHERE_TO_RUN + hint, table(columns, shown), "wide");
}

function drawStudy({ study, film, phases: times, seed }, replays) {
  const [names, many] = [study.armies.map((army) => army.name), study.runs > 1];
  const preface = many ? `The first run, with seed ${seed}. ` : "";
  if (many) [outcomes, durations].forEach((draw) => draw(study));
  fight(names, film, preface);
  [damage, survivors, abilities].forEach((draw) => draw(study, names));
  phases(times, preface);
  refusals(study);
  outliers(replays, many);
}
