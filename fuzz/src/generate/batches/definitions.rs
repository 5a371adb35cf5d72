//! The definitions that runs are made of. Those that come in variants end in a digit.

use serde_json::{Value, json};

use super::formulas::{STATS, Uses};
use super::{Batches, VARIANTS};
use crate::scenario::{HOST_POLICY_ATTRIBUTE, HOST_STAGE, READING_HOST_STAGE};

pub const RESISTANCE: &str = "Resist.Fire";

impl Batches<'_> {
    pub fn add_definitions(&mut self) {
        for tag in self.tags.all.iter().map(String::as_str).chain(["Fire", "Cold", RESISTANCE]) {
            self.draft.append("tags", tag.into());
        }
        self.draft.define("effects", "census", json!({ "blocks": self.tags.all }));
        self.draft.define("limits", "catch_up", 2.into());
        self.draft.define("limits", "follow_ups", 100.into());
        if self.dice.chance(15) {
            let policy = json!({ "id": "teams", "reason": "same side", "deny_if_same": "team" });
            self.draft.append("policies", policy);
        }
        self.add_attributes();
        self.add_side_effects();
        self.add_variants("damage", "harm", Self::damage_definition);
        self.add_variants("effects", "strike", |this| this.instant_effect(Uses::REQUEST));
        self.add_variants("effects", "splash", |this| this.instant_effect(Uses::FOLLOW_UP));
        self.add_variants("effects", "curse", Self::lasting_effect);
        self.add_variants("effects", "blast", Self::area_effect);
        self.add_variants("projectiles", "arrow", Self::projectile);
        self.add_variants(
            "effects",
            "shoot",
            |this| json!({ "projectile": this.variant("arrow") }),
        );
        self.add_variants("abilities", "skill", Self::ability);
        self.add_variants("abilities", "ritual", Self::timed_ability);
        self.add_templates();
    }

    fn add_variants(&mut self, table: &str, stem: &str, make: impl Fn(&Self) -> Value) {
        for digit in 0..VARIANTS {
            let definition = make(self);
            self.draft.define(table, &format!("{stem}{digit}"), definition);
        }
    }

    pub fn variant(&self, stem: &str) -> String {
        format!("{stem}{}", self.dice.below(VARIANTS))
    }

    fn add_attributes(&mut self) {
        let health = json!({ "min": 0, "max": self.dice.maybe(40, || "max_health") });
        self.draft.define("attributes", "health", health);
        for pool in ["shield", "mana", "team", "bulk"] {
            self.draft.define("attributes", pool, json!({ "min": 0 }));
        }
        for stat in STATS.into_iter().chain(["max_health"]) {
            self.draft.define("attributes", stat, json!({ "min": 0, "modifiable": true }));
        }
        if self.has_host_code {
            self.draft.define("attributes", HOST_POLICY_ATTRIBUTE, json!({}));
        }
    }

    /// Effects that change what others read, each in one way.
    fn add_side_effects(&mut self) {
        let (dice, [one, other]) = (self.dice, &self.tags.counted);
        let stat = || dice.pick(&STATS);
        let buff = |key: &str, list: Value| json!({ "duration": dice.pick(&[0.25, 5.0]), "classes": ["Class.Buff"], "stacking": { "limit": 3 }, key: list });
        let follower =
            json!({ "attribute": "power", "magnitude": "target.shield / 16", "live": true });
        let mut fickle = buff("modifiers", json!([{ "attribute": stat(), "magnitude": 2 }]));
        fickle["suspended_by"] = json!([one]);
        let effects = [
            ("train", json!({ "changes": [{ "attribute": stat(), "magnitude": 0.125 }] })),
            ("gamble", json!({ "when": "d6 > 6" })),
            ("brand", json!({ "add_tags": [dice.pick(&[one, other])] })),
            ("wash", json!({ "remove_tags": [one, other] })),
            ("boost", buff("modifiers", json!([{ "attribute": stat(), "magnitude": 1.5 }]))),
            ("halo", buff("grants", json!([dice.pick(&[one, other, RESISTANCE])]))),
            ("bond", buff("modifiers", json!([follower]))),
            ("fickle", fickle),
            ("vaccine", buff("immune_to", json!(["Class.Dot"]))),
            (
                "raise",
                json!({ "revives": true, "changes": [{ "attribute": "health", "op": "set", "magnitude": 30 }] }),
            ),
            ("cleanse", json!({ "cancels": ["Class"] })),
            ("thorns", json!({ "damage": { "definition": "harm0", "amount": "d4" } })),
        ];
        for (name, effect) in effects {
            self.draft.define("effects", name, effect);
        }
    }

    pub fn side_effect(&self) -> &'static str {
        self.dice.pick(&[
            "train", "train", "gamble", "brand", "wash", "boost", "halo", "bond", "fickle",
            "vaccine", "cleanse", "thorns",
        ])
    }

    fn gated(&self, mut definition: Value) -> Value {
        let Self { dice, tags, .. } = self;
        definition[dice.pick(&["requires", "requires_any"])] =
            json!(dice.maybe(40, || [&tags.required]));
        definition["blocks"] = json!(dice.maybe(60, || [&tags.blocked]));
        definition
    }

    fn damage_definition(&self) -> Value {
        let dice = self.dice;
        let mut damage = self.gated(json!({
            "health": if dice.chance(15) && self.is_disturbed { dice.pick(&["mana", "bulk"]) } else { "health" },
            "life": self.declares_lives.then_some(true),
            "power": dice.maybe(50, || "power"),
            "power_scale": 0.1,
            "crit_chance": dice.pick(&[json!("crit"), json!(0.25), Value::Null]),
            "allow_self": !dice.chance(10),
            "carry": dice.maybe(50, || ["team"]),
            "death_tag": dice.maybe(70, || "State.Dead"),
            "on_death": dice.pick(&["destroy", "keep", "deactivate", "corpse"]),
            "reject_dead": dice.maybe(25, || false),
            "kills_on_any_write": dice.maybe(15, || false),
        }));
        if dice.chance(65) {
            damage["stages"] = dice.some(100, 4, || self.stage()).into();
        } else {
            damage["shield"] = json!(dice.maybe(50, || "shield"));
            damage["mitigation"] = "armor_ratio".into();
            damage["mitigation_attribute"] = "armor".into();
        }
        damage
    }

    fn stage(&self) -> Value {
        let (dice, by) = (self.dice, |usual| self.amount(usual, Uses::STAGE));
        let mut stage = match dice.below(8) {
            0 | 1 if self.has_host_code => {
                json!({ "op": "host", "by": by(1.0), "name": dice.pick(&[READING_HOST_STAGE, HOST_STAGE]) })
            }
            0 | 2 => json!({ "op": "scale", "by": by(0.75) }),
            1 | 3 => json!({ "op": "subtract", "by": by(0.25) }),
            4 => json!({ "op": "ratio", "by": by(20.0) }),
            5 => json!({ "op": "absorb", "by": by(0.25), "pool": "shield" }),
            6 => json!({ "op": "scale", "by": 0.5, "against": "Resist" }),
            _ => json!({ "op": "floor", "by": by(1.0) }),
        };
        stage["type"] = json!(dice.maybe(10, || "Fire"));
        stage["when"] = json!(dice.maybe(25, || self.condition(Uses::STAGE)));
        stage
    }

    pub fn damage_type(&self) -> Option<&'static str> {
        self.dice.pick(&[None, Some("Fire"), Some("Fire"), Some("Cold")])
    }

    fn hit(&self, uses: Uses) -> Value {
        json!({
            "definition": self.variant("harm"),
            "amount": self.amount(2.0, uses),
            "type": self.damage_type(),
            "crit_roll": self.dice.maybe(40, || "random()"),
            "penetration": self.dice.maybe(15, || self.amount(1.0, uses)),
        })
    }

    /// A hit, and at times a write that the hit or the next request reads.
    fn body(&self, uses: Uses) -> Value {
        let dice = self.dice;
        let change = |attribute, usual| json!({ "attribute": attribute, "magnitude": self.amount(usual, uses) });
        json!({
            "when": dice.maybe(45, || self.condition(uses)),
            "changes": dice.some(35, 2, || match dice.chance(35) {
                true => change(dice.pick(&STATS), 0.015625),
                false => change(dice.pick(&["health", "mana", "shield"]), -0.5),
            }),
            dice.pick(&["add_tags", "remove_tags"]): dice.maybe(15, || [dice.pick(&self.tags.counted)]),
            "damage": (!dice.chance(20)).then(|| self.hit(uses)),
            "classes": dice.maybe(50, || ["Class.Dot"]),
        })
    }

    fn instant_effect(&self, uses: Uses) -> Value {
        self.gated(self.body(uses))
    }

    fn lasting_effect(&self) -> Value {
        let (dice, uses) = (self.dice, Uses::REQUEST);
        let time =
            |usual: f64| if dice.chance(25) { self.amount(usual, uses) } else { usual.into() };
        let mut effect = match dice.chance(15) {
            true => {
                json!({ "changes": [{ "attribute": "health", "magnitude": dice.pick(&[-2.0, 1.5]) }] })
            }
            false => self.instant_effect(uses),
        };
        effect["duration"] = time(dice.pick(&[0.5, 0.75]));
        effect["period"] = time(0.25);
        effect["pulse_on_apply"] = json!(dice.maybe(20, || true));
        effect["pulse_blocks"] = json!(dice.maybe(40, || [&self.tags.blocked]));
        effect["suspended_by"] = json!(dice.maybe(20, || [&self.tags.counted[0]]));
        effect["modifiers"] = json!(dice.some(30, 1, || {
            json!({ "attribute": dice.pick(&STATS), "magnitude": self.amount(0.0625, uses) })
        }));
        effect["stacking"] = json!(dice.maybe(60, || json!({
            "by": dice.pick(&["target", "source"]),
            "limit": dice.pick(&[3, 1, 20]),
            "at_limit": dice.pick(&["refresh", "refresh", "remove"]),
            "expiry": dice.maybe(30, || "one"),
            "overflow": dice.maybe(20, || [self.variant("splash")]),
        })));
        effect["triggers"] = self.triggers(15);
        effect
    }

    /// An explosion, or an aura of one pulse.
    fn area_effect(&self) -> Value {
        let dice = self.dice;
        let is_aura = dice.chance(25);
        let victim_effect = || match dice.below(6) {
            0..3 if !is_aura => self.variant("strike"),
            3 if !is_aura => self.variant("curse"),
            5 => self.side_effect().to_owned(),
            _ => self.variant("splash"),
        };
        let area = self.gated(json!({
            "effects": dice.some(100, 2, victim_effect),
            "radius": self.amount(dice.pick(&[20.0, 8.0]), Uses::REQUEST),
            "nearest": dice.maybe(15, || self.amount(30.0, Uses::REQUEST)),
            "team": dice.maybe(30, || "team"),
            "include_source": dice.switch(),
            "include_dead": dice.maybe(20, || true),
        }));
        json!({ "area": area, "duration": is_aura.then_some(0.25), "period": is_aura.then_some(0.25) })
    }

    /// It crosses the whole field in one tick.
    fn projectile(&self) -> Value {
        let (dice, uses) = (self.dice, Uses::FOLLOW_UP);
        let is_shot = dice.chance(30);
        json!({
            "speed": self.amount(400.0, uses),
            "lifetime": 0.5,
            "radius": 0.4,
            "motion": is_shot.then_some("straight"),
            "pierce": is_shot.then(|| dice.below(3)),
            "damage": self.hit(uses),
            "effects": dice.some(40, 1, || match dice.chance(40) {
                true => self.side_effect().to_owned(),
                false => self.variant("splash"),
            }),
        })
    }

    /// One source can use it many times in a tick.
    fn ability(&self) -> Value {
        let Self { dice, tags, .. } = self;
        let on_target =
            || self.variant(dice.pick(&["strike", "strike", "strike", "curse", "shoot"]));
        self.gated(json!({
            "target_blocks": dice.maybe(30, || [&tags.blocked]),
            "range": dice.maybe(50, || self.amount(30.0, Uses::REQUIREMENT)),
            "costs": dice.some(60, 1, || {
                json!({ "attribute": "mana", "amount": self.amount(1.0, Uses::REQUIREMENT) })
            }),
            "charges": dice.maybe(15, || {
                json!({ "max": dice.pick(&[20, 200]), "recharge": self.amount(0.25, Uses::REQUEST) })
            }),
            "self_effects": dice.some(20, 1, || self.side_effect()),
            "target_effects": dice.some(100, 2, on_target),
            "optional_effects": dice.some(20, 1, || self.variant("strike")),
        }))
    }

    /// Each source can use it about once in a tick.
    fn timed_ability(&self) -> Value {
        let dice = self.dice;
        let time = || if dice.chance(50) { self.amount(0.25, Uses::REQUEST) } else { 0.25.into() };
        let mut ability = self.ability();
        ability["cooldown"] = json!(dice.maybe(70, time));
        ability["shared_cooldown"] =
            json!(dice.maybe(30, || json!({ "group": "global", "duration": time() })));
        ability["cast_time"] = json!(dice.maybe(45, time));
        ability["interrupted_by"] = json!(dice.maybe(30, || [&self.tags.blocked]));
        ability["channel"] = json!(dice.maybe(25, || {
            json!({ "duration": time(), "period": 0.25, "target_effects": [self.variant("strike")] })
        }));
        ability
    }

    fn triggers(&self, percent: u8) -> Value {
        let dice = self.dice;
        json!(dice.some(percent, 2, || json!({
            "on": dice.pick(&["damage_applied", "damage_applied", "effect_executed", "effect_applied", "ability_committed"]),
            "whose": dice.pick(&["target", "source"]),
            "when": dice.maybe(70, || dice.pick(&["chance(0.15)", "target.power > source.power + 2"])),
            "effect": self.side_effect(),
            "to": dice.pick(&["owner", "other"]),
        })))
    }

    /// The two templates have different columns, and so different tables.
    fn add_templates(&mut self) {
        let (dice, tags) = (self.dice, &self.tags);
        let abilities: Vec<String> = (0..VARIANTS)
            .flat_map(|digit| [format!("skill{digit}"), format!("ritual{digit}")])
            .collect();
        let params = abilities.iter().map(|name| (name, json!({ "level": dice.between(1, 9) })));
        let soldier = json!({
            "attributes": {
                "health": 4000, "max_health": dice.pick(&[4000.0, 2e9]), "shield": 40, "mana": 2000, "team": 0,
                "power": 3, "armor": 2, "crit": 0.3,
                HOST_POLICY_ATTRIBUTE: self.has_host_code.then_some(1),
            },
            "tags": tags.decoys.iter().chain([&tags.required]).collect::<Vec<_>>(),
            "params": params.collect::<Value>(),
            "abilities": abilities,
            "position": true,
            "triggers": self.triggers(20),
        });
        let veteran = json!({
            "extends": "soldier",
            "attributes": { "bulk": 1, "armor": 5 },
            "tags": [RESISTANCE, tags.counted[1]],
            "effects": dice.some(50, 2, || dice.pick(&["boost", "halo", "bond", "fickle"])),
            "triggers": self.triggers(35),
            "on_death": dice.maybe(30, || "corpse"),
        });
        self.draft.define("templates", "soldier", soldier);
        self.draft.define("templates", "veteran", veteran);
    }
}
