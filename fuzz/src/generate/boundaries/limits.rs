//! Counts that stop one short of a limit, reach it, and pass it by one.

use serde_json::json;

use super::{Probe, apply, hit, launch};

/// Limits hold for the whole scenario, so this leaves room for most other probes.
const WORLD_LIMIT: usize = 6;

impl Probe<'_> {
    fn count_around(&self, limit: usize) -> usize {
        limit + self.dice.pick(&[2, 2, 1, 0]) - 1
    }

    pub fn stack_limit(&mut self) {
        let (dice, limit) = (self.dice, self.dice.between(1, 4));
        let at_limit = dice.pick(&["reject", "refresh", "remove"]);
        let overflow = (at_limit != "reject").then_some(["cut"]);
        let stack = json!({
            "duration": 1,
            "modifiers": [{ "attribute": "armor", "magnitude": 1 }],
            "stacking": { "limit": limit, "at_limit": at_limit, "overflow": overflow },
        });
        let stack = apply(&self.define("effects", "stack", stack), "foe");
        self.spawn_pair();
        self.request(&vec![stack; self.count_around(limit)]);
        self.draft.inspect("foe");
    }

    pub fn world_limit(&mut self) {
        let count = self.count_around(WORLD_LIMIT);
        self.spawn_pair();
        match self.dice.below(5) {
            0 => {
                self.draft.define("limits", "effects_per_entity", WORLD_LIMIT.into());
                let mark = self.define("effects", "mark", json!({ "duration": 1 }));
                self.request(&vec![apply(&mark, "foe"); count]);
            }
            1 => {
                self.draft.define("limits", "projectiles", WORLD_LIMIT.into());
                let dart = self.define("projectiles", "dart", json!({ "speed": 9, "lifetime": 1 }));
                self.request(&vec![launch(&dart); count]);
            }
            2 => {
                self.draft.define("limits", "follow_ups", WORLD_LIMIT.into());
                // The first answer is in no loop, and each later one is.
                let trigger = json!({
                    "on": "damage_applied", "effect": "cut", "credit": "other", "chain": true,
                    "when": format!("source.health >= {}", 499 - count),
                });
                let curse = json!({ "duration": 0.25, "triggers": [trigger] });
                let curse = self.define("effects", "curse", curse);
                self.request(&[apply(&curse, "foe")]);
                self.request(&[hit(1.0)]);
            }
            3 => {
                let key = self.dice.pick(&["per_tick", "pending"]);
                let (queue, step) = self
                    .dice
                    .pick(&[("damage", hit(1.0)), ("instant_effect", apply("cut", "foe"))]);
                self.draft.define("limits", queue, json!({ key: WORLD_LIMIT }));
                (0..count).for_each(|_| self.draft.send(step.clone(), true));
                self.draft.tick(0);
            }
            // The template has room for two.
            _ => self.request(
                &["Scar.a", "Scar.b", "Scar.c"]
                    .map(|tag| json!({ "do": "tag", "target": "foe", "tag": tag })),
            ),
        }
        self.draft.tick(250_000_000);
        self.draft.inspect("foe");
    }
}
