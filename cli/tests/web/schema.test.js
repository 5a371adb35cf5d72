import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { parse } from "smol-toml";
import { maniple, repository } from "./support.js";

const validate = new Ajv({ allowUnionTypes: true, strictTypes: false, validateFormats: false })
  .compile(JSON.parse(maniple("schema")));

for (const place of ["examples", "tests/conformance", "cli/src", "scenario/src"]) {
  test(`the files in ${place} follow the schema`, () => {
    const names = readdirSync(join(repository, place), { recursive: true }).filter((name) => name.endsWith(".toml"));
    assert.notEqual(names.length, 0);
    for (const name of names) {
      const file = parse(readFileSync(join(repository, place, name), "utf8"), { integersAsBigInt: "asNeeded" });
      const plain = JSON.stringify(file, (_, value) => (typeof value === "bigint" ? Number(value) : value));
      assert.ok(validate(JSON.parse(plain)), `${name}: ${JSON.stringify(validate.errors)}`);
    }
  });
}

test("a bad file fails at its bad key", () => {
  for (const [text, path] of [
    ["atributes.health = {}", ""],
    ["rate = 0", "/rate"],
    ['damage.axe = { health = "health", mitigation = "half" }', "/damage/axe/mitigation"],
    ["effects.burn.duration = true", "/effects/burn/duration"],
    ['effects.burn.damage = { definition = "fire" }', "/effects/burn/damage"],
    ['battle.armies = [{ name = "Orcs", units = [{ count = -1 }] }]', "/battle/armies/0/units/0/count"],
    ['steps = [{ do = "dance" }]', "/steps/0/do"],
  ]) {
    assert.equal(validate(parse(text)), false, text);
    assert.equal(validate.errors[0].instancePath, path, text);
  }
});
