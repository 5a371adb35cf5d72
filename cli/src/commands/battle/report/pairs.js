// The card in which one pairing of a matrix is looked up: by name, on the grid, or with the arrow keys.
const [LOSS, EVEN, WIN, STALEMATE] = [[222, 92, 36], [240, 238, 232], [38, 104, 212], [92, 88, 100]];
const [CELL_WIDTH, MOST_IN_VIEW] = [50, 12];

// Reads what `matrix.rs` writes. It gives the figures of the first kind against the second.
function readPairs({ pairs, ranking }) {
  const figures = unpack(pairs);
  return (first, second) => {
    const [low, high] = first < second ? [first, second] : [second, first];
    const start = 5 * ((high * (high - 1)) / 2 + low);
    const [wins, losses, timeOuts, margin, isStalemate] = figures.slice(start, start + 5);
    const own = first < second ? { wins, losses, margin: margin / 1e4 } : { wins: losses, losses: wins, margin: -margin / 1e4 };
    return { ...own, timeOuts, isStalemate: isStalemate > 0, enemy: ranking[second] };
  };
}

const pairColor = (pair, lead) =>
  (pair.isStalemate ? STALEMATE : EVEN.map((even, part) => Math.round(even + ((lead > 0 ? WIN : LOSS)[part] - even) * Math.abs(lead))));

// A box in which a kind is chosen by typing. Enter takes the first that fits.
function kindPicker(id, label, ranking, onPick) {
  const offers = html("div", { class: "chips offers" });
  let [found, current] = [[], null];
  function take(kind) {
    onPick(kind.place);
    box.value = current.name;
    replace(offers);
  }
  const box = searchBox(label, (typed) => {
    const rank = (kind) => (plain(kind.name) === plain(typed) ? 0 : plain(kind.name).startsWith(plain(typed)) ? 1 : 2);
    found = typed.trim() ? ranking.filter((kind) => matches(kind.name, typed)).sort((left, right) => rank(left) - rank(right)) : [];
    const more = found.length > 8 && note(`and ${number(found.length - 8)} more`);
    replace(offers, found.slice(0, 8).map((kind) => button(kind.name, () => take(kind), { class: "chip" })), more,
      typed.trim() && !found.length ? note("No unit has such a name.") : null);
  });
  fill(box, {
    id,
    onfocus: () => box.select(),
    onkeydown: (event) => void (event.key === "Enter" && found.length && offers.firstChild && take(found[0])),
  }, []);
  return {
    node: html("div", {}, html("label", { class: "note", for: id }, label), box, offers),
    show: (kind) => (box.value = (current = kind).name),
  };
}

// The whole matrix as one picture, with a pixel for each pair.
function overview(kinds, colorOf, onPick) {
  const canvas = html("canvas", { id: "overview", width: kinds, height: kinds, role: "img", "aria-label": "All pairs" });
  const frame = html("i", { class: "window" });
  canvas.onclick = ({ offsetX, offsetY }) =>
    onPick(...[offsetY, offsetX].map((offset) => within(Math.floor((offset / canvas.clientWidth) * kinds), 0, kinds - 1)));
  return {
    node: html("div", { class: "whole", style: `max-width:${within(kinds * 16, 200, 340)}px` }, html("div", { class: "picture" }, canvas, frame), note("All pairs. Click to move the grid.")),
    paint() {
      const pixels = new ImageData(kinds, kinds);
      for (let row = 0; row < kinds; row++) {
        for (let column = 0; column < kinds; column++) {
          if (row !== column) pixels.data.set([...colorOf(row, column), 255], 4 * (row * kinds + column));
        }
      }
      canvas.getContext("2d").putImageData(pixels, 0, 0);
    },
    showWindow(corner, size) {
      const [top, left, height, width] = [...corner, ...size].map((count) => (100 * count) / kinds);
      frame.style.cssText = `top:${top}%;left:${left}%;height:${height}%;width:${width}%`;
    },
  };
}

function pairText({ runs, measure }, kind, pair) {
  const { wins, losses, timeOuts, margin, enemy } = pair;
  const draws = runs - wins - losses - timeOuts;
  const side = (own) => (own.count > 1 ? `${own.name} (${counted(own.count, "unit")})` : own.name);
  return [
    pair.isStalemate && html("strong", {}, "A stalemate. "),
    `${side(kind)} wins ${percent(wins / runs)}, and ${side(enemy)} ${percent(losses / runs)}. `,
    `The margin of ${kind.name} is ${signedPercent(margin)} of ${measure}.`,
    timeOuts > 0 && ` Time ran out in ${number(timeOuts)} of ${counted(runs, "run")}.`,
    draws > 0 && ` ${counted(draws, "run")} ended in a draw.`,
  ];
}

