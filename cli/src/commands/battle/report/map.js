// The map of one run, with its legend, which is also its filter.

// Reads what `map.rs` writes. Each unit has a place for each frame in which it stands.
function readFilm(film, study) {
  const known = new Map(unitTypes(study).map((type) => [`${type.army} ${type.name}`, type]));
  const kinds = film.kinds.map((kind) => Object.assign(known.get(`${kind.army} ${kind.name}`), { standing: unpackSteps(kind.standing) }));
  const units = film.units.map((line) => {
    const [kind, number, runs, ...axes] = line.split(",");
    const [ends, [across, up], places] = [unpack(runs), axes.map(unpackSteps), []];
    for (let run = 0, next = 0; run < ends.length; run += 2) {
      for (let frame = ends[run]; frame < ends[run] + ends[run + 1]; frame++, next++) places[frame] = [across[next], up[next]];
    }
    return { type: kinds[kind], number, places, first: ends[0] };
  });
  // Units are numbered in a shuffled order, so in a heap no army takes the middle.
  units.sort((left, right) => left.number - right.number);
  return { ...film, units, types: [...known.values()].filter((type) => type.standing) };
}

// For each frame, the box in view. It holds the place where each unit comes in, and grows as they leave it.
function views({ units, seconds: times, positioned }) {
  const box = units.length ? [Infinity, Infinity, -Infinity, -Infinity] : [0, 0, 0, 0];
  const include = (place) => place?.forEach((part, axis) => {
    box[axis] = Math.min(box[axis], part);
    box[axis + 2] = Math.max(box[axis + 2], part);
  });
  units.forEach((unit) => include(unit.places[unit.first]));
  return times.map((_, frame) => {
    units.forEach((unit) => include(unit.places[frame]));
    const size = [0, 1].map((axis) => box[axis + 2] - box[axis] + (positioned ? 40 : 1));
    return { size, centre: [0, 1].map((axis) => (box[axis] + box[axis + 2]) / 2) };
  });
}

// The legend. Pressing an army or a type singles it out, and `onChange` is then called.
function typeFilter(types, armies, onChange) {
  const chosen = new Set();
  let query = "";
  const isFound = (type) => !query || matches(typeName(type), query);
  const chips = [];
  function chip(members, icon, name, kind) {
    const count = html("span", {});
    const node = button([icon, name, ": ", count], () => {
      const isOn = members.every((type) => chosen.has(type));
      members.forEach((type) => chosen[isOn ? "delete" : "add"](type));
      changed();
    }, { class: `chip ${kind}`, "aria-pressed": false });
    chips.push({ members, node, count });
    return node;
  }
  const groups = armies.map((name, army) => {
    const own = types.filter((type) => type.army === army);
    const isLong = own.length >= LONG_LIST;
    if (isLong) own.sort((left, right) => left.name.localeCompare(right.name, "en", { numeric: true }));
    return [chip(own, swatch(armyColor(army)), name, "army"),
      html("div", { class: isLong ? "chips scroll" : "chips" }, own.map((type) => chip([type], typeIcon(type), type.name, "type")))];
  });
  const box = types.length >= LONG_LIST && searchBox("Search for a type", (typed) => {
    query = typed;
    changed();
  });
  const reset = button("Show all", () => {
    chosen.clear();
    query = "";
    if (box) box.value = "";
    changed();
  }, { class: "chip", hidden: "" });
  function changed() {
    for (const { members, node } of chips) {
      node.setAttribute("aria-pressed", members.length > 0 && members.every((type) => chosen.has(type)));
      node.hidden = members.length > 0 && !members.some((type) => isFound(type) || chosen.has(type));
    }
    reset.hidden = !chosen.size && !query;
    onChange();
  }
  return {
    node: [box, html("div", { id: "standing", class: armies.length > 3 ? "scroll" : null }, groups), reset],
    shown: () => new Set(chosen.size ? chosen : types.filter(isFound)),
    showCounts(frame) {
      for (const { members, node, count } of chips) {
        const standing = sum(members.map((type) => type.standing[frame]));
        count.textContent = number(standing);
        node.classList.toggle("absent", standing === 0);
      }
    },
  };
}

function fate({ places }, times) {
  const last = places.length - 1;
  return last === times.length - 1 ? "It stands at the end."
    : `It is last seen at ${seconds(times[last])}, and is gone by ${seconds(times[last + 1])}.`;
}

