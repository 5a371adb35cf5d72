// The cards of a matchup matrix.

// `entries` each have a `sentence`, and the `pair` or kind that it leads to.
function findings(entries, goTo) {
  const line = ({ sentence, pair }) => html("li", {}, button(`${sentence}.`, () => goTo(...pair), { class: "link" }));
  const { node, show } = list((body, shown) => replace(body, html("ul", { class: "findings" }, shown.map(line))), { nameOf: (own) => own.sentence });
  show(entries);
  return node;
}

function patterns({ cycles, dominated, ranking, runs }, pairOf, goTo) {
  const some = (entries, none) => (entries.length ? findings(entries, goTo) : none);
  card("cycles", "Counter cycles", "Each unit beats the next, and the last beats the first.",
    some(cycles.map(({ sentence, kinds }) => ({ sentence, pair: kinds.slice(0, 2) })), "None was found."));
  card("dominated", "Dominated units", "Another unit can take the place of each.",
    some(dominated.map(({ sentence, kind, by }) => ({ sentence, pair: [kind, by] })), "None was found."));
  const stalemates = [];
  ranking.forEach((kind, first) => ranking.slice(first + 1).forEach((enemy) => {
    const { isStalemate, timeOuts } = pairOf(first, enemy.place);
    if (!isStalemate) return;
    stalemates.push({ sentence: `${kind.name} against ${enemy.name}: time ran out in ${timeOuts} of ${runs}`, pair: [first, enemy.place] });
  }));
  return stalemates;
}

// A click or a tap names every dot near it, so none is out of reach under another.
function scatter({ attribute, spearman, above, below }, ranking, goTo) {
  const rated = ranking.filter((kind) => kind.rating != null).sort((left, right) => left.rating - right.rating || left.score - right.score);
  const tones = new Map([[above, "var(--good)"], [below, "var(--bad)"]].flatMap(([own, tone]) => own.map(({ kind }) => [kind, tone])));
  const readout = html("div", { class: "readout chips", "aria-live": "polite" }, note("Click near a dot to name it, or use the arrow keys."));
  const rings = svg("g", {});
  let [placeOf, picked] = [null, []];
  function pick(kinds) {
    picked = kinds;
    replace(rings, kinds.map((kind) => svg("circle", { class: "mark", cx: placeOf(kind)[0], cy: placeOf(kind)[1], r: 7 })));
    if (!kinds.length) return;
    replace(readout, kinds.map((kind) =>
      button(`${kind.name}: ${attribute} ${exact(kind.rating)}, score ${percent(kind.score)}`, () => goTo(kind.place), { class: "chip" })));
  }
  const [low, high] = [rated[0].rating, rated.at(-1).rating];
  const axes = { across: { range: [low - (high - low) * 0.03, high], format: exact }, up: { range: [0, 1], format: percent } };
  const node = chart(`Score against ${attribute}`, 300, axes, ({ x, y }) => {
    placeOf = (kind) => [x(kind.rating), y(kind.score)];
    pick(picked);
    const dot = (kind) => svg("circle", {
      class: "kind", cx: x(kind.rating), cy: y(kind.score), r: tones.has(kind.place) || rated.length < 30 ? 5 : 3.5,
      style: `fill:${tones.get(kind.place) ?? "var(--accent);opacity:0.5"}`,
    }, svg("title", {}, kind.name));
    return [[false, true].map((isMarked) => rated.filter((kind) => tones.has(kind.place) === isMarked).map(dot)), rings];
  });
  fill(node, {
    tabindex: 0,
    onclick(event) {
      const box = node.getBoundingClientRect();
      const distance = (kind) => Math.hypot(placeOf(kind)[0] + box.left - event.clientX, placeOf(kind)[1] + box.top - event.clientY);
      const nearest = least(rated.map(distance));
      pick(rated.filter((kind) => distance(kind) <= nearest + 4).sort((left, right) => distance(left) - distance(right)));
    },
    onkeydown: onArrows((right, down) => pick([rated[within(rated.indexOf(picked[0]) + right - down, 0, rated.length - 1)]])),
  }, []);
  const key = tones.size > 0 && legend([[`Above its ${attribute}`, "var(--good)"], [`Below its ${attribute}`, "var(--bad)"]]);
  card("correlation", `Score against ${attribute}`, spearman != null && `The rank correlation is ${spearman.toFixed(3)}.`, [node, key, readout]);
}

function misfits({ attribute, above, below }, goTo) {
  const side = (title, own) => [
    html("h3", {}, `${title} their ${attribute}`),
    own.length ? findings(own.map(({ sentence, kind }) => ({ sentence, pair: [kind] })), goTo) : note("None stands out."),
  ];
  card("misfits", "Misfits", `The units that do clearly better or worse than their ${attribute} suggests.`,
    [side("Above", above), side("Below", below)]);
}

