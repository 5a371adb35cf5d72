//! Whole effects: instant ones, instances and zones.

use serde_json::{Value, json};

use super::book::{ABILITIES, Book, CLASSES, Given, Kind, Reach, Slot, TAGS, Theme, extend};

impl Book<'_> {
    pub fn effect(&self, slot: Slot) -> Value {
        let (dice, reach) = (self.dice, slot.reach());
        let params =
            || json!({ "level": self.formula(2.0, reach), "rank": dice.maybe(30, || "d4") });
        let mut effect = json!({
            "params": dice.maybe(15, params),
            "when": dice.maybe(10, || self.condition(reach)),
        });
        if !slot.suits_ground() {
            // A dispel can only name a class that some instance has.
            let classes = match slot.place {
                1 => vec![CLASSES[0]],
                _ => dice.some(if slot.kind == Kind::Lasting { 85 } else { 20 }, 1, || {
                    dice.pick(&CLASSES)
                }),
            };
            extend(
                &mut effect,
                json!({
                    "classes": classes,
                    "shared_cooldown": self.maybe(Theme::Abilities, 15, || self.wait(reach)),
                    "cancels": dice.some(6, 1, || dice.pick(&CLASSES)),
                    dice.pick(&["blocks", "blocks", "requires"]): dice.some(8, 1, || dice.pick(&TAGS)),
                }),
            );
        }
        let is_instant = matches!(slot.kind, Kind::Instant | Kind::Landing);
        let pulses = !is_instant && dice.chance(if slot.kind == Kind::Zone { 80 } else { 45 });
        if is_instant || pulses {
            extend(&mut effect, self.other_steps(slot));
            extend(&mut effect, json!((!slot.suits_ground()).then(|| self.entity_steps(slot))));
        }
        let needs_area =
            slot.kind == Kind::Landing && (slot.place == 3 || effect["move"].is_null());
        if needs_area && effect["area"].is_null() {
            effect["area"] = self.area(slot, reach);
        }
        if is_instant {
            return effect;
        }
        let on_ground = slot.kind == Kind::Zone;
        let on_start = || self.pick(slot.place, slot.given, |it| it.suits_ground() || !on_ground);
        let often = if self.has(Theme::Instances) || on_ground { 45 } else { 8 };
        extend(
            &mut effect,
            json!({
                "duration": if dice.chance(10) { json!("infinite") } else { self.number(&[1.0, 0.5, 2.5, 0.625], reach) },
                "period": pulses.then(|| if dice.chance(15) { self.period(reach) } else { json!(dice.pick(&[0.25, 0.5])) }),
                "pulse_on_apply": dice.maybe(if pulses { 30 } else { 0 }, || true),
                "on_start": Vec::from_iter(dice.maybe(often / 2, on_start).flatten()),
                "on_end": dice.some(often, 2, || self.any(Given::Ending, on_ground)),
            }),
        );
        let own =
            if on_ground { self.zone(slot, &effect["area"]) } else { self.instance(slot, &effect) };
        extend(&mut effect, own);
        effect
    }

    /// It is never so short that an instance falls ever further behind.
    fn period(&self, reach: Reach) -> Value {
        format!("clamp({}, 0.125, 1)", self.formula(0.25, reach)).into()
    }

    pub fn wait(&self, reach: Reach) -> Value {
        json!({ "group": self.dice.pick(&["global", "mercy"]), "duration": self.number(&[0.5, 0.25, 1.0], reach) })
    }

    fn zone(&self, slot: Slot, area: &Value) -> Value {
        let is_round =
            area.is_object() && ["around", "angle", "jumps"].iter().all(|key| area[key].is_null());
        let strength =
            self.dice.maybe(if is_round { 60 } else { 0 }, || self.number(&[1.0], slot.reach()));
        json!({ "zone": true, "strength": strength })
    }

    /// The keys that only an instance on an entity has, to go with those that `effect` has.
    fn instance(&self, slot: Slot, effect: &Value) -> Value {
        let (dice, reach, pulses) = (self.dice, slot.reach(), !effect["period"].is_null());
        let suspender = dice.maybe(15, || dice.pick(&TAGS));
        let stacking =
            dice.maybe(if slot.place == 1 { 85 } else { 55 }, || self.stacking(slot, pulses));
        let each = stacking.as_ref().is_some_and(|stacking| stacking["expiry"] == "each");
        let acts_on_place = !effect["area"].is_null()
            || !effect["spawn"].is_null()
            || effect["move"]["who"] == "source";
        let live = self.maybe(Theme::Reviews, if pulses { 40 } else { 0 }, || true);
        let often = if self.has(Theme::Reviews) { 70 } else { 35 };
        let mut keys = json!({
            "modifiers": dice.some(often, 2, || self.modifier(reach)),
            "grants": Vec::from_iter(dice.maybe(30, || dice.pick(&TAGS)).filter(|&tag| Some(tag) != suspender)),
            "suspended_by": Vec::from_iter(suspender),
            "stacking": stacking,
            "immune_to": dice.some(6, 1, || dice.pick(&CLASSES)),
            "triggers": dice.some(15, 2, || self.trigger()),
            "outlasts_death": dice.maybe(15, || true),
            "strength": self.maybe(Theme::Instances, if each { 0 } else { 35 }, || self.formula(1.0, reach)),
            "partial_pulse": self.maybe(Theme::Instances, if pulses && !acts_on_place { 60 } else { 0 }, || true),
            "active_when": self.maybe(Theme::Reviews, 40, || self.condition(reach.live())),
            "lasts_while": self.maybe(Theme::Reviews, 35, || self.condition(reach.live())),
            "live": live,
            "period": live.map(|_| self.period(reach.live())),
            "abilities": dice.some(if self.has(Theme::Reviews) || self.has(Theme::Abilities) { 30 } else { 0 }, 2, || {
                dice.pick(&["gift", "gift", dice.pick(&ABILITIES)])
            }),
        });
        extend(&mut keys, json!(self.maybe(Theme::Shields, 75, || self.defences(reach))));
        keys
    }

    fn stacking(&self, slot: Slot, pulses: bool) -> Value {
        let dice = self.dice;
        let at_limit = dice.maybe(40, || dice.pick(&["remove", "remove", "reject"]));
        let overflow = dice.maybe(30, || self.pick(slot.place, slot.given, |_| true)).flatten();
        let expiry = if self.has(Theme::Instances) && dice.chance(60) { "each" } else { "one" };
        json!({
            "limit": dice.pick(&[1, 2, 3, 3, 4, 5]),
            "by": dice.maybe(25, || "source"),
            "stacks": self.maybe(Theme::Instances, 50, || self.number(&[2.0, 3.0], slot.reach())),
            "expiry": dice.maybe(55, || expiry),
            "at_limit": at_limit,
            "overflow": Vec::from_iter(overflow.filter(|_| at_limit != Some("reject"))),
            "refresh_duration": dice.maybe(25, || false),
            "reset_period": dice.maybe(if pulses { 25 } else { 0 }, || true),
            "extend": dice.maybe(10, || 2),
        })
    }

    /// Power that follows the source's can go round in a circle.
    fn modifier(&self, reach: Reach) -> Value {
        let dice = self.dice;
        let (attribute, usual) = dice.pick(&[
            ("armor", 2.0),
            ("armor", 2.0),
            ("max_health", 32.0),
            ("max_health", -24.0),
            ("power", 2.0),
        ]);
        let live = self.maybe(Theme::Reviews, 65, || match attribute {
            "armor" => self.formula(usual, reach.live()),
            _ => self.formula(usual, Reach { target: false, ..reach.live() }),
        });
        json!({
            "attribute": attribute,
            "live": live.is_some(),
            "magnitude": live.map_or_else(|| self.number(&[usual], reach), Value::from),
            "group": dice.maybe(10, || "aura"),
        })
    }

    fn defences(&self, reach: Reach) -> Value {
        let dice = self.dice;
        let shield = dice.maybe(65, || self.number(&[8.0, 16.0, 4.0, 12.0005, 0.0], reach));
        let stages = dice.some(if shield.is_some() { 45 } else { 100 }, 3, || {
            self.stage(shield.is_some(), reach)
        });
        json!({ "shield": shield, "stages": stages, "priority": dice.maybe(40, || dice.pick(&[1, -1, 2])) })
    }

    fn stage(&self, has_shield: bool, reach: Reach) -> Value {
        let dice = self.dice;
        let mut stage = match dice.below(8) {
            0 => json!({ "op": "scale", "by": self.number(&[0.5, 1.5, 0.0], reach) }),
            1 => json!({ "op": "subtract", "by": self.number(&[4.0, 8.0], reach) }),
            2 => {
                json!({ "op": dice.pick(&["ratio", "floor"]), "by": dice.pick(&["target.armor + 6", "hit.penetration", "area.hop"]) })
            }
            3 => {
                json!({ "op": "subtract", "by": "hit.damage - max(target.health - 4, 0)", "when": "hit.damage >= target.health" })
            }
            4 => json!({ "op": "scale", "by": 0.5, "when": "hit.damage > 6" }),
            5 | 6 if has_shield => json!({ "op": "absorb", "by": self.number(&[0.5, 1.0], reach) }),
            _ => {
                json!({ "op": "absorb", "pool": dice.pick(&["mana", "ward"]), "by": dice.maybe(50, || 0.5) })
            }
        };
        extend(
            &mut stage,
            json!({
                "type": dice.maybe(20, || "Fire"),
                "when": dice.maybe(15, || self.condition(reach)),
                "shared_cooldown": dice.maybe(20, || self.wait(reach)),
                "spends_stack": dice.maybe(25, || true),
                "effects": dice.some(25, 1, || [self.any(reach.given, false), "relief".into()]).concat(),
            }),
        );
        stage
    }

    pub fn trigger(&self) -> Value {
        let dice = self.dice;
        let on = dice.pick(&[
            "entity_killed",
            "entity_killed",
            "entity_killed",
            "damage_applied",
            "damage_applied",
            "ability_committed",
            "effect_applied",
            "effect_removed",
            "tag_changed",
        ]);
        let has_other = on != "effect_removed" && on != "tag_changed";
        let role = |percent, other| dice.maybe(percent, || other).filter(|_| has_other);
        json!({
            "on": on,
            "whose": role(40, "source"),
            "to": role(30, "other"),
            "credit": role(30, "other"),
            "effect": self.any(if on == "damage_applied" { Given::Hit } else { Given::Nothing }, dice.chance(40)),
            "chain": dice.maybe(15, || true),
        })
    }
}