// The map and its controls. `explain` is a command that lacks only a unit, and `onShow` is given each time that is shown.
function battlefield(film, armies, explain, onShow) {
  const { units, seconds: times } = film;
  const boxes = views(film);
  const most = Math.max(1, greatest(times.map((_, frame) => units.filter((unit) => unit.places[frame]).length)));
  const canvas = html("canvas", { id: "map", tabindex: 0, role: "img", "aria-label": "The battlefield. The arrow keys pick a unit." });
  const slider = html("input", { id: "time", type: "range", max: times.length - 1, value: 0, "aria-label": "Time" });
  const [clock, readout] = [html("output", { id: "clock" }), html("div", { id: "unit", class: "readout", "aria-live": "polite" })];
  const filter = typeFilter(film.types, armies, () => show());
  const shapes = new Map(SHAPES.map((shape) => [shape, new Path2D(shape)]));
  let [width, height, dots, picked, colors] = [0, 0, [], null, new Map()];

  // A canvas does not know the page's variables.
  function resolved(color) {
    if (!colors.has(color)) {
      canvas.style.color = color;
      colors.set(color, getComputedStyle(canvas).color);
    }
    return colors.get(color);
  }

  function show() {
    const frame = Number(slider.value);
    const { size, centre } = boxes[frame];
    const scale = Math.min((width - 36) / size[0], (height - 36) / size[1]);
    const shown = filter.shown();
    const all = units.filter((unit) => unit.places[frame]).map((unit) => ({
      unit, x: width / 2 + (unit.places[frame][0] - centre[0]) * scale, y: height / 2 - (unit.places[frame][1] - centre[1]) * scale,
    }));
    dots = all.filter((dot) => shown.has(dot.unit.type));
    // Dots grow as they get fewer, though not so fast as to hide the losses.
    const radiusAmong = (count) => within(Math.sqrt((width * height) / Math.sqrt(most * count)) * 0.2, 1, 6.5);
    const radius = Math.min(radiusAmong(dots.length), roomyRadius(dots));
    spreadOut(dots, radius * GAP, width, height);
    const pen = canvas.getContext("2d");
    const ratio = canvas.width / width;
    function stamp({ x, y, unit }, color, side) {
      pen.setTransform(side * ratio, 0, 0, side * ratio, x * ratio, y * ratio);
      pen.fillStyle = resolved(color);
      pen.fill(shapes.get(unit.type.shape));
    }
    pen.resetTransform();
    pen.clearRect(0, 0, canvas.width, canvas.height);
    all.filter((dot) => !shown.has(dot.unit.type)).forEach((dot) => stamp(dot, "var(--line)", radiusAmong(all.length)));
    dots.forEach((dot) => stamp(dot, dot.unit.type.color, radius));
    for (const dot of dots.filter(({ unit }) => unit === picked)) {
      [["var(--ink)", 6], ["var(--card)", 4], [picked.type.color, 2]].forEach(([color, more]) => stamp(dot, color, radius + more));
    }
    clock.textContent = seconds(times[frame]);
    slider.setAttribute("aria-valuetext", clock.textContent);
    filter.showCounts(frame);
    onShow(times[frame]);
  }

  function pick(unit) {
    picked = unit;
    replace(readout, !unit ? note("Click a dot to name it, or use the arrow keys on the map.") : [
      html("p", {}, typeIcon(unit.type), html("strong", {}, typeName(unit.type)), `, unit ${unit.number}. ${fate(unit, times)}`),
      command(`${explain} --unit ${unit.number}`),
    ]);
    if (width) show();
  }
  const nearest = (candidates, distance) =>
    candidates.reduce((best, dot) => (!best || distance(dot) < distance(best) ? dot : best), null);
  canvas.onclick = ({ offsetX, offsetY }) => {
    const distance = (dot) => Math.hypot(dot.x - offsetX, dot.y - offsetY);
    pick(nearest(dots.filter((dot) => distance(dot) < 28), distance)?.unit);
  };
  canvas.onkeydown = onArrows((right, down) => {
    const from = dots.find((dot) => dot.unit === picked);
    if (!from) return pick(nearest(dots, (dot) => Math.hypot(dot.x - width / 2, dot.y - height / 2))?.unit);
    const ahead = (dot) => (dot.x - from.x) * right + (dot.y - from.y) * down;
    const aside = (dot) => Math.abs((dot.x - from.x) * down + (dot.y - from.y) * right);
    pick((nearest(dots.filter((dot) => ahead(dot) > 0), (dot) => ahead(dot) + 2 * aside(dot)) ?? from).unit);
  });

  let timer = null;
  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }
  const play = button("Play", () => {
    if (timer) return pause();
    if (slider.value === slider.max) slider.value = 0;
    play.textContent = "Pause";
    timer = setInterval(() => {
      slider.stepUp();
      show();
      if (slider.value === slider.max) pause();
    }, 90);
  }, { id: "play", class: "main" });
  slider.oninput = () => {
    pause();
    show();
  };
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    colors = new Map();
    show();
  });
  pick(null);

  const field = whenResized(html("div", {}, canvas, html("div", { class: "controls" }, play, slider, clock), readout), (room) => {
    const [across, up] = boxes.at(-1).size;
    [width, height] = [room, Math.round(within((room * up) / across, 240, Math.min(most > 1000 ? 600 : 460, room * 1.2)))];
    [canvas.width, canvas.height] = [width, height].map((side) => Math.round(side * Math.max(2, devicePixelRatio)));
    canvas.style.height = `${height}px`;
    show();
  });
  const key = html("div", { class: "key" }, note("Units that stand. Press an army or a type to single it out."), filter.node);
  return html("div", { class: "beside" }, field, key);
}
