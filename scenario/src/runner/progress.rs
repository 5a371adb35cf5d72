use std::collections::BTreeMap;
use std::sync::Arc;

use maniple_core::{Entity, Fault, FixedStep};
use maniple_phases::EntitySnapshot;

use crate::Scenario;
use crate::script::{NameSlot, Who};

/// All that a run remembers outside its world: the next step, what names stand for, captured
/// snapshots and the uses that reactions have left.
#[derive(Clone, Debug)]
pub struct Progress {
    pub(super) next_step: usize,
    pub(super) fixed_step: FixedStep,
    pub(super) entities: Vec<Option<Entity>>,
    pub(super) snapshots: Vec<Option<Arc<EntitySnapshot>>>,
    pub(super) uses_left: Vec<u64>,
    /// The name of the entity that is being spawned.
    pub(super) unbound: Option<NameSlot>,
    pub(super) faults: BTreeMap<&'static str, u64>,
}

impl Progress {
    pub(super) fn new(scenario: &Scenario) -> Self {
        let script = &scenario.script;
        Self {
            next_step: 0,
            fixed_step: scenario.ruleset().fixed_step(),
            entities: vec![None; script.entities.len()],
            snapshots: vec![None; script.snapshots.len()],
            uses_left: script.reactions.iter().map(|reaction| reaction.times).collect(),
            unbound: None,
            faults: BTreeMap::new(),
        }
    }

    /// How many of the script's own steps have run.
    pub fn steps_run(&self) -> usize {
        self.next_step
    }

    /// Each fault that steps have given, in reactions too, by name and with how often.
    pub fn faults(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.faults.iter().map(|(&name, &count)| (name, count))
    }

    pub(super) fn find(&self, who: Who, subject: Option<Entity>) -> Result<Entity, Fault> {
        match who {
            Who::Named(slot) => self.entities[slot],
            Who::Subject => subject,
        }
        .ok_or(Fault::NotFound)
    }

    /// Gives a new entity its name. Whoever first learns its handle does so: a reaction to the
    /// spawn, or else the step.
    pub(super) fn bind(&mut self, entity: Entity) {
        if let Some(slot) = self.unbound.take() {
            self.entities[slot] = Some(entity);
        }
    }
}