function rankingTable({ ranking, correlation: rating, budget }, before, goTo) {
  const old = new Map((before ?? []).map((kind) => [kind.name.toLowerCase(), kind]));
  const gain = (kind) => (old.has(kind.name.toLowerCase()) ? kind.margin.mean - old.get(kind.name.toLowerCase()).margin.mean : null);
  const isCostRated = rating && ranking.every((kind) => kind.cost === kind.rating);
  const columns = [
    { ...figureColumn("Rank", (kind) => kind.rank), rising: true },
    nameColumn("Unit", (kind) => kind.name, (kind) => button(kind.name, () => goTo(kind.place), { class: "link" })),
    gaugedColumn("Score", (kind) => kind.score, percent, [0, 1], (kind) => ({ color: armyColor(0), parts: [kind.score] })),
    figureColumn("Wins", (kind) => kind.wins.rate, (_, kind) => rateText(kind.wins)),
    figureColumn("Margin", (kind) => kind.margin.mean, (_, kind) => marginText(kind.margin)),
    before && figureColumn("Change in margin", gain, (share) => signedPercent(share)),
    rating && figureColumn(rating.attribute[0].toUpperCase() + rating.attribute.slice(1), (kind) => kind.rating, exact),
    !isCostRated && ranking[0].cost != null && figureColumn("Cost", (kind) => kind.cost, exact),
    budget != null && figureColumn("Units", (kind) => kind.count),
    ranking.some((kind) => kind.time_outs) && figureColumn("Time-outs", (kind) => kind.time_outs),
  ];
  card("ranking", "Ranking", "A fight with no winner scores half for each. Press a heading to sort, or a name for its matchups.",
    table(columns, ranking, { sortedBy: "Rank", nameOf: (kind) => kind.name }), "wide");
}

function matrixChanges({ changes, matchups, added, removed }, ranking, goTo) {
  const places = new Map(ranking.map((kind) => [kind.name.toLowerCase(), kind.place]));
  const entries = matchups.map(({ sentence, name, against }) => ({ sentence, pair: [name, against].map((own) => places.get(own.toLowerCase())) }));
  const named = (title, names) => names.length > 0 && note(`${title}: ${names.join(", ")}.`);
  card("changes", "What changed", "The matchups that moved by more than luck explains, from the largest change in margin.",
    [entries.length ? findings(entries, goTo) : "None did.", named("New", added), named("Gone", removed)], "wide");
  divider(`After the change: ${changes.join(", ")}`);
}

function drawMatrix(matrix, comparison) {
  const { ranking, upsets, runs, correlation: rating } = matrix;
  ranking.forEach((kind, place) => {
    const isTied = place > 0 && kind.score === ranking[place - 1].score;
    Object.assign(kind, { place, rank: isTied ? ranking[place - 1].rank : place + 1, rating: rating?.values[place] ?? null });
  });
  const pairOf = readPairs(matrix);
  function goTo(...pair) {
    pick(...pair);
    document.getElementById("matrix").scrollIntoView();
    document.getElementById("grid").focus({ preventScroll: true });
  }
  let first = 0;
  const enemies = table([
    nameColumn("Against", (pair) => pair.enemy.name, (pair) => button(pair.enemy.name, () => goTo(first, pair.enemy.place), { class: "link" })),
    figureColumn("Wins", (pair) => pair.wins / runs, (share, pair) => (pair.isStalemate ? "Stalemate" : percent(share))),
    gaugedColumn("Margin", (pair) => pair.margin, signedPercent, [-1, 1],
      ({ margin }) => ({ color: `rgb(${margin > 0 ? WIN : LOSS})`, parts: [margin] })),
  ], [], { sortedBy: "Margin", nameOf: (pair) => pair.enemy.name });
  const title = html("span", {});

  if (comparison) matrixChanges(comparison, ranking, goTo);
  const pick = pairFinder(matrix, pairOf, (place) => {
    first = place;
    title.textContent = `${ranking[place].name} against each`;
    enemies.setRows(ranking.filter((kind) => kind.place !== place).map((kind) => pairOf(place, kind.place)));
  });
  rankingTable(matrix, comparison?.before, goTo);
  if (ranking.some((kind) => kind.rating != null)) {
    scatter(rating, ranking, goTo);
    misfits(rating, goTo);
  }
  const stalemates = patterns(matrix, pairOf, goTo);
  card("enemies", title, "For the unit that is chosen under Matchups.", enemies);
  const ranked = (place) => `${ranking[place].name} (rank ${ranking[place].rank})`;
  const lines = upsets.map((row) =>
    html("li", {}, html("p", {}, `${ranked(row.winner)} beat ${ranked(row.loser)} in ${number(row.wins)} of ${number(runs)}`), command(row.command)));
  card("upsets", "Upsets", `Wins over the most places of the ranking. ${WHERE_TO_RUN}`,
    lines.length ? html("ul", { class: "findings" }, lines) : "No unit beat one that ranks above it.");
  if (stalemates.length) card("stalemates", "Stalemates", "Time ran out in half their runs or more.", findings(stalemates, goTo), "wide");
}
