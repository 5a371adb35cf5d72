//! The rules of the simulation, written to be read and not to be fast.
//!
//! A transaction works on a clone of the whole world, which replaces the original only if every
//! step succeeds. Nothing is indexed or cached, and due work is found by looking at everything.
//!
//! Each system is one module. Its methods on `Transaction` change state and never publish; its
//! methods on `Simulation` commit transactions and publish, which runs reactions.

mod abilities;
mod ability_changes;
mod actors;
mod areas;
mod attributes;
mod body;
mod calls;
mod chains;
mod coordinator;
mod damage;
mod death;
mod effects;
mod endings;
mod entities;
mod event;
mod fault;
mod follow_ups;
mod formula;
mod handing_on;
mod inspection;
mod instances;
mod launches;
mod lifecycles;
mod magnitudes;
mod modifiers;
mod moves;
mod numbers;
mod places;
mod projectiles;
mod pulses;
mod queues;
mod reactions;
mod request;
mod reviews;
mod rules;
mod samples;
mod script;
mod settling;
mod shots;
mod snapshots;
mod stages;
mod summons;
mod tags;
mod transaction;
mod triggers;
mod wards;
mod world;
mod zones;

use serde_json::Value;

use crate::scenario::{Name, Scenario, Table};
use rules::Rules;

/// Runs a scenario and returns its trace, one value for each line.
///
/// # Panics
/// The scenario must be valid. The model does not check it, and panics on an undeclared name.
pub fn run(scenario: &Scenario) -> Vec<Value> {
    run_within(scenario, usize::MAX).expect("no run has that many follow-ups")
}

/// Each of an entity's pulses can have all of its instances reviewed, so those need a budget too.
const REVIEWS_PER_FOLLOW_UP: usize = 4;

/// As [`run`], but gives up once more than `follow_ups` have been asked for, or a few times as many reviews.
pub fn run_within(scenario: &Scenario, follow_ups: usize) -> Option<Vec<Value>> {
    let rules = Rules::new(scenario);
    rules.reviews_left.set(Some(follow_ups.saturating_mul(REVIEWS_PER_FOLLOW_UP)));
    let mut simulation = Simulation::new(&rules, follow_ups);
    for step in &scenario.steps {
        simulation.run_step(step, None);
        simulation.follow_ups_left.and(rules.reviews_left.get())?;
    }
    Some(simulation.trace)
}

/// The world, and everything around it that no transaction can roll back.
struct Simulation<'a> {
    rules: &'a Rules<'a>,
    world: world::World,
    queues: queues::Queues<'a>,
    rolls: magnitudes::Rolls,
    line: follow_ups::Line,
    /// `None` once the run has been given up.
    follow_ups_left: Option<usize>,
    tick: u64,
    ticks_at_rate: u64,
    phase: Option<&'static str>,
    listener_depth: usize,
    reaction_uses_left: Vec<u32>,
    names: Table<world::Handle>,
    snapshots: Table<snapshots::Snapshot>,
    trace: Vec<Value>,
}

impl<'a> Simulation<'a> {
    fn new(rules: &'a Rules<'a>, follow_ups: usize) -> Self {
        Self {
            rules,
            world: world::World::default(),
            queues: queues::Queues::new(),
            rolls: magnitudes::Rolls::new(),
            line: follow_ups::Line::default(),
            follow_ups_left: Some(follow_ups),
            tick: 0,
            ticks_at_rate: 0,
            phase: None,
            listener_depth: 0,
            reaction_uses_left: rules
                .reactions
                .iter()
                .map(|reaction| reaction.times.unwrap_or(1))
                .collect(),
            names: Table::new(),
            snapshots: Table::new(),
            trace: Vec::new(),
        }
    }

    fn catch_up(&self) -> u64 {
        self.rules.limits.catch_up.unwrap_or(8)
    }
}

/// A name as its definition spells it.
fn declared<T>(table: &Table<T>, name: &Name) -> Name {
    table.get_key_value(name).expect("a declared name").0.clone()
}
