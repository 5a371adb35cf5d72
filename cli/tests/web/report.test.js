import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { testReport } from "./browsers.js";
import { folder, maniple, shell, write } from "./support.js";

// What a command of the page prints. Each browser asks for the same ones.
const printed = new Map();
const run = (command) => printed.get(command) ?? printed.set(command, shell(command)).get(command);
const replay = (command) => JSON.parse(run(`${command} --json`)).results;

const picture = ({ page }) => page.$eval("#map", (canvas) => canvas.toDataURL());
const standing = (reader) => reader.texts("#standing .army");
const typesOf = ({ armies }) => armies.flatMap((army) => army.templates.map((type) => ({ ...type, label: `${type.name} of ${army.name}` })));

async function assertOutliersReplay(reader, outliers) {
  const commands = await reader.commands("#outliers");
  assert.equal(commands.length, outliers.length);
  for (const [place, { seed, seconds }] of outliers.entries()) {
    const again = replay(commands[place]);
    assert.equal(again.seed, seed);
    assert.ok(Math.abs(again.game_seconds - seconds) < 1e-6);
  }
}

// How much of the map has the first army's blues and the second's reds, and where the first such pixel is.
const coloredPixels = ({ page }) => page.$eval("#map", (canvas) => {
  const { width, height } = canvas;
  const pen = new OffscreenCanvas(width, height).getContext("2d");
  pen.drawImage(canvas, 0, 0);
  const [{ data }, scale, found] = [pen.getImageData(0, 0, width, height), canvas.clientWidth / width, { blue: 0, red: 0 }];
  for (let pixel = 0; pixel < width * height; pixel++) {
    const blueness = data[4 * pixel + 2] - data[4 * pixel];
    if (data[4 * pixel + 3] < 255 || Math.abs(blueness) < 40) continue;
    found[blueness > 0 ? "blue" : "red"]++;
    found.first ??= { x: (pixel % width) * scale, y: Math.floor(pixel / width) * scale };
  }
  return found;
});

// Singles out a type, clicks where the map shows it, and gives what the unit's command prints.
async function explainOne(reader, type) {
  await reader.click("#standing .type", type);
  await reader.click("#map", "", (await coloredPixels(reader)).first);
  assert.ok((await reader.text("#unit")).startsWith(`${type} of `), await reader.text("#unit"));
  const [command] = await reader.commands("#unit");
  await reader.click("#battlefield button", "Show all");
  return run(command);
}

maniple("init", "game");
const small = ["battle", "game", "--scale", "0.1", "--runs", "10"];

const RULES = `rate = 2
  attributes = { health = {}, blow = {}, cost = {}, rating = {} }
  damage.axe = { health = "health", on_death = "destroy" }
  templates.man = { position = true, attributes = { health = 1, blow = 1 } }`;
const army = (name, x, units, size = 400) => `
  [[battle.armies]]
  name = "${name}"
  attack = { definition = "axe", amount = "blow" }
  formation = { centre = [${x}, 0, 0], size = [${size}, ${size}, 0] }
  units = [${units}]\n`;

testReport("the charts show the results, and the map plays and scrubs", "runs", ["battle", "game/battle.toml", "--runs", "20"], async (reader, results) => {
  assert.equal(await reader.text("#verdict"), results.headline);
  const [legion] = results.armies;
  assert.ok((await reader.text("#outcomes .bar")).startsWith(`Legion${legion.wins.count * 5}%`));
  const margin = (await reader.text("#margins .caption")).replace("−", "-");
  assert.ok(Math.abs(parseFloat(margin) - legion.margin.mean * 100) <= 0.05, margin);
  assert.deepEqual(await standing(reader), results.armies.map((own) => `${own.name}: ${own.units}`));

  const start = await picture(reader);
  await reader.click("#play");
  await reader.page.waitForFunction(() => document.getElementById("time").value > 2);
  await reader.press("#time", "End");
  assert.equal(await reader.text("#play"), "Play");
  assert.notEqual(await picture(reader), start);
  assert.deepEqual(await standing(reader), replay("maniple battle game").armies.map((own) => `${own.name}: ${own.survivors}`));
  await reader.press("#time", "Home");
  assert.equal(await picture(reader), start);

  assert.match(await explainOne(reader, "Archer"), /this unit of Legion[^]*Archer/);
  const named = await reader.text("#unit");
  await reader.press("#map", "ArrowRight");
  assert.notEqual(await reader.text("#unit"), named);
});

