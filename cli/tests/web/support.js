import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../../..", import.meta.url));
export const binary = process.env.MANIPLE ?? join(repository, "target/debug/maniple");

// The folder in which the command runs.
export const folder = mkdtempSync(join(tmpdir(), "maniple-web-"));
after(() => rmSync(folder, { recursive: true }));

export const write = (name, text) => writeFileSync(join(folder, name), text);

// Gives what a program prints. A gate that does not pass has a status of its own, and is no fault.
function run(program, words) {
  const env = { ...process.env, PATH: dirname(binary) + delimiter + process.env.PATH };
  const { status, stdout, stderr } = spawnSync(program, words, { cwd: folder, env, encoding: "utf8", maxBuffer: 1 << 28 });
  assert.ok(status === 0 || (words.includes("--gate") && stdout), stderr);
  return stdout;
}
export const maniple = (...words) => run(binary, words);
export const shell = (command) => run("sh", ["-c", command]);
