//! The workloads on Maniple, through its public API.
//!
//! The inputs are valid by construction, so a refusal is a bug and stops the run.

mod definitions;
mod events;
mod setup;

use std::time::Duration;

use maniple::{
    AbilityId, Activate, ApplyEffect, ChangeAttribute, ChangeOp, ChangeTag, Damage, Entity, Launch,
    Queued, World,
};

use self::definitions::Catalog;
use crate::digest::{Digest, UnitState};
use crate::inputs::{Aim, Application, Hit, Inputs};
use crate::rules::Vitals;
use crate::scenario::Scenario;
use crate::simulation::Simulation;

pub struct Engine {
    pub world: World,
    catalog: Catalog,
    /// By unit number, which is also each handle's index.
    handles: Vec<Entity>,
    /// Which units have the ability with a cast time.
    casts: Vec<bool>,
    prepared: Inputs<Entity>,
    /// The ability of each prepared activation.
    abilities: Vec<AbilityId>,
    /// Room for the requests of a tick.
    volley: Vec<Launch>,
}

impl Engine {
    pub fn new(scenario: &Scenario) -> Self {
        let (world, catalog, handles) = setup::world(scenario).expect("the scenario is valid");
        let casts = scenario.units.iter().map(|unit| unit.casts).collect();
        let (prepared, abilities, volley) = Default::default();
        Self { world, catalog, handles, casts, prepared, abilities, volley }
    }

    fn submit(&mut self) {
        let Self { world, catalog, prepared, abilities, volley, .. } = self;
        let Inputs { hits, applications, activations, launches } = prepared;
        if !hits.is_empty() {
            accepted(world.queue_all(hits.iter().map(|&Hit { source, target, blow }| {
                Damage::new(catalog.damage[usize::from(blow.definition)], target, blow.amount)
                    .with_source(source)
                    .with_penetration(blow.penetration)
                    .with_crit_roll(blow.crit_roll)
                    .with_shield_bypass(blow.shield_bypass)
            })));
        }
        if !applications.is_empty() {
            accepted(world.queue_all(applications.iter().map(
                |&Application { target, definition }| {
                    ApplyEffect::new(catalog.effects[usize::from(definition)], target)
                },
            )));
        }
        if !activations.is_empty() {
            accepted(world.queue_all(activations.iter().zip(&*abilities).map(
                |(&Aim { source, target, crit_roll }, &ability)| {
                    Activate::new(source, ability).with_target(target).with_crit_roll(crit_roll)
                },
            )));
        }
        if !launches.is_empty() {
            volley.extend(launches.iter().map(|&Aim { source, target, crit_roll }| {
                Launch::new(catalog.projectile, source, target).with_crit_roll(crit_roll)
            }));
            world.apply_all(volley, |_, result| _ = result.expect("both units live"));
            volley.clear();
        }
    }
}

#[track_caller]
pub fn accepted(queued: Queued) {
    assert_eq!(queued.refusal, None);
}

impl Simulation for Engine {
    fn prepare(&mut self, inputs: &Inputs<u32>) {
        self.prepared = inputs.resolve(&self.handles);
        self.volley.reserve(inputs.launches.len());
        self.abilities = (inputs.activations.iter())
            .map(|aim| self.catalog.abilities[usize::from(self.casts[aim.source as usize])])
            .collect();
    }

    fn tick(&mut self, delta_ns: u64) {
        self.submit();
        self.world.tick(Duration::from_nanos(delta_ns)).expect("no reactor fails");
    }

    fn drain(&mut self, digest: &mut Digest) {
        assert_eq!(self.world.dropped_events(), 0);
        for event in self.world.drain_events() {
            events::digest(&event.data, &self.catalog, digest);
        }
    }

    fn revive(&mut self, unit: u32, full: Vitals) {
        let (entity, catalog) = (self.handles[unit as usize], &self.catalog);
        for (attribute, value) in [(catalog.health, full.health), (catalog.shield, full.shield)] {
            let change = ChangeAttribute::new(entity, attribute, ChangeOp::Set, value);
            self.world.apply(change).expect("a corpse keeps its attributes");
        }
        self.world.apply(ChangeTag::new(entity, catalog.dead, -1)).expect("a corpse stays");
    }

    fn state(&self, unit: u32) -> UnitState {
        let catalog = &self.catalog;
        let unit = self.world.entity(self.handles[unit as usize]).expect("no unit is destroyed");
        let value = |attribute| unit.attribute(attribute).unwrap_or(0.0);
        UnitState {
            health: value(catalog.health),
            shield: value(catalog.shield),
            armor: value(catalog.armor),
            power: value(catalog.power),
            mana: value(catalog.mana),
            dead: unit.has_tag(catalog.dead),
            cooldown_left_ns: unit.abilities().map(|state| state.cooldown.as_nanos() as u64).sum(),
        }
    }
}
