//! Skirmishes: a few frail entities, close together, with all that a death can upset.
//!
//! In a mixed scenario few die, and seldom while an aura, a shell or a trigger depends on them. Here
//! most do. They die by every kind of write, are revived, and are destroyed under what they set going.

mod definitions;
mod effects;

use serde_json::{Value, json};

use super::{dice::Dice, draft::Draft};
use crate::scenario::Scenario;
use definitions::{ABILITIES, DAMAGE, PROJECTILES, TEMPLATES};
use effects::{AREAS, BLOWS, CURES, LASTING};

/// The usual period of pulses.
const BEAT_NANOSECONDS: u64 = 250_000_000;

pub fn scenario<'a>(dice: &'a Dice<'a>) -> Scenario {
    let draft = Draft::new(definitions::all(dice));
    let mut skirmish = Skirmish { dice, draft, size: dice.between(3, 9) };
    (0..skirmish.size).for_each(|number| skirmish.recruit(&format!("unit{number}")));
    for reaction in dice.some(60, 4, || skirmish.reaction()) {
        skirmish.draft.append("reactions", reaction);
    }
    (0..dice.between(8, 24)).for_each(|_| skirmish.episode());
    skirmish.tick();
    (0..skirmish.size).for_each(|number| skirmish.draft.inspect(&format!("unit{number}")));
    skirmish.draft.finish()
}

struct Skirmish<'a> {
    dice: &'a Dice<'a>,
    draft: Draft,
    size: usize,
}