// Adds the card. `onPick` is told of each new first kind. It gives the function that picks a pair.
function pairFinder(matrix, pairOf, onPick) {
  const { ranking, runs, words } = matrix;
  const kinds = ranking.length;
  const leads = { Margin: (pair) => pair.margin, Wins: (pair) => (pair.wins - pair.losses) / runs };
  let [picked, corner, size, lead] = [[-1, -1], [0, 0], [2, 2], leads.Margin];
  const pickers = ["Unit", "Against"].map((label, side) => kindPicker(["first", "second"][side], label, ranking, (place) => {
    const pair = picked[1 - side] === place ? [...picked].reverse() : picked.map((own, index) => (index === side ? place : own));
    pick(...pair);
  }));
  const atlas = overview(kinds, (row, column) => ((pair) => pairColor(pair, lead(pair)))(pairOf(row, column)), (...pair) => pick(...pair));
  const readout = html("div", { id: "pair", class: "readout", "aria-live": "polite" });
  const grid = html("table", { id: "grid", tabindex: 0, "aria-label": "Pairs. The arrow keys move among them." });

  function cell(row, column) {
    if (row === column) return html("td", {});
    const pair = pairOf(row, column);
    const isDark = pair.isStalemate || lead(pair) > 0.8;
    const kind = `${isDark ? "on-dark" : "on-light"}${row === picked[0] && column === picked[1] ? " picked" : ""}`;
    const isDrawn = pair.wins + pair.losses + pair.timeOuts === 0;
    return html("td", { class: kind, style: `background:rgb(${pairColor(pair, lead(pair))})`, onclick: () => pick(row, column) },
      html("b", {}, pair.isStalemate ? "Stale" : isDrawn ? "Draw" : percent(pair.wins / runs, 0)), signedPercent(pair.margin, 0));
  }
  function drawGrid() {
    corner = corner.map((start, axis) => {
      const isNear = picked[axis] >= start - 2 && picked[axis] < start + size[axis] + 2;
      const wanted = isNear ? within(start, picked[axis] - size[axis] + 1, picked[axis]) : picked[axis] - (size[axis] >> 1);
      return within(wanted, 0, kinds - size[axis]);
    });
    const [rows, columns] = [0, 1].map((axis) => upTo(size[axis]).map((place) => corner[axis] + place));
    replace(grid,
      html("tr", {}, html("td", { class: "corner" }), columns.map((column) => html("th", { scope: "col" }, html("span", {}, ranking[column].name)))),
      rows.map((row) => html("tr", {}, html("th", { scope: "row" }, ranking[row].name), columns.map((column) => cell(row, column)))));
    atlas.showWindow(corner, size);
  }
  function pick(row, column = picked[1]) {
    if (row === column) column += column + 1 < kinds ? 1 : -1;
    const isNewKind = row !== picked[0];
    picked = [row, column];
    pickers.forEach((picker, side) => picker.show(ranking[picked[side]]));
    replace(readout, html("p", {}, pairText(matrix, ranking[row], pairOf(row, column))),
      command(`${matrix.command} --duel ${words[row]} ${words[column]} --runs ${Math.max(runs, 1000)}`));
    drawGrid();
    if (isNewKind) onPick(row);
  }
  grid.onkeydown = onArrows((right, down) => {
    const step = ([row, column]) => [row + down, column + right];
    const next = step(picked)[0] === step(picked)[1] ? step(step(picked)) : step(picked);
    if (next.every((place) => place >= 0 && place < kinds)) pick(...next);
  });

  const choices = Object.keys(leads).map((name) => button(name, () => colorBy(name), { class: "chip" }));
  function colorBy(name) {
    lead = leads[name];
    choices.forEach((choice) => choice.setAttribute("aria-pressed", choice.textContent === name));
    atlas.paint();
    drawGrid();
  }
  const part = html("div", { class: "part" }, grid);
  const both = whenResized(html("div", { class: "pairs" }, part, atlas.node), (width) => {
    const names = widest(ranking.map((kind) => kind.name)) + 10;
    const labels = Math.min(names, width < 500 ? 96 : 150);
    const fitting = (room) => within(Math.floor((room - labels) / CELL_WIDTH), 2, MOST_IN_VIEW);
    atlas.node.hidden = kinds <= fitting(width);
    size = [MOST_IN_VIEW - (atlas.node.hidden ? 0 : 4), fitting(part.clientWidth)].map((count) => Math.min(count, kinds));
    grid.style.cssText = `--labels:${labels}px;--headings:${Math.min(names, 104)}px;max-width:${labels + size[1] * 96}px`;
    const room = Math.min(96, (part.clientWidth - labels) / size[1]) - 6;
    grid.classList.toggle("narrow", widest(ranking.flatMap((kind) => kind.name.split(" "))) > room);
    drawGrid();
  });
  const tones = [["The row leads", WIN], ["Even", EVEN], ["The column leads", LOSS], ["Stalemate: time runs out", STALEMATE]];
  const remark = `Each cell has the row's win rate, and under it the margin. ${marginNote(matrix.measure)}`;
  card("matrix", "Matchups", remark, [
    html("div", { class: "pickers" }, pickers.map((picker) => picker.node)), readout, both,
    html("div", { class: "under" }, legend(tones.map(([name, color]) => [name, `rgb(${color})`])),
      html("div", { class: "chips" }, note("Colour by"), choices)),
  ], "wide");
  pick(0, 1);
  colorBy("Margin");
  return pick;
}
