//! Triggers, and effects that read the values of their events.

use super::{Generator, formulas::Reach};
use crate::scenario::{Change, Effect, Name, Party, Role, Trigger, event_values};

const EVENTS: [&str; 12] = [
    "damage_applied",
    "damage_applied",
    "damage_applied",
    "entity_killed",
    "effect_executed",
    "effect_applied",
    "effect_removed",
    "entity_spawned",
    "attribute_changed",
    "attribute_changed",
    "tag_changed",
    "ability_committed",
];
const WITHOUT_SOURCE: [&str; 4] =
    ["effect_removed", "entity_spawned", "attribute_changed", "tag_changed"];

impl Generator<'_> {
    /// They apply one of `effects`, or one of their own.
    pub fn triggers(&mut self, percent: u8, effects: &[Name]) -> Vec<Trigger> {
        let percent = if self.mood.uses.triggers { percent } else { 0 };
        self.dice.some(percent, 4, || self.trigger(effects))
    }

    fn trigger(&mut self, effects: &[Name]) -> Trigger {
        let (dice, on) = (self.dice, self.dice.pick(&EVENTS));
        let values: Vec<String> = event_values(on).iter().map(|it| format!("event.{it}")).collect();
        let values: Vec<&str> = values.iter().map(String::as_str).collect();
        let reach = Reach { values: &values, ..Reach::APPLICATION };
        let has_source = !WITHOUT_SOURCE.contains(&on);
        let role = |percent| {
            dice.maybe(percent, || {
                if has_source && dice.chance(75) { Role::Other } else { Role::Owner }
            })
        };
        Trigger {
            on: on.to_owned(),
            whose: dice.maybe(60, || {
                if has_source && dice.chance(75) { Party::Source } else { Party::Target }
            }),
            name: self.subject_of(on).filter(|_| dice.chance(35)),
            damage_type: self.damage_type(if on == "damage_applied" { 25 } else { 0 }),
            when: dice.maybe(35, || self.guard(reach)),
            effect: match effects.is_empty() || dice.chance(50) {
                true => self.add_answer(reach),
                false => self.refer(dice.pick(effects)),
            },
            to: role(60),
            credit: role(35),
            chain: dice.maybe(35, || dice.chance(70)),
        }
    }

    fn subject_of(&self, event: &str) -> Option<Name> {
        Some(match event {
            "damage_applied" | "entity_killed" => self.key_of(&self.scenario.damage),
            "attribute_changed" => self.key_of(&self.scenario.attributes),
            "tag_changed" => self.busy_tag(),
            "ability_committed" => self.key_of(&self.scenario.abilities),
            "entity_spawned" => return None,
            _ => {
                let name = self.key_of(&self.scenario.effects);
                let is_instant = self.scenario.effects[&name].duration.is_none();
                (is_instant == (event == "effect_executed")).then_some(name)?
            }
        })
    }

    /// Thorns or lifesteal.
    fn add_answer(&mut self, reach: Reach) -> Name {
        let mut answer = Effect::default();
        let magnitude = self.formula(self.dice.pick(&[2.0, 7.5, 30.0]), reach);
        if self.dice.chance(50) {
            answer.damage = Some(self.hit(magnitude));
        } else {
            answer.changes.push(Change {
                attribute: self.role("health", false),
                op: None,
                magnitude,
            });
        }
        let name = Name::from(format!("answer{}", self.answers.len()));
        self.answers.insert(name.clone(), answer);
        name
    }
}
