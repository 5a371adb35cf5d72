//! Listeners that call back into the world.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Generator, Theme};
use crate::{
    scenario::{Action, Name, Reaction, Step},
    trace::{EVENTS, PHASES},
};

/// Events that are published while work that a listener can upset is still to come.
const BUSY_EVENTS: [&str; 7] = [
    "attribute_changed",
    "tag_changed",
    "damage_applied",
    "effect_pulsed",
    "projectile_finished",
    "ability_pulsed",
    "request_completed",
];

impl Generator<'_> {
    pub fn add_reactions(&mut self) {
        let dice = self.dice;
        if matches!(self.mood.theme, Theme::Bursts | Theme::Crowds) && dice.chance(50) {
            let reaction = self.saboteur();
            self.scenario.reactions.push(reaction);
        }
        let events = match dice.below(10) {
            0..3 => return,
            3..5 => {
                let reaction = Reaction {
                    filter: BTreeMap::new(),
                    times: Some(20),
                    ..self.reaction("entity_killed")
                };
                return self.scenario.reactions.push(reaction);
            }
            // The first two events are the script's own, and cannot be heard.
            _ => dice.some(100, 6, || {
                if dice.chance(50) { dice.pick(&EVENTS[2..]) } else { dice.pick(&BUSY_EVENTS) }
            }),
        };
        for on in events {
            let reaction = self.reaction(on);
            self.scenario.reactions.push(reaction);
        }
        if dice.chance(12) {
            let reaction = self.runaway();
            self.scenario.reactions.push(reaction);
        }
    }

    fn reaction(&mut self, on: &str) -> Reaction {
        let dice = self.dice;
        self.memory.reacting = has_entity(on) || self.slips(30);
        Reaction {
            on: on.to_owned(),
            filter: dice.some(40, 2, || self.condition(on)).into_iter().collect(),
            times: dice.maybe(85, || dice.pick(&[2, 3, 5, 8, 12])),
            steps: dice.some(100, 3, || self.reaction_step(on)),
        }
    }

    fn reaction_step(&mut self, on: &str) -> Step {
        let action = match self.dice.below(20) {
            19 => Action::Tick { count: None, delta: None },
            18 => Action::Destroy { target: self.entity() },
            14.. if on.starts_with("effect") => self.remove(),
            14.. if on.starts_with("ability") => self.stop(self.entity()),
            _ => self.any_action(),
        };
        self.maybe_queued(action)
    }

    /// A field that `on` has, and a value that it sometimes takes.
    fn condition(&self, on: &str) -> (String, Value) {
        let dice = self.dice;
        let someone = || json!(self.key_of(&self.memory.entities));
        let (field, value) = match (dice.below(8), on) {
            (7, _) => ("tick", json!(dice.between(1, 6))),
            (6, _) => ("phase", json!(dice.pick(&PHASES[4..]))),
            (0..3, _) if has_entity(on) => ("entity", someone()),
            (_, "attribute_changed") => {
                ("attribute", json!(self.key_of(&self.scenario.attributes)))
            }
            (3, "tag_changed") => ("tag", json!(self.tag())),
            (_, "tag_changed") => ("new", json!(dice.below(2))),
            (3, "damage_applied") => ("requested", json!(12.7)),
            (4, "damage_applied") => ("killed", json!(dice.chance(50))),
            (_, "damage_applied" | "entity_killed" | "projectile_launched") => {
                ("source", someone())
            }
            (3..5, "effect_pulsed" | "ability_pulsed") => ("number", json!(dice.below(4))),
            (_, "effect_removed") => ("reason", json!(dice.pick(&["expired", "cancelled"]))),
            (_, "chain_cut") => ("dropped", json!(dice.between(1, 2))),
            (_, "projectile_finished") => ("result", json!("hit")),
            (3.., "request_completed") => {
                ("queue", json!(dice.pick(&["damage", "persistent_effect", "ability", "death"])))
            }
            _ if on.starts_with("effect") => ("effect", json!(self.key_of(&self.scenario.effects))),
            _ if on.starts_with("ability") => {
                ("ability", json!(self.key_of(&self.scenario.abilities)))
            }
            _ if has_entity(on) => ("entity", someone()),
            _ => ("result", json!("ok")),
        };
        (field.to_owned(), value)
    }

    /// Changes what hits read in the middle of a burst, once they have been planned.
    fn saboteur(&mut self) -> Reaction {
        let dice = self.dice;
        let damage = &self.scenario.damage[&self.key_of(&self.scenario.damage)];
        let read = damage.power.iter().chain(&damage.mitigation_attribute);
        let read: Vec<Name> = read.cloned().chain(["crit".into()]).collect();
        let checked: Vec<Name> = damage.blocks.iter().chain(&damage.requires).cloned().collect();
        self.memory.reacting = false;
        let action = |target| match dice.below(10) {
            0 => Action::Destroy { target },
            1..7 if !checked.is_empty() => {
                Action::Tag { target, tag: dice.pick(&checked), count: Some(dice.pick(&[1, -1])) }
            }
            _ => Action::Change { target, attribute: dice.pick(&read), op: None, value: 7.0 },
        };
        Reaction {
            on: dice.pick(&["entity_killed", "damage_applied", "request_completed"]).to_owned(),
            filter: [("phase".to_owned(), json!("damage"))].into(),
            times: Some(dice.pick(&[3, 12, 30])),
            steps: dice.some(100, 3, || action(self.entity()).into()),
        }
    }

    /// Sets itself off until it meets the nesting limit, with another step at each depth.
    fn runaway(&mut self) -> Reaction {
        let again = Action::Change {
            target: "$entity".into(),
            attribute: Name::from("team"),
            op: None,
            value: 1.0,
        };
        let other = self.any_action();
        Reaction {
            on: "attribute_changed".to_owned(),
            filter: BTreeMap::new(),
            times: Some(self.dice.between(30, 40) as u32),
            steps: vec![again.into(), self.maybe_queued(other)],
        }
    }
}

fn has_entity(event: &str) -> bool {
    !event.ends_with("request_completed") && event != "chain_cut"
}
