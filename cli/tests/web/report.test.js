import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { binary, folder, maniple } from "./support.js";

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const args = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
  "--disable-component-update", "--disable-sync"];
const browser = await chromium.launch({ executablePath, args });
after(() => browser.close());

// Writes a report, opens it offline, and fails on any console message, error, dialog or request.
async function withReport(name, words, check) {
  const path = join(folder, `${name}.html`);
  const output = JSON.parse(maniple(...words, "--json", "--report", path));
  const page = await browser.newPage({ offline: true, viewport: { width: 1180, height: 800 } });
  const [url, complaints] = [pathToFileURL(path).href, []];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || complaints.push(request.url()));
  await page.goto(url);
  assert.deepEqual(complaints, []);
  await check(page, output.results, statSync(path).size);
  assert.doesNotMatch(await page.locator("main").innerHTML(), /NaN|undefined|Infinity/);
  for (const colorScheme of process.env.SCREENSHOTS ? ["light", "dark"] : []) {
    await page.emulateMedia({ colorScheme });
    await page.locator("#time").evaluateAll((sliders) => sliders.forEach((slider) => {
      slider.value = Math.floor(slider.max * 0.3);
      slider.dispatchEvent(new Event("input"));
    }));
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`), fullPage: true });
  }
  assert.deepEqual(complaints, []);
  await page.close();
}

const picture = (page) => page.locator("#map").evaluate((canvas) => canvas.toDataURL());
const standing = (page) => page.locator("#standing span").allTextContents();

// Runs a command of the page in a shell, and gives its results.
function replay(command) {
  const env = { PATH: dirname(binary) + delimiter + process.env.PATH };
  return JSON.parse(execFileSync("sh", ["-c", `${command} --json`], { cwd: folder, env })).results;
}

async function assertOutliersReplay(page, outliers) {
  const commands = await page.locator("#outliers code").allTextContents();
  assert.equal(commands.length, outliers.length);
  for (const [place, { seed, seconds }] of outliers.entries()) {
    const again = replay(commands[place]);
    assert.equal(again.seed, seed);
    assert.ok(Math.abs(again.game_seconds - seconds) < 1e-6);
  }
}

maniple("init", "game");
const small = ["battle", "game", "--scale", "0.1", "--runs", "10"];

test("the charts show the results, and the map plays and scrubs", async () => {
  await withReport("runs", ["battle", "game/battle.toml", "--runs", "40"], async (page, results) => {
    for (const id of ["outcomes", "durations", "strength", "damage", "survivors", "phases"]) {
      assert.equal(await page.locator(`#${id} svg`).count(), 1, id);
    }
    const share = results.armies[0].wins.count * 2.5;
    assert.ok((await page.locator("#outcomes svg").textContent()).includes(`Legion: ${share}%`));
    assert.deepEqual(await standing(page), results.armies.map((army) => `${army.name}: ${army.units}`));

    const start = await picture(page);
    await page.click("#play");
    await page.waitForFunction(() => document.getElementById("time").value > 2);
    await page.locator("#time").press("End");
    assert.equal(await page.textContent("#play"), "Play");
    assert.notEqual(await picture(page), start);
    const first = JSON.parse(maniple("battle", "game/battle.toml", "--json")).results;
    assert.deepEqual(await standing(page), first.armies.map((army) => `${army.name}: ${army.survivors}`));
    await page.locator("#time").press("Home");
    assert.equal(await picture(page), start);
  });
});

test("names stay text, and a shell replays each outlier", async () => {
  const name = "</script><script>alert(1)</script><!--/*script*/";
  const [file, roster] = ["it's a $file.toml", "my units.csv"];
  const read = (own) => readFileSync(join(folder, "game", own), "utf8").replaceAll("Legion", name);
  writeFileSync(join(folder, file), read("battle.toml"));
  writeFileSync(join(folder, roster), read("roster.csv").replace("Brute", "<script>"));
  const words = ["battle", file, "--roster", roster, "--scale", "0.2", "--runs", "12"];
  await withReport("names", words, async (page, results) => {
    assert.equal(await page.locator("script").count(), 2);
    assert.ok((await standing(page))[0].startsWith(name));
    assert.ok((await page.locator("#survivors").textContent()).includes("<script> · Horde"));
    await assertOutliersReplay(page, results.outliers);
  });
});

test("a sweep shows each value, with a command that gives its figures", async () => {
  await withReport("sweep", [...small, "--sweep", "Brute.Health=50..450:100"], async (page, { points }) => {
    assert.equal(await page.locator("#sweep circle").count(), 2 * 5);
    const commands = await page.locator("#values code").allTextContents();
    assert.deepEqual(replay(commands[4]), points[4].study);
    const shown = Number((await page.textContent(".divider")).match(/at (\d+)$/)[1]);
    await assertOutliersReplay(page, points.find((point) => point.value === shown).study.outliers);
  });
});

test("a comparison shows both versions, and replays the outliers of each", async () => {
  await withReport("comparison", [...small, "--after", "Brute.Health=900"], async (page, { before, after }) => {
    const [from, to] = [before, after].map((study) => study.armies[1].wins.count * 10);
    assert.equal(await page.textContent("#verdict"), `Horde went from ${from}% to ${to}% of the wins`);
    await assertOutliersReplay(page, [...after.outliers, ...before.outliers]);
  });
});

test("a matrix shows each pair, and each upset replays", async () => {
  const words = ["battle", "game", "--matrix", "--runs", "20", "--correlate", "health"];
  await withReport("matrix", words, async (page, { ranking, matchups }) => {
    assert.equal(await page.textContent("#verdict"), `${ranking[0].name} ranks first of 5`);
    assert.equal(await page.locator("#correlation circle").count(), 5);
    const { first, second, wins } = matchups.at(-1);
    const cell = (await page.locator("#grid").boundingBox()).width / 5;
    await page.locator("#grid").click({ position: { x: (second + 0.5) * cell, y: (first + 0.5) * cell } });
    assert.ok((await page.textContent("#pair")).startsWith(`${ranking[first].name} wins ${wins.count * 5}%`));
    const upsets = await page.locator("#outliers td").all();
    assert.notEqual(upsets.length, 0);
    for (const upset of upsets) {
      const { winner } = replay(await upset.locator("code").textContent());
      assert.ok((await upset.textContent()).startsWith(`${winner} (`));
    }
  });
});

test("200,000 units take less than a megabyte", async () => {
  // One blow fells a unit, so that a debug build is soon done.
  const army = (name, x) => `[[battle.armies]]
    name = "${name}"
    attack = { definition = "axe", amount = 1 }
    formation = { centre = [${x}, 0, 0], size = [400, 400, 0] }
    units = [{ template = "man", count = 100000 }]\n`;
  writeFileSync(join(folder, "large.toml"), `rate = 10
    attributes.health = {}
    damage.axe = { health = "health", on_death = "destroy" }
    templates.man = { position = true, attributes = { health = 1 } }
    ${army("West", -150)}${army("East", 150)}`);
  await withReport("large", ["battle", "large.toml"], async (page, _, bytes) => {
    assert.deepEqual(await standing(page), ["West: 100,000", "East: 100,000"]);
    assert.ok(bytes < 1_000_000, `${bytes} bytes`);
  });
});
