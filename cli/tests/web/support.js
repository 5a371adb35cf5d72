import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../../..", import.meta.url));
export const binary = process.env.MANIPLE ?? join(repository, "target/debug/maniple");

// The folder in which the command runs.
export const folder = mkdtempSync(join(tmpdir(), "maniple-web-"));
after(() => rmSync(folder, { recursive: true }));

export const maniple = (...words) => execFileSync(binary, words, { cwd: folder, encoding: "utf8" });
