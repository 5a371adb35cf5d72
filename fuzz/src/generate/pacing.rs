//! The same instances, under ticks of different lengths.

use serde_json::{Value, json};

use super::{
    dice::Dice,
    draft::{Draft, duration},
};
use crate::scenario::Scenario;

const MILLISECOND: u64 = 1_000_000;
/// No instance earns this many pulses in its whole life.
const CATCH_UP: u64 = 10_000;

pub fn scenarios(dice: &Dice) -> [Scenario; 2] {
    let effects: Vec<Value> = (0..dice.between(1, 4)).map(|_| effect(dice)).collect();
    // Many like instances make a cohort.
    let count = dice.pick(&[1, 1, 2, 20]);
    let stacks: Vec<usize> = effects.iter().map(|_| dice.between(1, 5)).collect();
    let stretches = dice.some(100, 5, || {
        dice.pick(&[100, 250, 700, 1000, 2400, 3000]) * MILLISECOND + dice.pick(&[1, 1, 0, 2]) - 1
    });
    [(); 2].map(|()| {
        let mut draft = Draft::new(json!({
            "limits": { "catch_up": CATCH_UP },
            "attributes": { "health": { "min": 0 }, "armor": { "modifiable": true } },
            "templates": { "unit": { "attributes": { "health": 900_000, "armor": 0 } } },
            "damage": { "blade": { "health": "health", "crit_chance": 0.3 } },
        }));
        let mut bearers = Vec::new();
        for (number, (effect, &stacks)) in effects.iter().zip(&stacks).enumerate() {
            let name = format!("effect{number}");
            draft.define("effects", &name, effect.clone());
            for bearer in (0..count).map(|copy| format!("unit{number}_{copy}")) {
                draft.direct(json!({ "do": "spawn", "name": bearer, "template": "unit" }));
                let apply = json!({ "do": "apply", "effect": name, "target": bearer });
                (0..stacks).for_each(|_| draft.direct(apply.clone()));
                bearers.push(bearer);
            }
        }
        for &stretch in &stretches {
            pass(dice, &mut draft, stretch);
            bearers.iter().for_each(|bearer| draft.inspect(bearer));
        }
        draft.finish()
    })
}

fn effect(dice: &Dice) -> Value {
    let time = |milliseconds: &[u64]| {
        let milliseconds = dice.pick(milliseconds);
        match dice.below(4) {
            0 => format!("{} * (1 + 0 * target.armor)", milliseconds as f64 / 1000.0).into(),
            1 => duration(milliseconds * MILLISECOND + dice.pick(&[0, 2]) - 1),
            _ => duration(milliseconds * MILLISECOND),
        }
    };
    let mut effect = match dice.below(4) {
        0 => json!({ "changes": [{ "attribute": "health", "magnitude": -1 }] }),
        1 => json!({ "changes": [{ "attribute": "health", "magnitude": "-d4" }] }),
        2 => json!({ "damage": { "definition": "blade", "amount": 2 } }),
        _ => json!({}),
    };
    if effect != json!({}) {
        effect["period"] = time(&[100, 250, 800, 33, 1000]);
        effect["pulse_on_apply"] = json!(dice.switch());
    }
    effect["duration"] = time(&[500, 2400, 1000, 130, 700]);
    effect["modifiers"] =
        json!(dice.maybe(50, || [json!({ "attribute": "armor", "magnitude": 1 })]));
    effect["stacking"] = json!({ "limit": 4, "expiry": dice.maybe(75, || "one") });
    effect
}

/// Ticks that add up to `nanoseconds`.
fn pass(dice: &Dice, draft: &mut Draft, mut nanoseconds: u64) {
    let lengths = dice.some(100, 3, || {
        dice.pick(&[u64::MAX, 16_666_667, 100 * MILLISECOND, 333_333_333, 1000 * MILLISECOND])
    });
    for &length in lengths.iter().cycle() {
        let tick = length.min(nanoseconds);
        draft.tick(tick);
        nanoseconds -= tick;
        if nanoseconds == 0 {
            return;
        }
    }
}
