// The cards of one battle: its rates, its first run, its unit types and its abilities.
const rateRow = (label, color, own) =>
  ({ label, color, parts: [own.rate], interval: [own.low, own.high], caption: rateText(own) });
const marginRow = (label, color, own) =>
  ({ label, color, parts: [own.mean], interval: [own.low, own.high], caption: marginText(own) });
const marginNote = (measure) => `A margin is the share of its ${measure} that a side has left, less its enemy's share.`;
const byFirstPart = (left, right) => right.parts[0] - left.parts[0];

function outcomes({ armies, draws, time_outs: timeOuts, measure, runs }) {
  const ordered = (rows) => (armies.length > 6 ? rows.sort(byFirstPart) : rows);
  if (runs > 1) {
    const rows = armies.map((army, place) => rateRow(army.name, armyColor(place), army.wins));
    rows.push(rateRow("Draw", armyColor(-1), draws), rateRow("Time-out", armyColor(-1), timeOuts));
    card("outcomes", "Who wins", "Share of the runs, with its 95% interval.", bars(ordered(rows), [0, 1]));
  }
  const margins = armies.map(({ name, margin }, place) => ({
    ...marginRow(name, armyColor(place), margin),
    ...(runs === 1 && { interval: null, caption: signedPercent(margin.mean) }),
  }));
  const shares = armies.map(({ name, left }) => `${name} ${percent(left.mean)}`);
  const left = armies.length <= 6 && html("p", { class: "note readout" }, `Left at the end: ${shares.join(", ")}.`);
  card("margins", "By what margin", marginNote(measure), [bars(ordered(margins), [-1, 1]), left], runs > 1 ? "" : "wide");
}

function durations(study) {
  const { histogram: bins, p5, p50, p95 } = study.duration;
  const step = bins.length > 1 ? bins[1].from - bins[0].from : 1;
  const across = { range: [bins[0].from, bins.at(-1).from + step], format: seconds };
  const up = { range: [0, greatest(bins.map((bin) => bin.runs))], format: short, whole: true };
  const columns = ({ x, y }) => bins.map((bin) => svg("rect", {
    x: x(bin.from) + 0.5, y: y(bin.runs), width: Math.max(1, x(step) - x(0) - 1), height: y(0) - y(bin.runs), rx: 1.5, style: "fill:var(--accent)",
  }, svg("title", {}, `${number(bin.from)}–${seconds(bin.to)}: ${counted(bin.runs, "run")}`)));
  const remark = `The median is ${seconds(p50)}. Nine runs in ten took ${number(p5)} to ${seconds(p95)}.`;
  card("durations", "How long it takes", remark, chart("Runs by duration", 250, { across, up }, columns));
}

// Adds the map's card, and gives a function that adds the chart which follows its time.
function fight(packed, study, explain, preface) {
  const film = readFilm(packed, study);
  const [names, times] = [study.armies.map((army) => army.name), film.seconds];
  const strengths = names.map(() => times.map(() => 0));
  film.types.forEach((type) => type.standing.forEach((count, frame) => (strengths[type.army][frame] += count)));
  const [end, peak] = [times.at(-1), greatest(strengths.flat())];
  const cursor = svg("line", { class: "cursor" });
  let [now, scale] = [0, () => 0];
  const follow = (time) => fill(cursor, { x1: scale((now = time)), x2: scale(time) }, []);
  const remark = [
    preface,
    film.sampling > 1 ? `The dots are one unit in ${number(film.sampling)}, and more of any type that has few left.` : "Each dot is a unit.",
    film.positioned ? "Those on one spot are drawn side by side." : "With no positions, they are drawn in ranks.",
    film.has_unplaced ? "Those with no position are not drawn." : "",
  ];
  card("battlefield", "Battlefield", remark.join(" "), battlefield(film, names, explain, follow), "wide");
  const axes = { across: { range: [0, end], format: seconds }, up: { range: [0, peak], format: short, whole: true } };
  return () => card("strength", "Army strength", `${preface} Units that stand, over game time.`, [
    chart("Units over time", 230, axes, ({ x, y, line, area }) => {
      scale = x;
      const curves = strengths.map((counts, army) => {
        const places = times.map((time, frame) => [time, counts[frame]]);
        return [area([[0, 0], ...places, [end, 0]], armyColor(army), 0.08), line(places, armyColor(army))];
      });
      return [curves, fill(follow(now), { y1: y(0), y2: y(peak) }, [])];
    }),
    legend(names.map((name, army) => [name, armyColor(army)])),
  ]);
}

