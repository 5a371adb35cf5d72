//! The effects of a skirmish. An area gives only effects of the first three lists, so none is in a circle.

use serde_json::{Value, json};

use super::definitions::{DAMAGE, PROJECTILES};
use crate::generate::dice::Dice;

pub const BLOWS: [&str; 5] = ["cut", "cut", "drain", "execute", "wither"];
pub const CURES: [&str; 5] = ["heal", "raise", "raise", "unmark", "cleanse"];
pub const LASTING: [&str; 8] =
    ["poison", "regrowth", "vigor", "frenzy", "frenzy", "bomb", "soul", "ward"];
pub const AREAS: [&str; 5] = ["blast", "blast", "nova", "aura", "volley"];

pub fn any_effect(dice: &Dice, lists: &[&[&'static str]]) -> &'static str {
    dice.pick(dice.pick(lists))
}

/// About `usual`. Some roll, and some read a value that may be missing.
fn amount(dice: &Dice, usual: i32) -> Value {
    let factor = match dice.below(10) {
        0..4 => return usual.into(),
        4 => "d6 / 3",
        5 => "(1 + source.power / 8 + source.has(Glow))",
        6 | 7 => "(random() + source.power / 4 + target.mana / 30)",
        8 => "if(chance(0.6), 1, param.level)",
        _ => "if(chance(0.7), 1 + target.has(Stun), source.health / 20)",
    };
    format!("{usual} * {factor}").into()
}

pub fn hit(dice: &Dice) -> Value {
    json!({
        "definition": dice.pick(&DAMAGE),
        "amount": amount(dice, dice.pick(&[8, 15, 40])),
        "shield_bypass": dice.maybe(10, || "2 * random()"),
        "crit_roll": dice.maybe(10, || "1.2 * random()"),
    })
}

/// Adds the keys that say whom an area or a shot is for.
pub fn filtered(dice: &Dice, mut definition: Value) -> Value {
    definition["team"] = json!(dice.maybe(30, || "team"));
    match dice.below(12) {
        9 | 10 => definition["include_dead"] = true.into(),
        11 => definition["requires_any"] = json!(["Dead", "Glow"]),
        _ => {}
    }
    definition
}

fn area(dice: &Dice) -> Value {
    let effect = || any_effect(dice, &[&BLOWS, &BLOWS, &BLOWS, &CURES, &LASTING]);
    let area = json!({
        "effects": dice.some(100, 2, effect),
        "radius": amount(dice, 3),
        "nearest": dice.maybe(25, || amount(dice, 2)),
        "include_source": dice.switch(),
    });
    let mut area = filtered(dice, area);
    match dice.below(6) {
        4 => area["around"] = "source".into(),
        5 => area["angle"] = amount(dice, 90),
        _ => {}
    }
    area
}

pub fn trigger(dice: &Dice) -> Value {
    if dice.chance(15) {
        // It sets itself off.
        let effect = dice.pick(&["heal", "blast", "nova", "cleanse"]);
        return json!({ "on": "effect_executed", "effect": effect, "chain": true });
    }
    let on = dice.pick(&[
        "entity_killed",
        "entity_killed",
        "damage_applied",
        "effect_removed",
        "tag_changed",
    ]);
    let has_other = on == "entity_killed" || on == "damage_applied";
    let role = |percent, other| dice.maybe(percent, || other).filter(|_| has_other);
    json!({
        "on": on,
        "whose": role(30, "source"),
        "to": role(40, "other"),
        "credit": role(30, "other"),
        "when": dice.maybe(20, || "chance(0.7)"),
        "effect": any_effect(dice, &[&BLOWS, &CURES, &LASTING, &AREAS]),
        "chain": dice.maybe(25, || true),
    })
}

fn life_change(op: &str, magnitude: Value) -> Value {
    json!({ "attribute": "health", "op": op, "magnitude": magnitude })
}

pub fn all(dice: &Dice) -> Value {
    let add = |usual| life_change("add", amount(dice, usual));
    let maybe_hit = |percent| dice.maybe(percent, || hit(dice));
    let harmful = || dice.maybe(50, || ["Class.Harm"]);
    let mut all = json!({
        "cut": { "damage": hit(dice), "classes": harmful() },
        "drain": { "changes": dice.some(100, 2, || add(dice.pick(&[-20, -20, 10]))), "damage": maybe_hit(30) },
        "execute": {
            "changes": [life_change("set", 0.into())],
            "add_tags": dice.maybe(30, || ["Dead"]),
            "classes": harmful(),
        },
        "heal": { "changes": [add(10), { "attribute": "mana", "magnitude": 3 }], "requires": dice.maybe(10, || ["Dead"]) },
        "raise": { "revives": true, "changes": dice.some(85, 2, || add(dice.pick(&[25, 25, 25, -40]))), "damage": maybe_hit(10) },
        "unmark": { "remove_tags": [dice.pick(&["Dead", "Dead.Ash"])], "changes": dice.some(70, 1, || add(25)) },
        "cleanse": { "cancels": [dice.pick(&["Class", "Class.Boon"])] },
        "blast": {
            "area": area(dice), "damage": maybe_hit(40), "classes": dice.maybe(15, || ["Class.Harm"]),
            "when": dice.maybe(15, || "chance(0.8) + target.has(Dead)"),
        },
        "nova": {
            "area": area(dice), "changes": dice.some(40, 1, || add(-10)),
            dice.pick(&["blocks", "requires_any"]): dice.maybe(25, || ["Stun", "Glow"]),
        },
        "volley": { "projectile": dice.pick(&PROJECTILES), "damage": maybe_hit(30) },
    });
    let max_health = |op, magnitude: i32| json!([{ "attribute": "max_health", "op": op, "magnitude": magnitude }]);
    let farewell = json!({
        "on": "effect_removed", "name": dice.maybe(70, || "bomb"), "effect": dice.pick(&["blast", "cut", "bomb"]),
    });
    let lasting = [
        ("wither", json!({ "modifiers": max_health("add", dice.pick(&[-100, -20])) })),
        (
            "vigor",
            json!({ "modifiers": max_health("add", dice.pick(&[20, 50])), "grants": ["Glow"] }),
        ),
        (
            "poison",
            json!({ "period": 0.25, "damage": maybe_hit(70), "changes": dice.some(40, 1, || add(-8)) }),
        ),
        (
            "regrowth",
            json!({ "period": 0.25, "changes": [add(6)], "revives": dice.maybe(25, || true) }),
        ),
        ("aura", json!({ "period": 0.25, "area": area(dice), "damage": maybe_hit(20) })),
        ("bomb", json!({ "triggers": [farewell] })),
        ("soul", json!({ "triggers": dice.some(100, 2, || trigger(dice)) })),
        ("ward", json!({ "immune_to": ["Class.Harm"] })),
        ("frenzy", frenzy(dice)),
    ];
    for (name, effect) in lasting {
        all[name] = made_lasting(dice, effect);
    }
    all
}

/// Its own last pulse can renew it, in the phase in which it expires.
fn frenzy(dice: &Dice) -> Value {
    let renewal = json!({ "on": "attribute_changed", "name": "mana", "effect": "frenzy", "when": "chance(0.5)" });
    json!({
        "duration": dice.pick(&[0.25, 0.5]), "period": 0.25,
        "changes": [{ "attribute": "mana", "magnitude": 1 }],
        "modifiers": [{ "attribute": "power", "magnitude": 2 }],
        "grants": dice.maybe(50, || ["Glow"]),
        "triggers": dice.maybe(60, || renewal).into_iter().chain(dice.maybe(40, || trigger(dice))).collect::<Value>(),
        "stacking": { "limit": dice.between(1, 3), "expiry": dice.maybe(50, || "one"), "refresh_duration": dice.switch() },
    })
}

/// Adds the keys of a persistent effect that it does not have.
fn made_lasting(dice: &Dice, mut effect: Value) -> Value {
    let usual = [
        ("duration", dice.pick(&[json!(1), json!(0.5), json!(2.5)])),
        ("classes", json!([dice.pick(&["Class.Harm", "Class.Boon"])])),
        ("outlasts_death", json!(dice.maybe(25, || true))),
        ("suspended_by", json!(dice.maybe(25, || [dice.pick(&["Stun", "Stun", "Dead"])]))),
        (
            "stacking",
            json!(dice.maybe(30, || json!({ "limit": 2, "by": dice.pick(&["target", "source"]) }))),
        ),
        ("pulse_on_apply", json!(dice.maybe(25, || true).filter(|_| !effect["period"].is_null()))),
    ];
    for (key, value) in usual {
        if effect[key].is_null() {
            effect[key] = value;
        }
    }
    effect
}
