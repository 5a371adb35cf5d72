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
    await page.locator("#time").evaluate((slider) => {
      slider.value = Math.floor(slider.max * 0.3);
      slider.dispatchEvent(new Event("input"));
    });
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`), fullPage: true });
  }
  assert.deepEqual(complaints, []);
  await page.close();
}

const picture = (page) => page.locator("#map").evaluate((canvas) => canvas.toDataURL());
const standing = (page) => page.locator("#standing span").allTextContents();

maniple("init", "game");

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
    const commands = await page.locator("#outliers code").allTextContents();
    assert.equal(commands.length, results.outliers.length);
    const env = { PATH: dirname(binary) + delimiter + process.env.PATH };
    for (const [place, { seed, seconds }] of results.outliers.entries()) {
      const again = JSON.parse(execFileSync("sh", ["-c", `${commands[place]} --json`], { cwd: folder, env })).results;
      assert.equal(again.seed, seed);
      assert.ok(Math.abs(again.game_seconds - seconds) < 1e-6);
    }
  });
});

test("200,000 units take less than a megabyte", async () => {
  // One blow fells a unit, so that a debug build is soon done.
  const army = (name, x) => `[[battle.armies]]
    name = "${name}"
    attack = { definition = "axe", amount = 1 }
    formation = { center = [${x}, 0, 0], size = [400, 400, 0] }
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
