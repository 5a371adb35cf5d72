//! hecs with a component for each attribute, views for random access, and rayon for scans and sorts.

mod damage;
mod projectiles;
mod pulses;

use hecs::{Entity, EntityBuilder, Query, World};
use rayon::prelude::*;

use super::UnitNumbers;
use super::components::{self, Armor, Health, Morale, Power, Shield, Speed, Tags};
use crate::digest::{Digest, UnitState};
use crate::inputs::Inputs;
use crate::log::Log;
use crate::rules::Vitals;
use crate::scenario::Scenario;
use crate::simulation::Simulation;
use crate::workload::Workload;

/// Rows in one rayon job.
const BATCH: u32 = 8192;

pub fn build(scenario: &Scenario) -> Option<Box<dyn Simulation>> {
    match scenario.workload {
        Workload::Damage => Some(Host::boxed(scenario, damage::Hits::<false>::default())),
        Workload::DamageReactive => Some(Host::boxed(scenario, damage::Hits::<true>::default())),
        Workload::PulsesSparse | Workload::PulsesMixed | Workload::PulsesDense => {
            Some(Host::boxed(scenario, pulses::Scheduler::new(scenario.effect_rules())))
        }
        Workload::Projectiles => Some(Host::boxed(scenario, projectiles::Projectiles::default())),
        Workload::Idle | Workload::Abilities => None,
    }
}

/// The work of one workload, with the state that it keeps outside the world.
trait System: Send + 'static {
    fn run(
        &mut self,
        world: &mut World,
        inputs: &Inputs<Entity>,
        delta_ns: u64,
        log: &mut Log<Entity>,
    );
}

struct Host<S> {
    world: World,
    system: S,
    handles: Vec<Entity>,
    numbers: UnitNumbers,
    prepared: Inputs<Entity>,
    log: Log<Entity>,
}

impl<S: System> Host<S> {
    fn boxed(scenario: &Scenario, system: S) -> Box<dyn Simulation> {
        let mut world = World::new();
        let mut builder = EntityBuilder::new();
        let mut handles = Vec::new();
        for unit in &scenario.units {
            if unit.has_speed {
                builder.add(Speed(1.0));
            }
            if unit.has_morale {
                builder.add(Morale(1.0));
            }
            handles.push(world.spawn(builder.add_bundle(components::unit_bundle(unit)).build()));
        }
        handles.extend((0..scenario.ghosts).map(|_| world.spawn(())));
        for &ghost in &handles[scenario.units.len()..] {
            world.despawn(ghost).expect("it was just spawned");
        }
        let numbers = UnitNumbers::new(handles.iter().map(|entity| entity.id()));
        Box::new(Self {
            world,
            system,
            handles,
            numbers,
            prepared: Inputs::default(),
            log: Log::default(),
        })
    }
}

impl<S: System> Simulation for Host<S> {
    fn prepare(&mut self, inputs: &Inputs<u32>) {
        self.prepared = inputs.resolve(&self.handles);
    }

    fn tick(&mut self, delta_ns: u64) {
        self.system.run(&mut self.world, &self.prepared, delta_ns, &mut self.log);
    }

    fn drain(&mut self, digest: &mut Digest) {
        self.log.drain(digest, |entity| self.numbers.get(entity.id()));
    }

    fn revive(&mut self, unit: u32, full: Vitals) {
        let components = (Health(full.health), Shield(full.shield), Tags(full.tags));
        self.world.insert(self.handles[unit as usize], components).expect("no unit is destroyed");
    }

    fn state(&self, unit: u32) -> UnitState {
        let mut query = self
            .world
            .query_one::<(&Health, &Shield, &Tags, &Armor, &Power)>(self.handles[unit as usize]);
        let (health, shield, tags, armor, power) = query.get().expect("no unit is destroyed");
        UnitState::new(components::vitals(health, shield, tags), armor.0, power.0)
    }
}

/// Visits every match of `Q` on rayon. Each batch adds what it finds to its own value in `found`.
#[inline]
fn scan<Q: Query, T: Default + Send>(
    world: &World,
    found: &mut Vec<T>,
    visit: impl Fn(&mut T, Q::Item<'_>) + Sync,
) where
    for<'a> Q::Item<'a>: Send,
{
    let mut query = world.query::<Q>();
    let batches: Vec<_> = query.iter_batched(BATCH).collect();
    found.resize_with(batches.len(), T::default);
    batches
        .into_par_iter()
        .zip(found)
        .for_each(|(batch, found)| batch.for_each(|item| visit(found, item)));
}
