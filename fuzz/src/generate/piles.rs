//! Entities with 30 to 300 effect instances, whose number rises and falls across the sizes at which
//! an engine may build or drop an index of them.

use serde_json::{Value, json};

use super::{dice::Dice, draft::Draft};
use crate::scenario::Scenario;

const SIZES: [usize; 10] = [64, 63, 65, 30, 33, 70, 70, 97, 140, 300];
/// Most of a pile is one or two of these, and the rest are rare in it.
const EFFECTS: [&str; 10] =
    ["mark", "poison", "boost", "grudge", "fickle", "bond", "ward", "spite", "fury", "relic"];

pub fn scenario<'a>(dice: &'a Dice<'a>) -> Scenario {
    let mut piles = Piles { dice, draft: Draft::new(definitions(dice)), handles: 0, sources: 0 };
    piles.sources = dice.pick(&[3, 40, 70]);
    piles.draft.direct(json!({ "do": "spawn", "name": "boss", "template": "unit" }));
    piles.draft.direct(json!({
        "do": "spawn", "name": "raid", "template": "unit", "count": piles.sources,
    }));
    for on in dice.some(50, 3, || dice.pick(&["effect_pulsed", "effect_removed", "effect_applied"]))
    {
        let filter = json!({ "handle": dice.between(1, 90) });
        let steps = dice.some(100, 3, || piles.upset());
        piles.draft.append("reactions", json!({ "on": on, "where": filter, "steps": steps }));
    }
    for _ in 0..dice.between(2, 3) {
        if piles.handles < 170 {
            piles.heap(dice.pick(&SIZES));
        }
        (0..dice.between(3, 9)).for_each(|_| piles.stir());
        piles.draft.inspect("boss");
    }
    piles.draft.finish()
}

fn definitions(dice: &Dice) -> Value {
    let lasting = |mut effect: Value| {
        effect["duration"] =
            dice.pick(&[json!(2), json!("0.25 * d6"), json!(0.75), json!("infinite")]);
        effect["classes"] = json!([dice.pick(&["Class.A", "Class.B"])]);
        effect
    };
    let power = |op, magnitude| json!([{ "attribute": "power", "op": op, "magnitude": magnitude, "group": dice.maybe(30, || "best") }]);
    let trigger = json!({
        "on": dice.pick(&["effect_removed", "entity_killed", "tag_changed"]),
        "effect": "train", "when": "chance(0.5)",
    });
    json!({
        "tags": ["Dead", "Stun", "Glow", "Class.A", "Class.B"],
        "limits": { "effects_per_entity": dice.maybe(20, || dice.pick(&SIZES)), "catch_up": 2 },
        "attributes": {
            "health": { "min": 0 }, "skill": {},
            "power": { "modifiable": true }, "armor": { "modifiable": true },
        },
        "templates": { "unit": {
            "attributes": { "health": dice.pick(&[9000, 150]), "skill": 0, "power": 1, "armor": 0 },
            "abilities": ["fumble"],
        } },
        "damage": { "blade": {
            "health": "health", "death_tag": "Dead", "on_death": dice.pick(&["corpse", "keep", "destroy"]),
        } },
        "abilities": { "fumble": {
            "target_effects": [dice.pick(&["purge", "cleanse", "mark"]), "mark", "grudge", "picky"],
        } },
        "effects": {
            "mark": lasting(json!({ "grants": dice.maybe(50, || ["Glow"]) })),
            "poison": lasting(json!({ "period": 0.5, "damage": { "definition": "blade", "amount": 1 } })),
            "boost": lasting(json!({ "modifiers": power("add", json!("0.1 * d6")) })),
            "grudge": lasting(json!({
                "modifiers": power("percent", json!(0.01)),
                "stacking": { "by": "source", "limit": 3, "expiry": dice.maybe(50, || "one") },
            })),
            "fickle": lasting(json!({
                "suspended_by": ["Stun"], "grants": ["Glow"],
                "modifiers": power(dice.pick(&["override", "multiply"]), json!("1 + 0.01 * d6")),
            })),
            "bond": lasting(json!({
                "modifiers": [{ "attribute": "armor", "magnitude": "target.power / 8", "live": true }],
            })),
            "ward": lasting(json!({ "immune_to": ["Class.B"], "suspended_by": dice.maybe(50, || ["Stun"]) })),
            "spite": lasting(json!({ "triggers": [trigger] })),
            "fury": lasting(json!({
                "period": 0.25, "changes": [{ "attribute": "skill", "magnitude": 1 }],
                "stacking": { "limit": 5, "at_limit": dice.pick(&["refresh", "remove"]) },
            })),
            "relic": { "duration": "infinite", "outlasts_death": true, "modifiers": power("add", json!(2)) },
            "train": { "changes": [{ "attribute": "skill", "magnitude": 1 }] },
            "cleanse": { "cancels": ["Class.A"] },
            "purge": { "cancels": ["Class"] },
            "picky": { "requires": ["Stun"] },
            "raise": { "revives": true, "changes": [{ "attribute": "health", "magnitude": 500 }] },
        },
    })
}

