// Charts are drawn at their real width, so that their text keeps its size on any screen.
const text = (x, y, anchor, content) => svg("text", { x, y, "text-anchor": anchor }, content);

const ruler = html("canvas", {}).getContext("2d");
function widest(texts) {
  ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  return greatest([0, ...texts.map((own) => ruler.measureText(own).width)]);
}

// Round values within a range: at most one more than `count` of them.
function ticks(from, to, count) {
  const rough = (to - from) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.ceil(from / step);
  return upTo(Math.floor(to / step + 1e-9) - first + 1).map((place) => (first + place) * step + 0);
}

// `across` and `up` are each a `range` and a `format`, and `up` may be `whole`. `draw` is given the scales and pens.
function chart(label, height, { across, up }, draw) {
  const node = html("div", { class: "chart" });
  const [[from, to], [bottom, top]] = [across, up].map(({ range: [low, high] }) => (high > low ? [low, high] : [low, low + 1]));
  const levels = ticks(bottom, top, height > 200 ? 5 : 4).filter((level) => !up.whole || Number.isInteger(level));
  return whenResized(node, (width) => {
    const labelWidth = widest(ticks(from, to, 8).map((value) => across.format(value)));
    const left = Math.max(widest(levels.map((level) => up.format(level))) + 9, labelWidth / 2);
    const room = width - left - Math.max(labelWidth / 2, 8);
    const x = (value) => left + ((value - from) / (to - from)) * room;
    const y = (value) => height - 24 - ((value - bottom) / (top - bottom)) * (height - 36);
    const axes = [
      levels.map((level) => [
        svg("path", { class: level === 0 && bottom < 0 ? "axis" : "rule", d: `M${left} ${y(level)}h${room}` }),
        text(left - 8, y(level) + 4, "end", up.format(level)),
      ]),
      ticks(from, to, within(Math.floor(room / (labelWidth + 14)), 2, 8))
        .map((value) => text(x(value), height - 5, "middle", across.format(value))),
    ];
    const trace = (places) => places.map((place) => `${x(place[0]).toFixed(1)},${y(place[1]).toFixed(1)}`).join(" ");
    const line = (places, color) =>
      svg("polyline", { points: trace(places), style: `fill:none;stroke:${color};stroke-width:2;stroke-linejoin:round` });
    const area = (places, color, opacity) => svg("polygon", { points: trace(places), style: `fill:${color};opacity:${opacity}` });
    replace(node, svg("svg", { width, height, role: "img", "aria-label": label }, axes, draw({ x, y, line, area, width })));
  });
}