impl Skirmish<'_> {
    fn anyone(&self) -> String {
        format!("unit{}", self.dice.below(self.size))
    }

    /// Usually two different entities.
    fn pair(&self) -> [String; 2] {
        let first = self.dice.below(self.size);
        let second =
            first + self.dice.between(1, self.size - 1) * usize::from(!self.dice.chance(5));
        [first, second % self.size].map(|number| format!("unit{number}"))
    }

    /// They stand in a row, so that a shot meets several.
    fn spawn(&self, name: &str) -> Value {
        let dice = self.dice;
        json!({
            "do": "spawn", "name": name, "template": dice.pick(&TEMPLATES),
            "position": [dice.below(9), dice.pick(&[0.0, 0.0, 0.5]), 0],
            "attributes": { "team": dice.below(3), "power": dice.below(6) },
        })
    }

    fn recruit(&mut self, name: &str) {
        self.draft.direct(self.spawn(name));
        self.draft.inspect(name);
    }

    fn either(&mut self, step: Value) {
        let has_queue = !["spawn", "destroy", "launch", "move"].iter().any(|it| step["do"] == *it);
        self.draft.send(step, has_queue && self.dice.chance(30));
    }

    fn tick(&mut self) {
        for _ in 0..self.dice.between(1, 2) {
            self.draft.tick(BEAT_NANOSECONDS * self.dice.pick(&[1, 1, 1, 2, 5]));
        }
    }

    fn roll(&self) -> Option<f64> {
        self.dice.maybe(20, || self.dice.pick(&[0.1, 0.9, 1.0]))
    }

    fn apply(&self, effects: &[&str], source: &str, target: &str) -> Value {
        json!({
            "do": "apply", "effect": self.dice.pick(effects), "target": target,
            "source": (!self.dice.chance(6)).then_some(source),
            "params": self.dice.maybe(70, || json!({ "level": self.dice.between(1, 4) })),
            "crit_roll": self.roll(),
        })
    }

    fn hit(&self, amount: f32, source: &str, target: &str) -> Value {
        json!({
            "do": "damage", "definition": self.dice.pick(&DAMAGE), "amount": amount,
            "source": self.dice.maybe(80, || source), "target": target, "crit_roll": self.roll(),
        })
    }

    fn launch(&self, source: &str, target: &str) -> Value {
        json!({
            "do": "launch", "projectile": self.dice.pick(&PROJECTILES),
            "source": source, "target": target, "crit_roll": self.roll(),
        })
    }

    fn activate(&self, source: &str, target: &str) -> Value {
        json!({ "do": "activate", "ability": self.dice.pick(&ABILITIES), "source": source, "target": target })
    }

    /// A step that kills or destroys `victim`, or only makes it dead.
    fn doom(&self, victim: &str) -> Value {
        let (dice, killer) = (self.dice, self.anyone());
        match dice.below(12) {
            0..3 => self.hit(500.0, &killer, victim),
            3..5 => self.apply(&["execute", "wither"], &killer, victim),
            5..9 => json!({ "do": "destroy", "target": victim }),
            9 => {
                json!({ "do": "change", "target": victim, "attribute": dice.pick(&["health", "health", "max_health", "mana"]), "op": "set", "value": 0 })
            }
            10 => {
                json!({ "do": "restore_attributes", "target": victim, "values": { "health": 0 } })
            }
            _ => json!({ "do": "tag", "target": victim, "tag": dice.pick(&["Dead", "Dead.Ash"]) }),
        }
    }

    fn any_step(&self, source: &str, target: &str) -> Value {
        let dice = self.dice;
        match dice.below(18) {
            0 | 1 => self.hit(dice.pick(&[6.0, 10.0, 30.0]), source, target),
            2 | 3 => self.apply(&BLOWS, source, target),
            4..6 => self.apply(&CURES, source, target),
            6..9 => self.apply(&LASTING, source, target),
            9 | 10 => self.apply(&AREAS, source, target),
            11 => self.launch(source, target),
            12 | 13 => self.activate(source, target),
            14 => {
                json!({ "do": "tag", "target": target, "tag": "Stun", "count": dice.pick(&[1, -1]) })
            }
            15 => {
                json!({ "do": "change", "target": target, "attribute": dice.pick(&["health", "team", "power"]), "value": 20 })
            }
            16 => json!({ "do": "move", "target": target, "position": [dice.below(9), 0, 0] }),
            _ => self.doom(target),
        }
    }

    fn episode(&mut self) {
        let (dice, [source, target]) = (self.dice, self.pair());
        let start = match dice.below(12) {
            0..3 => vec![self.launch(&source, &target); dice.between(1, 3)],
            3..6 => vec![self.apply(&LASTING, &source, &target); dice.between(1, 3)],
            6 => vec![self.apply(&["aura"], &source, &target)],
            7 | 8 => vec![self.activate(&source, &target)],
            _ => dice.some(100, 3, || self.any_step(&source, &target)),
        };
        start.into_iter().for_each(|step| self.either(step));
        // One of the two is lost while that is under way, and something then befalls it.
        let victim = dice.maybe(55, || dice.pick(&[&source, &target]));
        if let Some(victim) = victim {
            self.either(self.doom(victim));
            match dice.below(6) {
                0 | 1 => self.either(self.apply(&CURES, &self.anyone(), victim)),
                2 => self.either(self.apply(&LASTING, &self.anyone(), victim)),
                3 => self.either(self.activate(victim, &self.anyone())),
                _ => {}
            }
        }
        if !dice.chance(25) {
            self.tick();
        }
        for name in victim.cloned().into_iter().chain(dice.maybe(40, || self.anyone())) {
            self.draft.inspect(&name);
            if dice.chance(60) {
                self.draft.direct(json!({ "do": "destroy", "target": name }));
            }
            self.recruit(&name);
        }
    }

    /// It strikes in the middle of a line of follow-ups, a shot's passage or a phase of pulses.
    fn reaction(&self) -> Value {
        let dice = self.dice;
        let on = dice.pick(&[
            "entity_killed",
            "entity_spawned",
            "effect_executed",
            "effect_pulsed",
            "effect_pulsed",
            "effect_removed",
            "effect_stacked",
            "projectile_pierced",
            "projectile_finished",
            "damage_applied",
        ]);
        let subject = || if dice.chance(50) { "$entity".to_owned() } else { self.anyone() };
        let steps = dice.some(100, 3, || match dice.below(8) {
            0..3 => self.doom(&subject()),
            3 => self.spawn(&self.anyone()),
            4 | 5 if on.starts_with("effect") => {
                self.apply(&["frenzy", "frenzy", "cleanse"], &self.anyone(), "$entity")
            }
            _ => self.any_step(&self.anyone(), &subject()),
        });
        let filter =
            (on == "effect_pulsed" && dice.chance(60)).then(|| json!({ "effect": "frenzy" }));
        json!({ "on": on, "where": filter, "times": dice.pick(&[2, 5, 12]), "steps": steps })
    }
}