struct Piles<'a> {
    dice: &'a Dice<'a>,
    draft: Draft,
    /// A guess at the last effect handle.
    handles: usize,
    sources: usize,
}

impl Piles<'_> {
    fn source(&self) -> String {
        format!("raid[{}]", self.dice.below(self.sources))
    }

    fn apply(&self, effect: &str) -> Value {
        json!({ "do": "apply", "effect": effect, "source": self.source(), "target": "boss" })
    }

    fn heap(&mut self, size: usize) {
        let (dice, queued) = (self.dice, self.dice.chance(50));
        // Many of the later ones would refuse others, multiply the work or only stack.
        let common = dice.some(100, 2, || dice.pick(&EFFECTS[..6]));
        for _ in 0..size {
            let effect = if dice.chance(8) { dice.pick(&EFFECTS) } else { dice.pick(&common) };
            self.draft.send(self.apply(effect), queued);
        }
        self.handles += size;
        self.draft.tick(0);
    }

    fn stir(&mut self) {
        let dice = self.dice;
        match dice.below(10) {
            0..3 => self.draft.tick(dice.pick(&[250_000_000, 500_000_000, 1_000_000_000])),
            3 => {
                // The oldest, the newest or some in between go one by one.
                let first = dice.below_wide(self.handles) * dice.below(2);
                for handle in (first + 1..).take(dice.pick(&[2, 33, 40])) {
                    self.draft.direct(json!({ "do": "remove", "handle": handle }));
                }
            }
            _ => {
                let step = self.upset();
                let queued = step["do"] != "destroy" && dice.chance(30);
                self.draft.send(step, queued);
            }
        }
    }

    /// A step that reads or changes the pile.
    fn upset(&self) -> Value {
        let dice = self.dice;
        match dice.below(16) {
            0..5 => self.apply(dice.pick(&EFFECTS)),
            5..7 => self.apply(dice.pick(&["cleanse", "cleanse", "purge", "raise"])),
            7..10 => {
                json!({ "do": "tag", "target": "boss", "tag": "Stun", "count": dice.pick(&[1, -9]) })
            }
            10 | 11 => {
                json!({ "do": "activate", "ability": "fumble", "source": self.source(), "target": "boss" })
            }
            12 => json!({ "do": "remove", "handle": dice.between(1, 100) }),
            13 => json!({ "do": "change", "target": "boss", "attribute": "power", "value": 3 }),
            14 => json!({ "do": "damage", "definition": "blade", "target": "boss", "amount": 1e4 }),
            _ => {
                json!({ "do": "destroy", "target": if dice.chance(25) { "boss".into() } else { self.source() } })
            }
        }
    }
}