// Each kind hits harder and is frailer than the last.
write("many.csv", `Name,Army,Health,Blow\n${Array.from({ length: 40 }, (_, n) => `Kind ${n},${n % 2 ? "East" : "West"},${90 - 2 * n},${n + 1}`).join("\n")}`);
write("many.toml", `${RULES}
  [battle]
  time_limit = 2
  rosters.all = { file = "many.csv", template = "man", army_column = "Army", attributes = { health = "Health", blow = "Blow" } }
  ${army("West", -300, '{ roster = "all", count = 3 }')}${army("East", 300, '{ roster = "all", count = 3 }')}`);

testReport("a phone finds the type that dealt the most, and no list drops a row", "types", ["battle", "many.toml", "--runs", "10"], async (reader, results) => {
  const types = typesOf(results);
  const most = (key) => types.filter((type) => types.every((other) => other[key] <= type[key])).map((type) => type.label);
  const first = () => reader.text("#types td.name");
  assert.ok((await reader.text("#types .note")).startsWith(`${most("dealt")} dealt the most damage`));
  assert.deepEqual([await first()], most("dealt"));
  await reader.tap("#types th button", "Deaths");
  assert.ok(most("deaths").includes(await first()));
  await reader.tap("#types th button", "Dealt");
  assert.deepEqual([await first()], most("dealt"));
  await reader.type("#types input", "kind 17");
  assert.deepEqual(await reader.texts("#types td.name"), ["Kind 17 of East"]);

  const survivors = await reader.texts("#survivors .label");
  assert.equal(survivors.length, 40);
  assert.ok(most("deaths").includes(survivors[0]));
  assert.ok((await reader.texts("#outcomes .bar")).some((bar) => bar.startsWith("Time-out100%")));
  await reader.type("#battlefield input[type=search]", "kind 38");
  assert.deepEqual(await reader.texts("#standing .type"), ["Kind 38: 3"]);
}, { onPhone: true });

write("waves.toml", `${RULES}
  templates.hero = { position = true, attributes = { health = 500, blow = 1 }, abilities = ["call"] }
  templates.wolf = { position = true, attributes = { health = 900, blow = 0 } }
  templates.ghost = { position = true, attributes = { health = 1, blow = 1 } }
  abilities.call = { cooldown = 100, self_effects = ["pack"] }
  effects.pack.spawn = { template = "wolf", count = 2 }
  battle.time_limit = 30
  ${army("Watch", 0, '{ template = "hero", count = 1 }', 0)}
  ${army("Tide", 40, '{ template = "man", count = 4, arrives = 2 }, { template = "ghost", count = 40, arrives = 20 }, { template = "man", count = 7, arrives = 99 }', 20)}`);

testReport("one hero who awaits waves is on a map, with them and with his summons", "waves", ["battle", "waves.toml"], async (reader) => {
  assert.doesNotMatch(await reader.text("#battlefield .note"), /no positions/);
  assert.deepEqual(await standing(reader), ["Watch: 1", "Tide: 0"]);
  assert.ok((await reader.texts("#survivors .bar")).includes("man of Tide0 of 4; 7 never came"));
  await reader.press("#time", "End");
  assert.equal((await standing(reader))[0], "Watch: 3");
  assert.match(await explainOne(reader, "wolf"), /this unit of Watch[^]*wolf/);
  assert.match(await explainOne(reader, "ghost"), /this unit of Tide[^]*ghost/);
});

write("heap.toml", `${RULES}
  battle.time_limit = 1
  templates.king = { position = true, attributes = { health = 999, blow = 0 } }
  templates.guard = { position = true, attributes = { health = 999, blow = 0 } }
  ${army("Few", 0, '{ template = "king", count = 1 }, { template = "guard", count = 1, formation.centre = [50, 50, 0] }', 0)}
  ${army("Many", 0, '{ template = "guard", count = 300 }', 0)}`);

testReport("a unit in a heap of others is in view", "heap", ["battle", "heap.toml"], async (reader) => {
  const { blue, red } = await coloredPixels(reader);
  // The 300 take about 150 times the room of the 2.
  assert.ok(red / blue > 100 && red / blue < 200, `${red} and ${blue}`);
  assert.match(await explainOne(reader, "king"), /this unit of Few[^]*king/);
});

