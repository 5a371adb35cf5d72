//! Scenarios that stand on the boundaries of the rules.
//!
//! Each is a series of probes. A probe brings its own definitions and entities, so that nothing else
//! refuses its requests, and tries one comparison at equality and at the nearest value on each side.

mod amounts;
mod deadlines;
mod limits;
mod rounding;

use serde_json::{Value, json};

use super::{dice::Dice, draft::Draft};
use crate::scenario::Scenario;

pub fn scenario<'a>(dice: &'a Dice<'a>) -> Scenario {
    let mut probe = Probe { dice, draft: Draft::new(common_definitions(dice)), number: 0 };
    for _ in 0..dice.between(6, 12) {
        probe.number += 1;
        // No clock stands at a round number.
        probe.draft.tick(dice.pick(&[0, 1, 16_666_667, 999_999_999]));
        match dice.below(28) {
            0..3 => probe.cooldown(),
            3 => probe.recharge(),
            4 => probe.cast(),
            5 => probe.channel(),
            6 => probe.pulses(),
            7 => probe.expiry(),
            8 => probe.lifetime(),
            9..12 => probe.cost(),
            12 => probe.range(),
            13 => probe.area(),
            14 => probe.reach(),
            15 | 16 => probe.last_health(),
            17 => probe.thresholds(),
            18 => probe.stack_limit(),
            19 => probe.world_limit(),
            20 | 21 => probe.crumbs(),
            22..26 => probe.large_value(),
            26 => probe.regrant(),
            _ => probe.decay(),
        }
    }
    probe.draft.finish()
}

fn common_definitions(dice: &Dice) -> Value {
    json!({
        "tags": ["Dead", "Warded", "Scar.a", "Scar.b", "Scar.c"],
        "attributes": {
            "health": { "min": dice.maybe(70, || 0) },
            "shield": { "min": 0 },
            "mana": { "min": dice.maybe(70, || 0) },
            "credit": { "min": -8 },
            "armor": { "modifiable": true },
            "one": {},
        },
        "templates": { "unit": {
            "attributes": { "health": 500, "shield": 0, "mana": 50, "credit": 0, "armor": 0, "one": 1 },
            "position": true,
            "tag_capacity": 2,
        } },
        "damage": { "blade": {
            "health": "health", "shield": "shield", "blocks": ["Warded"], "death_tag": "Dead",
            "on_death": dice.pick(&["keep", "destroy", "deactivate", "corpse"]),
            "kills_on_any_write": dice.switch(),
        } },
        "effects": { "cut": { "damage": { "definition": "blade", "amount": 1 } } },
    })
}

struct Probe<'a> {
    dice: &'a Dice<'a>,
    draft: Draft,
    number: usize,
}

impl Probe<'_> {
    /// Adds a definition under a name that no other probe has.
    fn define(&mut self, table: &str, name: &str, definition: Value) -> String {
        let name = format!("{name}{}", self.number);
        self.draft.define(table, &name, definition);
        name
    }

    /// Each probe has a lane of its own along `z`, where `x` and `y` keep all their bits.
    fn position(&self, [x, y]: [f32; 2]) -> Value {
        json!([x, y, self.number * 1000])
    }

    fn spawn(&mut self, name: &str, place: [f32; 2], attributes: Value) {
        self.draft.direct(json!({
            "do": "spawn", "name": name, "template": "unit",
            "position": self.position(place), "attributes": attributes,
        }));
    }

    /// Spawns `hero` and `foe`, one unit apart.
    fn spawn_pair(&mut self) {
        self.spawn("hero", [0.0, 0.0], Value::Null);
        self.spawn("foe", [1.0, 0.0], Value::Null);
    }

    /// Grants an ability to `hero`, and returns the step that uses it on `foe`.
    fn grant(&mut self, ability: &str) -> Value {
        self.draft.direct(json!({ "do": "grant", "source": "hero", "ability": ability }));
        json!({ "do": "activate", "source": "hero", "ability": ability, "target": "foe" })
    }

    /// Runs the steps at once, or from their queue in a tick that takes no time.
    fn request(&mut self, steps: &[Value]) {
        let queued = self.dice.chance(50) && steps.iter().all(has_queue);
        for step in steps {
            self.draft.send(step.clone(), queued);
        }
        if queued {
            self.draft.tick(0);
        }
    }

    /// `value` as a constant, or as a formula that comes to exactly that.
    fn magnitude(&self, value: f32) -> Value {
        if self.dice.chance(40) { format!("{value} * source.one").into() } else { value.into() }
    }
}

fn has_queue(step: &Value) -> bool {
    step["do"] != "launch" && step["do"] != "move"
}

/// The step by which `hero` applies an effect.
fn apply(effect: &str, target: &str) -> Value {
    json!({ "do": "apply", "effect": effect, "source": "hero", "target": target })
}

fn hit(amount: f32) -> Value {
    json!({ "do": "damage", "definition": "blade", "source": "hero", "target": "foe", "amount": amount })
}

fn launch(projectile: &str) -> Value {
    json!({ "do": "launch", "projectile": projectile, "source": "hero", "target": "foe" })
}

/// `value` and its two neighbours among the `f32`s.
fn around(value: f32) -> [f32; 3] {
    [value, value.next_down(), value.next_up()]
}