function types(study) {
  const rows = unitTypes(study);
  const each = (key) => (type) => type[key] / study.runs;
  const came = (type) => type.units - type.absent + type.summoned;
  const ifCame = (value) => (type) => (type.units > type.absent ? value(type) : null);
  const ifAny = (heading, value) => rows.some((type) => value(type) > 0) && figureColumn(heading, value);
  const [most, total] = [greatest, sum].map((of) => of(rows.map((type) => type.dealt)));
  const columns = [
    nameColumn("Type", typeName, (type) => [typeIcon(type), typeName(type)]),
    figureColumn("Units", ifCame((type) => type.units - type.absent)),
    ifAny("Summoned", (type) => type.summoned),
    gaugedColumn("Dealt", each("dealt"), number, [0, most], (type) => ({ color: type.color, parts: [type.dealt] })),
    figureColumn("Dealt by each", (type) => (came(type) > 0 ? type.dealt / study.runs / came(type) : null)),
    figureColumn("Taken", each("taken")),
    ifAny("Healing", each("healing")),
    figureColumn("Kills", each("kills")),
    figureColumn("Deaths", each("deaths")),
    figureColumn("Survivors", ifCame((type) => type.survivors.mean)),
    { ...figureColumn("Fell at", (type) => type.time_of_death, seconds), rising: true },
  ];
  const best = rows.filter((type) => type.dealt === most);
  const who = best.length > 3 ? counted(best.length, "type") : best.map(typeName).join(" and ");
  const finding = most > 0 ? `${who} dealt the most damage: ${percent(most / total, 0)} of all${best.length > 1 ? ", each" : ""}. ` : "";
  const summons = rows.some((type) => !type.units) ? "Summons count in what a type did, but not among its units. " : "";
  const remark = `${finding}${study.runs > 1 ? "Figures are those of an average run. " : ""}${summons}Press a heading to sort.`;
  card("types", "Unit types", remark, table(columns, rows, { sortedBy: "Dealt", nameOf: typeName }), "wide");
}

function damage(study, names) {
  const rows = study.damage.filter((row) => row.hits > 0).map((row) => ({
    label: row.army ? `${row.name} · ${row.army}` : row.name,
    color: armyColor(names.indexOf(row.army)),
    parts: [row.dealt, row.mitigated, row.overkill],
    caption: [row.dealt, row.mitigated, row.overkill].map((total) => short(total / study.runs)).join(" / "),
  }));
  const key = legend(["Dealt", "Mitigated", "Overkill"].map((name, part) => [name, "var(--accent)", PART_OPACITIES[part]]));
  const remark = study.runs > 1 ? "In an average run." : "In all.";
  card("damage", "Damage by ability", remark, rows.length ? [bars(rows.sort(byFirstPart)), key] : "No hit landed.");
}

function survivors(study) {
  const many = study.runs > 1;
  const rows = unitTypes(study).filter((type) => type.units > 0).map((type) => {
    const { units, absent, survivors: left } = type;
    const share = (count) => (units > absent ? count / (units - absent) : 0);
    return {
      label: typeName(type), icon: typeIcon(type), color: type.color, parts: [share(left.mean)],
      interval: many ? [share(left.low), share(left.high)] : null,
      caption: `${number(left.mean)} of ${number(units - absent)}${absent ? `; ${number(absent)} never came` : ""}`,
      lost: share(units - absent - left.mean),
    };
  });
  rows.sort((left, right) => right.lost - left.lost);
  const remark = `${many ? "In an average run, won or not" : "At the end"}. The types that lost the greatest share come first.`;
  card("survivors", "Survivors", remark, bars(rows, [0, 1]));
}

