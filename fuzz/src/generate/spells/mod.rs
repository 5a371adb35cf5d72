//! Spells: points, zones, chains, moves, summons, shields, conditions and changes to abilities.
//!
//! Each scenario has effects of its own, whose keys come from one theme, a few or all. Entities stand on a
//! grid and times are whole beats, so ranges, edges and deadlines are often met exactly. Two casters or
//! a whole crowd often do the same in one tick, and a party is often lost halfway.

mod bodies;
mod book;
mod definitions;
mod effects;

use serde_json::{Value, json};

use super::{dice::Dice, draft::Draft};
use crate::scenario::Scenario;
use book::{ABILITIES, Book, Given, TAGS, Theme, extend};

const BEAT_NANOSECONDS: u64 = 250_000_000;

pub fn scenario<'a>(dice: &'a Dice<'a>) -> Scenario {
    let book = Book::new(dice);
    let definitions = book.definitions();
    let projectiles = definitions["projectiles"].as_object().into_iter().flatten();
    let mut duel = Duel {
        projectiles: projectiles.map(|(name, _)| name.clone()).collect(),
        draft: Draft::new(definitions),
        size: if dice.chance(12) { dice.between(10, 15) } else { dice.between(3, 7) },
        dice,
        book,
    };
    (0..duel.size).for_each(|number| duel.draft.direct(duel.spawn(&format!("unit{number}"))));
    for reaction in dice.some(45, 3, || duel.reaction()) {
        duel.draft.append("reactions", reaction);
    }
    (0..dice.between(8, 20)).for_each(|_| duel.episode());
    duel.tick();
    (0..duel.size).for_each(|number| duel.draft.inspect(&format!("unit{number}")));
    duel.draft.finish()
}

struct Duel<'a> {
    dice: &'a Dice<'a>,
    book: Book<'a>,
    draft: Draft,
    size: usize,
    projectiles: Vec<String>,
}

