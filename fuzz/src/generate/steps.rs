//! Single steps, chosen so that most of them succeed.

use super::{Generator, damage::AMOUNTS, entities::start_values, values::PARAMETER};
use crate::scenario::{Action, Name, Step, Table};

/// A guess at the state that the steps so far have left. A wrong guess only makes a step fail.
#[derive(Default)]
pub struct Memory {
    /// The template of each name that was spawned.
    pub entities: Table<Name>,
    pub snapshots: Vec<Name>,
    pub instances: usize,
    pub ticks: u32,
    /// Whether steps are being written for a reaction, where `$entity` has a meaning.
    pub reacting: bool,
}

impl Generator<'_> {
    pub fn entity(&self) -> Name {
        if self.memory.reacting && self.dice.chance(55) {
            return "$entity".into();
        }
        if self.slips(1) {
            // The script spawns this name late, if at all.
            return "latecomer".into();
        }
        self.key_of(&self.memory.entities)
    }

    /// Usually not `entity`.
    fn other_than(&self, entity: &Name) -> Name {
        (0..4)
            .map(|_| self.entity())
            .find(|other| other != entity)
            .unwrap_or_else(|| entity.clone())
    }

    fn usually_other_than(&self, entity: &Name) -> Option<Name> {
        (!self.dice.chance(if self.mood.careless { 15 } else { 4 }))
            .then(|| self.other_than(entity))
    }

    pub fn maybe_queued(&self, action: Action) -> Step {
        Step { queued: action.has_queue() && self.dice.chance(45), action }
    }

    fn position(&self) -> [f64; 3] {
        [(); 3].map(|()| self.input(&[0.0, 1.0, -2.0, 3.0, 0.4, -4.0]))
    }

    fn params(&self) -> Table<f64> {
        (!self.slips(15))
            .then(|| (self.refer(PARAMETER), self.input(&[2.3, 10.0, -1.0, 0.0])))
            .into_iter()
            .collect()
    }

    pub fn spawn(&mut self, name: Name, count: Option<u32>) -> Action {
        let template = self.key_of(&self.scenario.templates);
        let mut attributes = Table::new();
        for attribute in self.scenario.templates[&template].attributes.keys() {
            if self.dice.chance(if *attribute == "team".into() { 90 } else { 10 }) {
                attributes.insert(attribute.clone(), self.input(start_values(attribute)));
            }
        }
        match count {
            Some(count) => self.memory.entities.extend(
                (0..count).map(|index| (format!("{name}[{index}]").into(), template.clone())),
            ),
            None => self.memory.entities.extend([(name.clone(), template.clone())]),
        }
        Action::Spawn {
            name,
            template,
            attributes,
            position: self.dice.maybe(85, || self.position()),
            count,
        }
    }

    /// Spawns under a name of its own, since a name in brackets comes only from `count`.
    pub fn respawn(&mut self, name: &Name) -> Action {
        match name.as_str().split_once('[') {
            Some((group, _)) => self.spawn(group.into(), Some(2)),
            None if name.as_str() == "$entity" => self.spawn("latecomer".into(), None),
            None => self.spawn(name.clone(), None),
        }
    }

    pub fn damage(&self, target: Name, amounts: &[f64]) -> Action {
        Action::Damage {
            definition: self.key_of(&self.scenario.damage),
            source: self.usually_other_than(&target),
            target,
            amount: self.input(amounts),
            damage_type: self.damage_type(70),
            penetration: self.dice.maybe(25, || self.input(&[0.1, 4.0, -2.0])),
            crit_roll: self.fraction_input(),
            shield_bypass: self.fraction_input(),
        }
    }

    pub fn apply(&mut self, effect: Name, target: Name) -> Action {
        self.memory.instances += usize::from(self.scenario.effects[&effect].duration.is_some());
        Action::Apply {
            effect,
            source: self.usually_other_than(&target),
            target: Some(target),
            point: None,
            direction: None,
            params: self.params(),
            crit_roll: self.fraction_input(),
        }
    }

    pub fn launch(&self, target: Name) -> Action {
        Action::Launch {
            projectile: self.key_of(&self.scenario.projectiles),
            source: self.other_than(&target),
            target: Some(target),
            point: None,
            direction: None,
            params: Table::new(),
            crit_roll: self.fraction_input(),
        }
    }

    /// Stacks and failures take no handle, so the real count is below the guess.
    pub fn remove(&self) -> Action {
        let likely = (self.memory.instances * 2 / 3).min(200);
        Action::Remove { handle: self.dice.between(likely / 2, likely + 1) as u64 }
    }

    /// Usually one that the entity's template grants.
    pub fn ability_of(&self, source: &Name) -> Name {
        match self
            .memory
            .entities
            .get(source)
            .map(|template| &self.scenario.templates[template].abilities)
        {
            Some(granted) if !granted.is_empty() && !self.dice.chance(8) => self.dice.pick(granted),
            _ => self.key_of(&self.scenario.abilities),
        }
    }

    pub fn activate(&self, source: Name, ability: Name) -> Action {
        // Left out, they come from the grant.
        let own_params = !(self.mood.uses.depth && self.dice.chance(25));
        Action::Activate {
            ability,
            target: self.usually_other_than(&source),
            point: None,
            direction: None,
            source,
            params: if own_params { self.params() } else { Table::new() },
            crit_roll: self.fraction_input(),
        }
    }

    pub fn stop(&self, source: Name) -> Action {
        if self.dice.chance(50) { Action::Interrupt { source } } else { Action::Cancel { source } }
    }

    pub fn capture(&mut self, target: Name) -> Action {
        let snapshot = self.refer(self.dice.pick(&["save", "other"]));
        self.memory.snapshots.push(snapshot.clone());
        Action::Capture { target, snapshot }
    }

    pub fn change(&self, target: Name) -> Action {
        let op = self.change_op();
        Action::Change {
            target,
            attribute: self.key_of(&self.scenario.attributes),
            op,
            value: self.input(Self::operands(op)),
        }
    }

    /// Any step but `tick`.
    pub fn any_action(&mut self) -> Action {
        let dice = self.dice;
        let entity = self.entity();
        match dice.below(50) {
            0..6 => self.damage(entity, &AMOUNTS),
            6 => self.damage(entity, &[60.0, 500.0]),
            7..17 => self.apply(self.key_of(&self.scenario.effects), entity),
            17..19 => self.remove(),
            19..23 => self.change(entity),
            23..27 => {
                let counts: &[i64] = if self.slips(30) {
                    &[65_535, 65_534, -70_000, 70_000]
                } else {
                    &[1, -1, 2, -1, -3, 0]
                };
                Action::Tag {
                    target: entity,
                    tag: self.tag(),
                    count: dice.maybe(70, || dice.pick(counts)),
                }
            }
            27..31 => self.launch(entity),
            31..36 => self.activate(entity.clone(), self.ability_of(&entity)),
            36 => self.stop(entity),
            37 => Action::Grant {
                source: entity,
                ability: self.key_of(&self.scenario.abilities),
                params: self.grant_params(),
            },
            38 => Action::Revoke { ability: self.ability_of(&entity), source: entity },
            39..41 if self.slips(20) => {
                Action::Restore { target: entity, snapshot: self.refer("save") }
            }
            39..41 if !self.memory.snapshots.is_empty() => {
                Action::Restore { target: entity, snapshot: dice.pick(&self.memory.snapshots) }
            }
            39..42 => self.capture(entity),
            42..44 => {
                let values = dice.some(95, 3, || {
                    let attribute = self.key_of(&self.scenario.attributes);
                    let value = self.input(start_values(&attribute));
                    (attribute, value)
                });
                Action::RestoreAttributes { target: entity, values: values.into_iter().collect() }
            }
            44 => Action::Move { target: entity, position: self.position() },
            45 => Action::Destroy { target: entity },
            46..48 => self.respawn(&entity),
            48 if self.mood.uses.any() => {
                Action::Seed { value: dice.pick(&[1, 0, 77, u64::MAX >> 1]) }
            }
            _ => Action::Inspect { target: entity, full: Some(true) },
        }
    }
}
