//! The pools, damage, abilities and templates that the effects act on.

use serde_json::{Value, json};

use super::book::{ABILITIES, Book, Given, Kind, Reach, TAGS, Theme, extend};

impl Book<'_> {
    pub fn definitions(&self) -> Value {
        let dice = self.dice;
        let policy = || dice.maybe(75, || dice.pick(&["corpse", "destroy", "destroy", "keep"]));
        let mut all = json!({
            "tags": [
                "Dead", "Glow", "Stun", "Busy", "Class.Harm", "Class.Boon", "School.Frost", "School.Arcane",
                "Fire", "Cold", "Deals.Fire", "Deals.Cold", "Resist.Fire", "Resist.Cold",
            ],
            "limits": {
                "follow_ups": dice.pick(&[12, 30, 3]),
                "entities": dice.pick(&[40, 40, 16]),
                "catch_up": dice.maybe(40, || dice.between(1, 3)),
                "projectiles": dice.maybe(15, || dice.between(2, 5)),
                "effects_per_entity": dice.maybe(8, || 3),
                "death": dice.maybe(10, || json!({ "pending": 1 })),
            },
            "policies": dice.some(20, 1, || json!({ "id": "teams", "reason": "same side", "deny_if_same": "team" })),
            "attributes": {
                "health": { "min": (!dice.chance(25)).then_some(0), "max": "max_health", "keeps_percentage": dice.chance(40) },
                "max_health": { "modifiable": true },
                "power": { "modifiable": true, "min": -8, "max": 8 },
                "armor": { "modifiable": true },
                "mana": { "min": 0 }, "ward": { "min": 0 }, "team": {},
            },
            "damage": {
                "blade": {
                    "health": "health", "shield": dice.maybe(50, || "ward"), "allow_self": true,
                    "mitigation": "flat", "mitigation_attribute": "armor", "crit_chance": dice.maybe(30, || 0.4),
                    "death_tag": dice.maybe(50, || "Dead"), "on_death": policy(),
                },
                "spell": {
                    "health": "health", "power": dice.maybe(30, || "power"), "allow_self": !dice.chance(25),
                    "stages": dice.some(70, 2, || self.own_stage()), "on_death": policy(),
                },
                "burn": { "health": "mana", "allow_self": true },
            },
            "effects": { "relief": { "changes": [{ "attribute": "mana", "magnitude": "event.prevented / 4" }] } },
            "templates": self.templates(),
            "abilities": Value::from_iter(ABILITIES.map(|name| (name, self.ability(name)))),
        });
        for &slot in &self.slots {
            let mut effect = self.effect(slot);
            let often = if self.has(Theme::Flights) { 55 } else { 10 };
            if matches!(slot.kind, Kind::Instant | Kind::Landing)
                && slot.place > 3
                && dice.chance(often)
            {
                let name = format!("shot{}", slot.place);
                all["projectiles"][&name] = self.projectile(slot);
                effect["projectile"] = name.into();
            }
            all["effects"][slot.name()] = effect;
        }
        all
    }

    fn own_stage(&self) -> Value {
        match self.dice.below(4) {
            0 => json!({ "op": "absorb", "pool": "ward", "by": 0.5 }),
            1 => {
                json!({ "op": "scale", "by": format!("0.5 + ({}) / 2", self.term(Reach::ANY)).replace("param.level", "1") })
            }
            _ => json!({ "op": "scale", "by": 0.5, "against": "Resist" }),
        }
    }

    fn ability(&self, name: &str) -> Value {
        let dice = self.dice;
        let aim = self.is_aimed(name).then(|| dice.pick(&["point", "point", "either"]));
        let reach = Reach { target: aim.is_none() || dice.chance(10), ..Reach::ANY };
        let steady = Reach { rolls: false, ..reach };
        let on_target = |percent| dice.some(percent, 2, || self.any(Given::Nothing, aim.is_some()));
        let cast_time =
            dice.maybe(if name == "dash" { 0 } else { 45 }, || self.number(&[0.5, 0.25], reach));
        let channel = (name == "beam").then(|| json!({ "duration": 1, "period": 0.25, "when": dice.maybe(40, || self.condition(steady)), "target_effects": on_target(90) }));
        let mut ability = json!({
            "aim": aim,
            "range": dice.maybe(45, || self.number(&[5.0, 4.0, 6.0], steady)),
            "costs": dice.some(30, 1, || json!({ "attribute": dice.pick(&["mana", "mana", "health"]), "amount": 8 })),
            "cooldown": dice.maybe(50, || self.number(&[0.5, 1.0, 2.0], reach)),
            "shared_cooldown": (name == "bolt" || dice.chance(15)).then(|| json!({ "group": "global", "duration": 0.25 })),
            "charges": (name == "dash" || dice.chance(20)).then(|| json!({ "max": dice.between(1, 3), "recharge": self.number(&[1.0, 0.5], reach) })),
            "classes": [if name == "bolt" || dice.chance(50) { "School.Frost" } else { "School.Arcane" }],
            "interruptible": dice.maybe(15, || false),
            "interrupted_by": dice.some(25, 1, || "Stun"),
            "self_effects": dice.some(25, 1, || self.any(Given::Nothing, false)),
            "target_effects": on_target(85),
            "optional_effects": on_target(20),
            "min_range": self.maybe(Theme::Abilities, 25, || self.number(&[2.0, 1.0], steady)),
            "when": self.maybe(Theme::Abilities, 25, || self.condition(steady)),
        });
        let own = match cast_time.is_some() || channel.is_some() {
            true => json!({ "holds": dice.some(60, 2, || dice.pick(&["Busy", "Glow"])) }),
            false => json!({ "while_busy": dice.chance(60) }),
        };
        extend(&mut ability, own);
        extend(&mut ability, json!({ "cast_time": cast_time, "channel": channel }));
        ability
    }

    fn templates(&self) -> Value {
        let dice = self.dice;
        let has_bodies = dice.chance(60);
        let template = |health: u8, position: bool| {
            let abilities = &ABILITIES[..4];
            let level = |name: &&str| (name.to_string(), json!({ "level": dice.between(1, 2) }));
            json!({
                "attributes": {
                    "health": health, "max_health": dice.pick(&[64, 64, 48]), "power": 0, "armor": 0,
                    "mana": 32, "ward": dice.pick(&[0, 4]), "team": 0,
                },
                "tags": dice.some(50, 2, || dice.pick(&[TAGS[0], "Deals.Fire", "Deals.Cold", "Resist.Fire", "Resist.Cold"])),
                "tag_capacity": dice.maybe(8, || 3),
                "position": position,
                "radius": dice.maybe(if has_bodies && position { 70 } else { 0 }, || dice.pick(&[0.5, 1.0, 2.0])),
                "abilities": abilities,
                "params": abilities.iter().map(level).collect::<Value>(),
                "triggers": dice.some(45, 2, || self.trigger()),
                "on_death": dice.maybe(15, || "corpse"),
            })
        };
        let gift = || dice.some(40, 1, || self.lasting());
        json!({
            "mage": template(64, true),
            "ogre": template(64, true),
            "wolf": template(16, true),
            "imp": { "extends": "wolf", "effects": gift() },
            "ghost": template(16, false),
        })
    }
}
