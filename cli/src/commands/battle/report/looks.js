// An army has a colour. Each of its unit types has a shape, and a shade of that colour.
const ARMY_HUES = [217, 19, 158, 278, 46, 334, 188, 90];
// What is added to the hue, then the saturation and the lightness.
const SHADES = [[0, 74, 51], [-30, 80, 42], [30, 62, 66], [0, 66, 30], [-14, 78, 70], [22, 52, 42]];
const SHAPES = [
  "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0 -2 0",
  "M0 -1.25L1.2 .9H-1.2Z",
  "M-.88 -.88H.88V.88H-.88Z",
  "M0 -1.25L1.25 0L0 1.25L-1.25 0Z",
  "M-.42 -1.1H.42V-.42H1.1V.42H.42V1.1H-.42V.42H-1.1V-.42H-.42Z",
  "M0 1.25L1.2 -.9H-1.2Z",
  "M0 -1.3L.4 -.45L1.24 -.4L.6 .25L.77 1.05L0 .65L-.77 1.05L-.6 .25L-1.24 -.4L-.4 -.45Z",
];

// With more armies, each has a narrower band of hues to itself.
function shade(army, place, armies = 2) {
  if (army < 0) return "var(--neutral)";
  const [turn, saturation, lightness] = SHADES[place % SHADES.length];
  const hue = ARMY_HUES[army % ARMY_HUES.length] + turn * (armies > 2 ? 0.35 : 1);
  return `hsl(${hue} ${saturation}% calc(${lightness}% + var(--lift)))`;
}
const armyColor = (army) => shade(army, 0);

// The unit types of a study, each with its army and its look.
const unitTypes = ({ armies }) => armies.flatMap((own, army) => own.templates.map((type, place) => ({
  ...type, army, armyName: own.name, color: shade(army, place, armies.length), shape: SHAPES[place % SHAPES.length],
})));

const typeIcon = ({ color, shape }) =>
  svg("svg", { class: "icon", viewBox: "-1.3 -1.3 2.6 2.6", "aria-hidden": true }, svg("path", { d: shape, style: `fill:${color}` }));
const typeName = ({ name, armyName }) => (name === armyName ? name : `${name} of ${armyName}`);
const swatch = (color, opacity = 1) => html("i", { class: "swatch", style: `background:${color};opacity:${opacity}` });
const legend = (entries) =>
  html("div", { class: "legend" }, entries.map(([name, ...look]) => html("span", {}, swatch(...look), name)));