function abilities(study, names) {
  const each = (key) => (row) => row[key] / study.runs;
  const ifHit = (value) => (row) => (row.hits ? value(row) : null);
  const columns = [
    nameColumn("Ability", (row) => row.name),
    nameColumn("Army", (row) => row.army, (row) => [swatch(armyColor(names.indexOf(row.army))), row.army]),
    figureColumn("Uses", each("uses")),
    figureColumn("Hit rate", (row) => row.hit_rate?.rate, (_, row) => rateText(row.hit_rate)),
    figureColumn("Mean hit", ifHit((row) => row.mean_hit.mean)),
    figureColumn("Criticals", ifHit((row) => row.criticals / row.hits), (share) => percent(share)),
    figureColumn("Kills", ifHit(each("kills"))),
  ];
  const unused = study.unused_abilities.map((row) => `${row.ability} (${row.army})`);
  const remark = (study.runs > 1 ? "Uses and kills are those of an average run. " : "")
    + (unused.length ? `Never used: ${unused.join(", ")}.` : "No ability went unused.");
  card("abilities", "Abilities", remark, table(columns, study.damage, { nameOf: (row) => `${row.name} ${row.army}` }), "wide");
}

function phases(times, preface) {
  const rows = times.map((phase) => ({
    label: phase.name.replaceAll("_", " "),
    color: "var(--accent)",
    parts: [phase.seconds],
    caption: `${(phase.seconds * 1000).toFixed(2)} ms`,
  }));
  card("phases", "Time for each phase", `${preface} Time on the clock, in phases that had work.`, bars(rows));
}

function refusals(study, kind) {
  const rows = [...study.refusals].sort((left, right) => right.count + right.passed_over - left.count - left.passed_over);
  const nameOf = (row) => `${row.name} · ${row.army}`;
  const columns = [
    nameColumn("Ability", nameOf),
    nameColumn("Reason", (row) => row.reason.replaceAll("_", " ")),
    figureColumn("Refused", (row) => row.count),
    figureColumn("Passed over", (row) => row.passed_over),
  ];
  const remark = "Over all runs. A unit passes over an ability that it sees would be refused.";
  card("refusals", "Refusals", remark, rows.length ? table(columns, rows, { nameOf }) : "Nothing was refused.", kind);
}

function outliers(rows, many) {
  const kind = (row) => row.kind[0].toUpperCase() + row.kind.slice(1).replace("_", " ") + (row.army ? `: ${row.army}` : "");
  const columns = [
    nameColumn("Run", null, (row) => (many ? kind(row) : "This one") + (row.version ? `, ${row.version}` : "")),
    figureColumn("Length", (row) => row.seconds, seconds),
    figureColumn("Survivors", (row) => row.survivors),
    commandColumn,
  ];
  const shown = many ? rows : rows.filter((row) => row.kind === "longest");
  card("outliers", many ? "Runs worth a look" : "Replay", WHERE_TO_RUN, table(columns, shown), "wide");
}

function drawStudy({ study, film, explain, phases: times, seed }, replays) {
  const [names, many] = [study.armies.map((army) => army.name), study.runs > 1];
  const preface = many ? `The first run, with seed ${seed}.` : "";
  outcomes(study);
  const strength = fight(film, study, explain, preface);
  types(study);
  [damage, survivors].forEach((draw) => draw(study, names));
  strength();
  if (many) durations(study);
  else phases(times, preface);
  abilities(study, names);
  if (many) phases(times, preface);
  refusals(study, many ? "" : "wide");
  outliers(replays, many);
}
