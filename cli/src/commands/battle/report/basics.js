// Text from a battle file only ever becomes a text node or the value of an attribute, never markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child != null && child !== false) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
function replace(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

// Reads what `packed.rs` writes.
function unpack(text) {
  const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const numbers = [];
  let [bits, weight] = [0, 1];
  for (const sign of text) {
    const digit = digits.indexOf(sign);
    bits += (digit % 32) * weight;
    weight *= 32;
    if (digit >= 32) continue;
    numbers.push(bits % 2 ? (1 - bits) / 2 : bits / 2);
    [bits, weight] = [0, 1];
  }
  return numbers;
}
function unpackSteps(text) {
  let total = 0;
  return unpack(text).map((step) => (total += step));
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const greatest = (values) => values.reduce((most, value) => Math.max(most, value), -Infinity);
const least = (values) => -greatest(values.map((value) => -value));
const within = (value, low, high) => Math.max(low, Math.min(high, value));
const upTo = (length) => Array.from({ length }, (_, place) => place);

const numberFormat = (options) => new Intl.NumberFormat("en", options).format;
const tenths = numberFormat({ maximumFractionDigits: 1 });
const small = numberFormat({ maximumSignificantDigits: 2 });
const short = numberFormat({ maximumSignificantDigits: 3, notation: "compact" });
// A swept value or a rating can be finer than any figure.
const exact = numberFormat({ maximumSignificantDigits: 7 });
const whole = numberFormat({ maximumFractionDigits: 0 });
const number = (value) => (Math.abs(value) >= 1000 ? whole : Math.abs(value) < 1 && Math.abs(value) > 1e-6 ? small : tenths)(value);
const seconds = (value) => `${number(value)} s`;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// The size of a share in percent, with as many decimals as it takes not to show a part as 0 or 100.
// A half goes up, as it does in the terminal.
function points(share, decimals = 1) {
  const size = Math.abs(share) * 100;
  const isEnd = (figure) => Math.min(figure, Math.abs(figure - 100)) < 1e-7;
  const rounded = () => Number((size + 1e-9).toFixed(decimals));
  while (decimals < 6 && !isEnd(size) && isEnd(rounded())) decimals++;
  return String(rounded());
}
const sign = (value) => (value < -1e-9 ? "−" : value > 1e-9 ? "+" : "");
const percent = (share, decimals) => `${points(share, decimals)}%`;
const signed = (value) => sign(value) + number(Math.abs(value));
const signedPercent = (share, decimals) => sign(share) + percent(share, decimals);
const withInterval = (figure, interval) => [figure, " ", html("span", { class: "interval" }, `(${interval})`)];
const rateText = (own) => withInterval(percent(own.rate), `${points(own.low)}–${points(own.high)}`);
const marginText = (own) =>
  withInterval(signedPercent(own.mean), [own.low, own.high].map((end) => sign(end) + points(end)).join(" to "));

// Text as a search compares it: with no case and no accents.
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
const matches = (text, query) => plain(query).split(/\s+/).every((word) => plain(text).includes(word));

const note = (...content) => html("p", { class: "note" }, content);
const button = (label, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, label);
const searchBox = (label, onInput) => html("input", {
  type: "search", placeholder: label, "aria-label": label, autocomplete: "off", spellcheck: "false",
  oninput: (event) => onInput(event.target.value),
});

function card(id, title, remark, content, kind = "") {
  const section = html("section", { id, class: kind }, html("h2", {}, title), remark && note(remark), content);
  document.querySelector("main").append(section);
}
const divider = (title) => document.querySelector("main").append(html("h2", { class: "divider wide" }, title));

// What depends on its width is drawn once the cards are laid out, and again whenever that changes.
const [fitters, NARROWEST] = [[], 160];
function whenResized(node, draw) {
  let drawnAt = 0;
  fitters.push(() => node.clientWidth !== drawnAt && node.clientWidth >= NARROWEST && draw((drawnAt = node.clientWidth)));
  return node;
}
const fitAll = () => fitters.forEach((fit) => fit());

// Calls `move` with the steps to the right and down that an arrow key stands for.
const onArrows = (move) => (event) => {
  const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!steps || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  move(...steps);
};

const WHERE_TO_RUN = "Run a command in the folder where this report was made.";
// Each word is a box, so that a line breaks at a space and not at the hyphens of an option.
const command = (line) => html("code", {}, line.split(/( )/).map((word) => (word === " " ? word : html("span", {}, word))));
