// A layer is a string over a frame's cells, row by row: digits skip that many empty cells, and a
// letter is a cell whose density is the square of the letter's place in the alphabet.
function eachCell(layer, visit) {
  let place = 0;
  for (const [, skipped, letter] of layer.matchAll(/(\d*)([A-Z])/g)) {
    place += Number(skipped);
    visit(place++, (letter.charCodeAt(0) - 64) / 26);
  }
}

// The map and its controls. `onShow` is given each frame that is shown.
function battlefield(film, names, onShow) {
  const { frames } = film;
  const [width, height, margin] = [1060, 600, 24];
  const canvas = html("canvas", { id: "map", width, height, role: "img", "aria-label": "The battlefield" });
  const slider = html("input", { id: "time", type: "range", max: frames.length - 1, value: 0, "aria-label": "Time" });
  const button = html("button", { id: "play", type: "button" }, "Play");
  const [clock, key] = [html("output", { id: "clock" }), html("div", { id: "standing" })];

  const filled = frames.filter((own) => own.size[0] > 0);
  const low = [0, 1].map((axis) => Math.min(...filled.map((own) => own.origin[axis])));
  const high = [0, 1].map((axis) => Math.max(...filled.map((own) => own.origin[axis] + own.size[axis] * own.cell)));
  const scale = Math.min((width - 2 * margin) / (high[0] - low[0]), (height - 2 * margin) / (high[1] - low[1]));
  const x = (value) => width / 2 + (value - (low[0] + high[0]) / 2) * scale;
  const y = (value) => height / 2 - (value - (low[1] + high[1]) / 2) * scale;
  const radius = Math.min(9, Math.max(2.5, 110 / Math.sqrt(film.units)));

  function show() {
    const shown = frames[slider.value];
    const pen = canvas.getContext("2d");
    const palette = getComputedStyle(document.documentElement);
    pen.clearRect(0, 0, width, height);
    shown.layers.forEach((layer, army) => {
      pen.fillStyle = palette.getPropertyValue(`--army${army}`);
      eachCell(layer, (place, level) => {
        const cell = [place % shown.size[0], Math.floor(place / shown.size[0])];
        const [across, up] = cell.map((index, axis) => shown.origin[axis] + (index + 0.5) * shown.cell);
        // A dot's area follows its cell's density. Armies that share a cell stand side by side in it.
        const side = shown.cell * scale;
        const shift = film.binned ? ((army % 2) - 0.5) * side * 0.35 : 0;
        pen.globalAlpha = 0.9;
        pen.beginPath();
        pen.arc(x(across) + shift, y(up) + shift, film.binned ? side * 0.5 * level : radius, 0, 2 * Math.PI);
        pen.fill();
      });
    });
    clock.textContent = seconds(shown.seconds);
    key.replaceChildren(legend(names.map((name, army) => [`${name}: ${number(shown.standing[army])}`, armyColor(army)])));
    onShow(shown);
  }

  let timer = null;
  function pause() {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  }
  button.onclick = () => {
    if (timer) return pause();
    if (slider.value === slider.max) slider.value = 0;
    button.textContent = "Pause";
    timer = setInterval(() => {
      slider.stepUp();
      show();
      if (slider.value === slider.max) pause();
    }, 80);
  };
  slider.oninput = () => {
    pause();
    show();
  };
  matchMedia("(prefers-color-scheme: dark)").onchange = show;
  show();
  return [canvas, html("div", { class: "controls" }, button, slider, clock), key];
}