const HOSTILE = "</script><script>alert(1)</script><!--/*script*/";
const starter = (name) => readFileSync(join(folder, "game", name), "utf8").replaceAll("Legion", HOSTILE);
write("it's a $file.toml", starter("battle.toml"));
write("my units.csv", starter("roster.csv").replace("Brute", "<script>"));
const hostile = ["battle", "it's a $file.toml", "--roster", "my units.csv", "--scale", "0.2", "--set", "Raider.Health+=5", "--runs", "6"];

testReport("names stay text, and a shell runs each command", "names", hostile, async (reader, results) => {
  assert.equal((await reader.page.$$("script")).length, 2);
  assert.ok((await standing(reader))[0].startsWith(HOSTILE));
  assert.ok((await reader.texts("#survivors .label")).includes("<script> of Horde"));
  assert.match(await reader.text("#subject"), /my units\.csv.*--set Raider\.Health\+=5.*--scale 0\.2/);
  assert.match(await explainOne(reader, "<script>"), /this unit of Horde/);
  await assertOutliersReplay(reader, results.outliers);
});

testReport("a sweep shows each value, with a command that gives its figures", "sweep", [...small, "--sweep", "Brute.Health=50..450:100"], async (reader, { points, headline, nearest }) => {
  assert.equal(await reader.text("#verdict"), headline);
  assert.equal((await reader.page.$$("#sweep-margins circle")).length, 2 * 5);
  assert.deepEqual(replay((await reader.commands("#values"))[4]), points[4].study);
  await assertOutliersReplay(reader, points[nearest].study.outliers);
});

testReport("a solved value is marked on the charts", "solve", [...small, "--solve", "Brute.Health=10..600"], async (reader, { even, headline }) => {
  assert.equal(even.kind, "solved");
  assert.equal(await reader.text("#verdict"), headline);
  assert.equal((await reader.page.$$("line.even")).length, 2);
});

testReport("a comparison shows both versions, and replays the outliers of each", "comparison", [...small, "--after", "Brute.Health=900"], async (reader, { before, after, headline }) => {
  assert.equal(await reader.text("#verdict"), headline);
  const rates = (await reader.texts("#comparison .bar")).filter((bar) => bar.startsWith("Horde")).map((bar) => bar.match(/\d+%/)[0]);
  assert.deepEqual(rates, [before, after].map((study) => `${study.armies[1].wins.count * 10}%`));
  await assertOutliersReplay(reader, [...after.outliers, ...before.outliers]);
});

write("gate.toml", `${RULES}
  battle.expect = [{ winner = "Strong" }, { army = "Weak", margin = [0, 0.2] }]
  ${army("Strong", 0, '{ template = "man", count = 30 }')}${army("Weak", 0, '{ template = "man", count = 3 }')}`);

testReport("a gate shows what failed first", "gate", ["battle", "gate.toml", "--gate"], async (reader, { checks }) => {
  assert.deepEqual(await reader.texts("#gate .verdict"), ["Failed", "Passed"]);
  assert.ok((await reader.text("#gate li")).includes(checks[1].expected));
});

const duels = ["battle", "game", "--matrix", "--runs", "20", "--correlate", "health"];

testReport("a matrix shows each pair, and each upset replays", "matrix", duels, async (reader, { ranking, matchups, headline }) => {
  assert.equal(await reader.text("#verdict"), headline);
  for (const { first, second, wins } of matchups.slice(-3)) {
    await reader.click(`#grid tr:nth-child(${first + 2}) td:nth-child(${second + 2})`);
    assert.ok((await reader.text("#pair")).startsWith(`${ranking[first].name} wins ${wins.count * 5}%, and ${ranking[second].name}`));
  }
  const [upsets, commands] = [await reader.texts("#upsets p:not(.note)"), await reader.commands("#upsets")];
  assert.notEqual(upsets.length, 0);
  upsets.forEach((upset, place) => assert.ok(upset.startsWith(`${replay(commands[place]).winner} (`), upset));
});

testReport("a change to a matrix leads to the pair that moved", "patch", [...duels, "--after", "Archer.Health=400"], async (reader, { changes }) => {
  await reader.click("#changes button", changes[0].sentence);
  assert.match(await reader.text("#pair"), new RegExp(`^${changes[0].name} wins .*, and ${changes[0].against} `));
});

