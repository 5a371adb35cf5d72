// The cards of a matchup matrix. The grid is one picture, so that its size costs the page nothing.
const MOST_NAMED = 24;
const [LOSS, EVEN, WIN] = [[226, 98, 43], [240, 238, 232], [42, 111, 219]];

function shade(lead) {
  return EVEN.map((even, part) => Math.round(even + ((lead > 0 ? WIN : LOSS)[part] - even) * Math.abs(lead)));
}

function heatmap({ ranking, wins, runs, words, command: start }) {
  const kinds = ranking.length;
  const lead = (row, column) => (wins[row][column] - wins[column][row]) / 100;
  const pixels = new ImageData(kinds, kinds);
  wins.forEach((own, row) => own.forEach((_, column) =>
    pixels.data.set([...shade(lead(row, column)), row === column ? 0 : 255], 4 * (row * kinds + column))));
  const canvas = html("canvas", { width: kinds, height: kinds });
  canvas.getContext("2d").putImageData(pixels, 0, 0);

  const labels = kinds > MOST_NAMED ? [] : ranking.map((kind, place) => `${clip(kind.name, 18)}  ${place + 1}`);
  const [left, top] = [labels.length ? 10 + widest(labels) : 34, 20];
  const side = Math.min(WIDTH - left, kinds * 64);
  const cell = side / kinds;
  const [x, y] = [left, top].map((edge) => (place) => edge + (place + 0.5) * cell);
  const picture = svg("image", { id: "grid", href: canvas.toDataURL(), x: left, y: top, width: side, height: side });
  const places = labels.length ? labels.map((_, place) => place) : [0, ...ticks(2, kinds - 1, 7).map((rank) => rank - 1)];
  const headings = places.map((place) => [
    text(left - 8, y(place) + 4, "end", labels[place] ?? place + 1, labels.length ? "" : "faint"),
    text(x(place), top - 7, "middle", place + 1, "faint"),
  ]);
  const figures = cell < 34 ? [] : wins.map((own, row) => own.map((share, column) => row === column ? null
    : text(x(column), y(row) + 4, "middle", `${share}%`, Math.abs(lead(row, column)) > 0.6 ? "on-dark" : "on-light")));

  const [marker, readout] = [svg("rect", { class: "mark", width: cell + 2, height: cell + 2 }), html("div", { id: "pair" })];
  function pick(row, column) {
    if (row === column) return;
    fill(marker, { x: x(column) - cell / 2 - 1, y: y(row) - cell / 2 - 1 }, []);
    readout.replaceChildren(
      html("p", {}, `${ranking[row].name} wins ${wins[row][column]}%, and ${ranking[column].name} ${wins[column][row]}%.`),
      command(`${start} --duel ${words[row]} ${words[column]} --runs ${Math.max(runs, 1000)}`));
  }
  picture.onclick = (event) => {
    const box = picture.getBoundingClientRect();
    const place = (share) => Math.max(0, Math.min(kinds - 1, Math.floor(share * kinds)));
    pick(place((event.clientY - box.top) / box.height), place((event.clientX - box.left) / box.width));
  };
  pick(0, 1);
  const key = legend([["The row wins", `rgb(${WIN})`], ["Even", `rgb(${EVEN})`], ["The column wins", `rgb(${LOSS})`]]);
  card("matrix", "Matchups", "Rows and columns are in the order of rank. Click a cell for a command that looks closer.",
    [frame(top + side + 2, "Win rates of each pair", picture, headings, figures, marker), key, readout]);
}

function correlation(ranking, { attribute, spearman, values }) {
  const { x, y, axes } = plot(280, [Math.min(...values), Math.max(...values)], 1, short, percent);
  const dots = ranking.map((kind, place) =>
    svg("circle", { cx: x(values[place]), cy: y(kind.score), r: 3.5, style: "fill:var(--army0);opacity:0.55" },
      svg("title", {}, `${kind.name}: ${attribute} ${exact(values[place])}, score ${percent(kind.score)}`)));
  const note = `The rank correlation is ${spearman.toFixed(3)}. Point at a dot for its name.`;
  card("correlation", `Score against ${attribute}`, note, frame(280, "Scores", axes, dots));
}

// Gives the page's headline.
function drawMatrix(matrix) {
  const { ranking, upsets, runs } = matrix;
  heatmap(matrix);
  const columns = [
    ["Rank", (_, place) => place + 1, "number"],
    ["Unit", (kind) => kind.name],
    ["Score", (kind) => percent(kind.score), "number"],
    ["", (kind) => html("i", { class: "meter", style: `width:${kind.score * 100}%` }), "gauge"],
    ["Wins", (kind) => rateText(kind.wins), "number"],
  ];
  card("ranking", "Ranking", "A fight with no winner scores half for each.", table(columns, ranking));
  const correlated = matrix.correlation?.spearman != null;
  if (correlated) correlation(ranking, matrix.correlation);
  const ranked = (place) => `${ranking[place].name} (${place + 1})`;
  const list = table([
    ["Upset", (row) => [`${ranked(row.winner)} beat ${ranked(row.loser)} in ${row.wins} of ${number(runs)}`, command(row.command)], "stack"],
  ], upsets);
  card("outliers", "Upsets", `Wins over the most places of the ranking. ${WHERE_TO_RUN}`,
    upsets.length ? list : "No unit beat one that ranks above it.", correlated ? "" : "wide");
  const best = ranking.filter((kind) => kind.score === ranking[0].score);
  return `${best[0].name} ${best.length > 1 ? "shares the first place" : "ranks first"} of ${number(ranking.length)}`;
}
