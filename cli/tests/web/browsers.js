// Opens reports in Chromium and Firefox, and checks what must hold for every page.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { folder, maniple } from "./support.js";

const [WIDE, NARROW] = [1180, 390];
// Only a hang should fail a test, however busy the machine is.
const PATIENCE = 240_000;

const onPath = (...names) => execFileSync("sh", ["-c", names.map((name) => `command -v ${name}`).join(" || ")], { encoding: "utf8" }).trim();
// No name resolves in either browser, so neither can call home.
const LAUNCHERS = {
  chromium: () => ({
    browser: "chrome",
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    args: ["--disable-gpu", "--disable-quic", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
  }),
  firefox: () => ({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
    extraPrefsFirefox: { "network.dns.disabled": true, "network.captive-portal-service.enabled": false },
  }),
};

const launched = new Map();
after(() => Promise.all([...launched.values()].map(async (browser) => (await browser).close())));
function browser(name) {
  if (!launched.has(name)) launched.set(name, puppeteer.launch({ ...LAUNCHERS[name](), timeout: PATIENCE, protocolTimeout: PATIENCE }));
  return launched.get(name);
}

// Runs in the page. It lists the text that is under 11 px, or is cut off at the side of the screen or of any box around it.
function unreadableText() {
  const faults = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const [text, range] = [walker.currentNode, document.createRange()];
    range.selectNodeContents(text);
    const box = range.getBoundingClientRect();
    if (!text.data.trim() || !box.width) continue;
    const size = parseFloat(getComputedStyle(text.parentElement).fontSize) * (text.parentElement.getScreenCTM?.().a ?? 1);
    if (size < 11) faults.push(`${size} px: ${text.data}`);
    for (let around = text.parentElement; around; around = around.parentElement) {
      if (!around.matches("html, section, svg, .scroll, td, th")) continue;
      const { left, right } = around.getBoundingClientRect();
      if (box.left < left - 1 || box.right > right + 1) faults.push(`cut off by ${around.tagName}: ${text.data}`);
    }
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  return faults.slice(0, 10);
}

// What a reader can do on a page: only what is in view can be read or pressed.
function reader(page) {
  const texts = (selector) => page.$$eval(selector, (nodes) =>
    nodes.filter((node) => node.checkVisibility()).map((node) => node.textContent.replace(/\s+/g, " ").trim()));
  async function find(selector, text) {
    const handle = await page.evaluateHandle((own, wanted) => [...document.querySelectorAll(own)]
      .find((node) => node.checkVisibility() && node.textContent.startsWith(wanted)), selector, text ?? "");
    assert.ok(handle.asElement(), `nothing in view is ${selector} ${text ?? ""}`);
    await handle.evaluate((node) => node.scrollIntoView({ block: "center" }));
    return handle;
  }
  return {
    page,
    texts,
    text: async (selector) => (await texts(selector))[0],
    commands: (selector) => page.$$eval(`${selector} code`, (nodes) => nodes.map((node) => node.textContent)),
    click: async (selector, text, offset) => (await find(selector, text)).click({ offset }),
    tap: async (selector, text) => (await find(selector, text)).tap(),
    async type(selector, text) {
      await (await find(selector)).click({ count: 3 });
      await page.keyboard.type(text);
    },
    async press(selector, ...keys) {
      await (await find(selector)).focus();
      for (const key of keys) await page.keyboard.press(key);
    },
    async resize(width) {
      await page.setViewport({ width, height: 844 });
      await page.waitForFunction((wanted) => innerWidth === wanted, {}, width);
      await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
    },
  };
}

// The results of each report, by its name.
const written = new Map();

// Writes a report once, and has `check` read it in each browser, first on a wide screen or else on a phone's.
// The page must be readable at both widths, and make no request, error, dialog or console message.
export function testReport(title, name, words, check, { onPhone = false } = {}) {
  const path = join(folder, `${name}.html`);
  for (const browserName of Object.keys(LAUNCHERS)) {
    test(`${title}, in ${browserName}`, async () => {
      if (!written.has(name)) written.set(name, JSON.parse(maniple(...words, "--json", "--report", path)).results);
      const page = await (await browser(browserName)).newPage();
      page.setDefaultTimeout(PATIENCE);
      const [url, complaints, own] = [pathToFileURL(path).href, [], reader(page)];
      page.on("console", (message) => complaints.push(message.text()));
      page.on("pageerror", (error) => complaints.push(error.stack ?? error.message));
      page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
      page.on("request", (request) => request.url() === url || request.url().startsWith("data:") || complaints.push(request.url()));
      try {
        const widths = onPhone ? [NARROW, WIDE] : [WIDE, NARROW];
        await page.setViewport({ width: widths[0], height: 844 });
        await page.goto(url);
        assert.deepEqual(complaints, []);
        await check(own, written.get(name), statSync(path).size);
        assert.doesNotMatch(await page.$eval("main", (main) => main.innerHTML), /NaN|undefined|Infinity|\[object|>(null|false)</);
        for (const width of widths) {
          await own.resize(width);
          const picture = join(process.env.SCREENSHOTS ?? "", `${name}-${width}-${browserName}.png`);
          if (process.env.SCREENSHOTS) await page.screenshot({ path: picture, fullPage: true });
          assert.deepEqual(await page.evaluate(unreadableText), [], `at ${width} px`);
        }
        assert.deepEqual(complaints, []);
      } finally {
        await page.close();
      }
    });
  }
}