// Strength follows the rating, but for four kinds. Two more cannot hurt each other.
const SYLLABLES = ["Bar", "Cor", "Dun", "Fel", "Gor", "Hal", "Kri", "Lum", "Mor", "Nix"];
const bestiary = Array.from({ length: 328 }, (_, n) => {
  const name = `${SYLLABLES[n % 10]}${SYLLABLES[Math.floor(n / 10) % 10].toLowerCase()} ${["Whelp", "Brute", "Elder", "Tyrant"][Math.floor(n / 100)]}`;
  return `${name},${30 + n},${Math.round(20 + n * 0.7) + ((n * 7) % 11)},${1 + Math.floor(n / 11)}`;
}).concat("Sleeping Colossus,900,900,2", "Émber Sprite,800,800,3", "Paper Titan,3,3,30", "Hollow King,4,4,29", "Moss Wall,50,0,1", "Stone Wall,60,0,1");
write("bestiary.csv", `Name,Health,Blow,Rating\n${bestiary.join("\n")}`);
write("bestiary.toml", `${RULES.replace("rate = 2", "rate = 1")}
  [battle]
  tick_limit = 20
  rosters.all = { file = "bestiary.csv", attributes = { health = "Health", blow = "Blow", rating = "Rating" } }
  ${[army("West", 0, '{ roster = "all", count = 1 }'), army("East", 0, '{ roster = "all", count = 1 }')].join("").replace(/formation.*/g, "")}`);
const crowd = ["battle", "bestiary.toml", "--matrix", "--runs", "1", "--correlate", "rating"];

async function findInBestiary(reader, { ranking }, press) {
  assert.equal(ranking.length, 334);
  await reader.type("#first", "ember");
  await press("#matrix .offers button", "Émber Sprite");
  await reader.type("#second", "paper");
  await reader.page.keyboard.press("Enter");
  assert.match(await reader.text("#pair"), /^Émber Sprite wins 100%, and Paper Titan 0%/);
  assert.equal(replay((await reader.commands("#pair"))[0].replace(/--runs \d+/, "")).winner, "Émber Sprite");
  const next = ranking[ranking.findIndex((kind) => kind.name === "Paper Titan") - 1].name;
  await reader.press("#grid", "ArrowLeft");
  assert.ok((await reader.text("#pair")).includes(`, and ${next} `));

  const misfits = (await reader.texts("#misfits .findings")).join(" | ");
  assert.match(misfits, /^(?=[^|]*Sleeping Colossus)(?=[^|]*Émber Sprite)[^|]*\|(?=.*Paper Titan)(?=.*Hollow King)/);
  await press("#misfits button", "Hollow King");
  assert.match(await reader.text("#pair"), /^Hollow King wins/);

  await press("#ranking th button", "Rating");
  assert.equal(await reader.text("#ranking td[data-label=Rating]"), "30");
  await reader.type("#ranking input", "wall");
  assert.deepEqual((await reader.texts("#ranking td.name")).sort(), ["Moss Wall", "Stone Wall"]);
  await press("#stalemates button");
  assert.match(await reader.text("#pair"), /^A stalemate\. \w+ Wall wins 0%, and \w+ Wall 0%/);
  assert.match(await reader.text("#grid .picked"), /^Stale/);

  // The two walls are one dot.
  const dot = await reader.page.$eval("#correlation .chart", (chart) => {
    const wall = [...chart.querySelectorAll("circle.kind")].find((own) => own.textContent === "Moss Wall");
    return { x: wall.cx.baseVal.value, y: wall.cy.baseVal.value };
  });
  await reader.click("#correlation .chart", "", dot);
  assert.equal((await reader.texts("#correlation .chip")).filter((chip) => chip.includes("Wall")).length, 2);
}

testReport("a named pairing and the misfits are found among 334 kinds", "bestiary", crowd,
  (reader, results) => findInBestiary(reader, results, reader.click));
testReport("they are found by touch on a phone", "bestiary", crowd,
  (reader, results) => findInBestiary(reader, results, reader.tap), { onPhone: true });

// One blow fells a man, so that a debug build is soon done.
write("large.toml", `${RULES}
  templates.chief = { position = true, attributes = { health = 99, blow = 1 } }
  ${army("West", -250, '{ template = "man", count = 99999 }, { template = "chief", count = 1 }')}${army("East", 250, '{ template = "man", count = 100000 }')}`);

testReport("200,000 units take less than a megabyte, and the one chief is on the map", "large", ["battle", "large.toml"], async (reader, _, bytes) => {
  assert.deepEqual(await standing(reader), ["West: 100,000", "East: 100,000"]);
  assert.ok(bytes < 1_000_000, `${bytes} bytes`);
  await reader.click("#standing .type", "chief");
  await reader.press("#map", "ArrowUp");
  assert.match(await reader.text("#unit"), /^chief of West/);
});