impl Duel<'_> {
    fn anyone(&self) -> String {
        format!("unit{}", self.dice.below(self.size))
    }

    fn point(&self) -> Value {
        json!([self.dice.below(9), self.dice.pick(&[0, 0, 0, 3, 4]), 0])
    }

    fn spawn(&self, name: &str) -> Value {
        let dice = self.dice;
        json!({
            "do": "spawn", "name": name, "position": self.point(),
            "template": if dice.chance(3) { "ghost" } else { dice.pick(&["mage", "mage", "ogre", "ogre", "wolf"]) },
            "attributes": { "team": dice.below(3), "power": dice.below(5) },
        })
    }

    /// Gives a step its target: an entity or, as often as `percent` says, the ground.
    fn aimed(&self, mut step: Value, target: &str, percent: u8) -> Value {
        let dice = self.dice;
        let is_on_ground = dice.chance(percent);
        if is_on_ground || dice.chance(8) {
            match dice.chance(25) {
                true => {
                    step["direction"] =
                        json!(dice.pick(&[[3, 4, 0], [-2, 0, 0], [1, 0, 0], [0, 0, 0]]))
                }
                false => step["point"] = self.point(),
            }
        }
        let level = (!dice.chance(12)).then(|| json!({ "level": dice.below(4) }));
        extend(&mut step, json!({ "target": (!is_on_ground).then_some(target), "params": level }));
        step
    }

    fn apply(&self, effect: &str, source: &str, target: &str) -> Value {
        let suits_ground =
            self.book.slots.iter().any(|it| it.suits_ground() && it.name() == effect);
        let step = json!({ "do": "apply", "effect": effect, "source": (!self.dice.chance(3)).then_some(source) });
        self.aimed(step, target, if suits_ground { 60 } else { 2 })
    }

    fn activate(&self, source: &str, target: &str) -> Value {
        let ability = self.dice.pick(&ABILITIES);
        let step = json!({ "do": "activate", "ability": ability, "source": source });
        let mut step = self.aimed(step, target, if self.book.is_aimed(ability) { 70 } else { 2 });
        if self.dice.chance(60) {
            step["params"] = Value::Null;
        }
        step
    }

    /// Something that goes on for a while.
    fn cast(&self, source: &str, target: &str) -> Value {
        let dice = self.dice;
        match dice.below(10) {
            0..3 => self.activate(source, target),
            3 | 4 if !self.projectiles.is_empty() => {
                let step = json!({ "do": "launch", "projectile": dice.pick(&self.projectiles), "source": source });
                self.aimed(step, target, 30)
            }
            3..7 => self.apply(&self.book.lasting(), source, target),
            _ => self.apply(&self.book.any(Given::Nothing, dice.chance(30)), source, target),
        }
    }

    fn hit(&self, amount: f32, source: &str, target: &str) -> Value {
        let dice = self.dice;
        json!({
            "do": "damage", "definition": dice.pick(&["blade", "spell"]), "amount": amount,
            "source": source, "target": target, "type": dice.maybe(50, || "Fire"),
            "shield_bypass": dice.maybe(12, || 0.5),
        })
    }

    fn doom(&self, victim: &str) -> Value {
        match self.dice.below(5) {
            0 | 1 => json!({ "do": "destroy", "target": victim }),
            2 => {
                json!({ "do": "change", "target": victim, "attribute": self.dice.pick(&["health", "max_health"]), "op": "set", "value": 0 })
            }
            _ => self.hit(500.0, &self.anyone(), victim),
        }
    }

    /// Something that changes what is going on.
    fn disturb(&self, other: &str, subject: &str) -> Value {
        let (dice, ability) = (self.dice, self.dice.pick(&ABILITIES));
        match dice.below(18) {
            0 | 1 => {
                json!({ "do": "tag", "target": subject, "tag": dice.pick(&TAGS), "count": dice.pick(&[1, 1, -1]) })
            }
            2 | 3 => json!({
                "do": "change", "target": subject, "value": dice.pick(&[2, -2, -16, 16]),
                "attribute": dice.pick(&["power", "power", "mana", "max_health", "team"]),
            }),
            4 => json!({ "do": "move", "target": subject, "position": self.point() }),
            5 => {
                json!({ "do": "remove", "handle": dice.between(1, 2 + self.draft.ticks.min(40) as usize) })
            }
            6 => {
                json!({ "do": dice.pick(&["grant", "revoke"]), "source": subject, "ability": dice.pick(&[ability, "gift"]) })
            }
            7 => json!({ "do": dice.pick(&["cancel", "interrupt"]), "source": subject }),
            8 | 9 if self.book.has(Theme::Abilities) => json!({
                "do": "change_ability", "source": subject, "ability": ability, "op": self.book.ability_op(),
                dice.pick(&["cooldown", "cooldown", "shared_cooldown", "charges"]): dice.pick(&[0.5, -0.25, 0.0, 1.0, -1.0, 2.0]),
                "params": dice.maybe(30, || json!({ "level": 2 })),
            }),
            8..13 => self.hit(dice.pick(&[8.0, 4.0, 12.0, 16.0]), other, subject),
            13 => self.activate(subject, other),
            14 => self.doom(subject),
            _ => self.cast(other, subject),
        }
    }

    fn send(&mut self, step: Value, queued: bool) {
        let has_queue = !["spawn", "destroy", "launch", "move"].iter().any(|it| step["do"] == *it);
        self.draft.send(step, has_queue && queued);
    }

    fn tick(&mut self) {
        for _ in 0..self.dice.between(1, 2) {
            let length = BEAT_NANOSECONDS * self.dice.pick(&[1, 1, 1, 1, 2, 5]);
            if self.dice.chance(10) {
                self.draft.tick(length - 1);
                self.draft.tick(1);
            } else {
                self.draft.tick(length);
            }
        }
    }

    /// Calls for some summons, names them, and returns one.
    fn summon(&mut self) -> String {
        self.draft.direct(self.apply(&self.book.slots[3].name(), &self.anyone(), &self.anyone()));
        let template = self.dice.pick(&["wolf", "wolf", "imp"]);
        let owner = self.dice.maybe(20, || self.anyone());
        self.draft
            .direct(json!({ "do": "find", "name": "pack", "template": template, "owner": owner }));
        format!("pack[{}]", self.dice.pick(&[0, 0, 1]))
    }

    fn episode(&mut self) {
        let dice = self.dice;
        let is_by_summon = self.book.has(Theme::Summons) && dice.chance(25);
        let (source, target) =
            (if is_by_summon { self.summon() } else { self.anyone() }, self.anyone());
        let (step, queued) = (self.cast(&source, &target), dice.chance(40));
        self.send(step.clone(), queued);
        // The same again, from a second caster or from a crowd.
        for _ in 0..dice.pick(&[0, 1, 1, 1, 2, self.size]) {
            let mut copy = step.clone();
            copy["source"] = self.anyone().into();
            if dice.chance(35) && copy["target"].is_string() {
                copy["target"] = self.anyone().into();
            }
            self.send(copy, queued);
        }
        let parties = [&*source, &*target, &*target];
        let keeps_state = dice.chance(10);
        if keeps_state {
            self.draft.direct(json!({ "do": "capture", "target": target, "as": "then" }));
        }
        if dice.chance(50) {
            self.tick();
        }
        for _ in 0..dice.below(4) {
            self.send(self.disturb(&self.anyone(), dice.pick(&parties)), dice.chance(30));
        }
        // The first effect usually dispels.
        if self.book.has(Theme::Instances) && dice.chance(40) {
            self.send(self.apply(&self.book.slots[0].name(), &source, &target), queued);
        }
        if is_by_summon {
            self.send(self.hit(500.0, &source, &target), queued);
        }
        let victim = dice.maybe(30, || dice.pick(&parties));
        victim.into_iter().for_each(|victim| self.send(self.doom(victim), dice.chance(30)));
        if keeps_state {
            self.send(json!({ "do": "restore", "target": target, "snapshot": "then" }), queued);
        }
        self.tick();
        self.draft.inspect(dice.pick(&parties));
        // New ones take the places of the lost, and of some that may be.
        for name in victim.map(str::to_owned).into_iter().chain(dice.maybe(50, || self.anyone())) {
            if name.starts_with("unit") {
                self.draft.direct(json!({ "do": "destroy", "target": name }));
                self.draft.direct(self.spawn(&name));
            }
        }
    }

    /// It strikes in the middle of a line of follow-ups, a chain or a zone's turn.
    fn reaction(&self) -> Value {
        let dice = self.dice;
        let on = dice.pick(&[
            "effect_landed",
            "zone_opened",
            "zone_closed",
            "move_started",
            "entity_spawned",
            "entity_killed",
            "effect_executed",
            "effect_pulsed",
            "effect_removed",
            "effect_suspended",
            "projectile_finished",
            "damage_applied",
            "ability_granted",
            "tag_changed",
        ]);
        let subject = || if dice.chance(55) { "$entity".to_owned() } else { self.anyone() };
        let steps = dice.some(100, 2, || match dice.below(8) {
            0 if on != "entity_spawned" => self.doom(&subject()),
            1 => self.spawn(&self.anyone()),
            _ => self.disturb(&self.anyone(), &subject()),
        });
        json!({ "on": on, "times": dice.pick(&[2, 5, 12]), "steps": steps })
    }
}
