//! The pools, damage, projectiles, abilities and templates of a skirmish.

use serde_json::{Value, json};

use super::effects::{self, AREAS, BLOWS, CURES, LASTING, any_effect, filtered, hit, trigger};
use crate::generate::dice::Dice;

pub const DAMAGE: [&str; 6] = ["blade", "blade", "fire", "fire", "burn", "siege"];
pub const PROJECTILES: [&str; 3] = ["shell", "lance", "dart"];
pub const ABILITIES: [&str; 3] = ["strike", "rite", "beam"];
pub const TEMPLATES: [&str; 8] =
    ["soldier", "soldier", "hero", "hero", "bomber", "bomber", "tower", "wisp"];

pub fn all(dice: &Dice) -> Value {
    let teams = json!([{ "id": "teams", "reason": "same side", "deny_if_same": "team" }]);
    // A second pool of hit points under a name of each kind, which may be a shield too.
    let hull = dice.pick(&["structure", "structure", "Ship.Hit_Points", "rage", "shield"]);
    let mut all = json!({
        "tags": ["Dead", "Dead.Ash", "Broken", "Stun", "Glow", "Class.Harm", "Class.Boon"],
        "limits": {
            "follow_ups": dice.pick(&[12, 30, 3, 1]),
            "catch_up": dice.maybe(40, || dice.between(1, 3)),
            "death": dice.maybe(8, || json!({ "pending": 1 })),
        },
        "policies": dice.maybe(35, || teams),
        "attributes": {
            "health": {
                "min": dice.pick(&[Some(0), Some(0), None, Some(-20)]),
                "max": (!dice.chance(25)).then_some("max_health"),
            },
            "max_health": { "modifiable": true },
            "power": { "modifiable": true },
            "mana": { "min": 0 }, "shield": { "min": 0 }, hull: { "min": 0 }, "team": {},
        },
        "damage": {
            "blade": damage(dice, "health", 70),
            "fire": damage(dice, "health", 70),
            "burn": damage(dice, "mana", 15),
            "siege": damage(dice, hull, 40),
        },
        "effects": effects::all(dice),
        "templates": templates(dice, hull),
    });
    for name in PROJECTILES {
        all["projectiles"][name] = projectile(dice, name);
    }
    for name in ABILITIES {
        all["abilities"][name] = ability(dice, name);
    }
    all
}

fn death_policy(dice: &Dice) -> &'static str {
    dice.pick(&["corpse", "corpse", "destroy", "keep", "deactivate"])
}

/// `deadly` is the chance of a death tag, and of a policy.
fn damage(dice: &Dice, health: &str, deadly: u8) -> Value {
    let mut damage = json!({
        "health": health,
        "life": dice.maybe(if health == "health" { 12 } else { 25 }, || !dice.chance(25)),
        "power": dice.maybe(50, || "power"),
        "crit_chance": dice.maybe(50, || 0.4),
        "allow_self": !dice.chance(20),
        "carry": dice.maybe(25, || ["team"]),
        "reject_dead": dice.maybe(15, || false),
        "kills_on_any_write": dice.maybe(15, || false),
        "death_tag": dice.maybe(deadly, || dice.pick(&["Dead", "Dead", "Dead.Ash", "Broken"])),
        "on_death": dice.maybe(deadly, || death_policy(dice)),
    });
    let pool = dice.pick(&["shield", "shield", "mana"]);
    match dice.below(5) {
        3 if pool != health => damage["shield"] = pool.into(),
        4 if pool != health => {
            let by = dice.pick(&["1 + source.has(Glow)", "source.power / 4", "0.5 + random()"]);
            damage["stages"] =
                json!([{ "op": "absorb", "pool": pool }, { "op": "scale", "by": by }]);
        }
        _ => {}
    }
    damage
}

/// It takes a few ticks to cross the row.
fn projectile(dice: &Dice, name: &str) -> Value {
    let mut projectile = json!({
        "speed": dice.pick(&[json!(12), json!(40), json!("6 + source.power")]),
        "lifetime": dice.pick(&[2.0, 0.5]),
        "radius": 0.6,
        "damage": (!dice.chance(20)).then(|| hit(dice)),
        "effects": dice.some(80, 2, || match dice.chance(35) {
            true => any_effect(dice, &[&BLOWS, &CURES, &LASTING]),
            false => dice.pick(&["blast", "blast", "nova", "aura"]),
        }),
    });
    if name == "lance" || (name == "dart" && dice.chance(50)) {
        projectile["motion"] = "straight".into();
        projectile["pierce"] = dice.below(4).into();
        projectile = filtered(dice, projectile);
    }
    projectile
}

fn ability(dice: &Dice, name: &str) -> Value {
    let effect = || any_effect(dice, &[&BLOWS, &BLOWS, &CURES, &LASTING, &AREAS]);
    let cost = json!({ "attribute": dice.pick(&["health", "health", "mana"]), "amount": dice.pick(&[30, 30, 15]) });
    json!({
        "costs": (name == "rite").then_some([cost]),
        "cast_time": dice.maybe(35, || 0.5),
        "interrupted_by": dice.maybe(15, || ["Dead"]),
        "self_effects": dice.some(35, 2, effect),
        "target_effects": dice.some(if name == "rite" { 30 } else { 90 }, 3, effect),
        "optional_effects": dice.some(35, 2, effect),
        "channel": (name == "beam").then(|| json!({
            "duration": 1, "period": 0.25, "target_effects": dice.some(100, 2, effect),
        })),
    })
}

fn templates(dice: &Dice, hull: &str) -> Value {
    let template = |mut attributes: Value| {
        (attributes["team"], attributes["power"]) = (0.into(), 0.into());
        json!({
            "attributes": attributes, "position": true, "abilities": ABILITIES,
            "on_death": dice.maybe(25, || death_policy(dice)),
            "triggers": dice.some(30, 2, || trigger(dice)),
        })
    };
    let flesh = |max_health| json!({ "health": 30, "max_health": max_health, "mana": 15, "shield": dice.pick(&[0, 5]) });
    let mut tower = if dice.chance(60) { flesh(30) } else { json!({ "shield": 5, "mana": 15 }) };
    tower[hull] = 20.into();
    // Its maximum comes from its own effects.
    let mut hero = template(flesh(dice.pick(&[0, 0, 10])));
    hero["effects"] = json!(
        [
            vec!["vigor"; dice.between(1, 2)],
            dice.some(40, 2, || any_effect(dice, &[&CURES, &LASTING]))
        ]
        .concat()
    );
    let on_death = json!({
        "on": "entity_killed",
        "effect": dice.pick(&["blast", "blast", "nova", "aura", "raise"]),
        "chain": dice.maybe(20, || true),
    });
    json!({
        "soldier": template(flesh(30)),
        "hero": hero,
        "bomber": { "extends": "soldier", "triggers": [on_death], "effects": dice.some(30, 1, || "bomb") },
        "tower": template(tower),
        "wisp": template(json!({ "mana": 15, "shield": 5 })),
    })
}
