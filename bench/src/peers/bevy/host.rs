//! The world and schedule around the systems of both bevy peers.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_ecs::system::ScheduleSystem;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use super::{projectiles, pulses};
use crate::digest::{Digest, UnitState};
use crate::inputs::{Aim, Application, Hit, Inputs};
use crate::log::Log;
use crate::peers::components::{Morale, Speed};
use crate::peers::{UnitNumbers, is_parallel};
use crate::rules::Vitals;
use crate::scenario::{Scenario, Unit};
use crate::simulation::Simulation;

#[derive(Message)]
pub struct Request<T: Send + Sync + 'static>(pub T);

/// Each kind of request has one reader, which drains it, so no second buffer is kept.
pub type Requests<'w, T> = ResMut<'w, Messages<Request<T>>>;

#[derive(Resource, Default)]
pub struct Clock {
    /// The time at the end of the tick that is running.
    pub now_ns: u64,
    pub delta_ns: u64,
}

#[derive(Resource, Default)]
pub struct Events(pub Log<Entity>);

/// The components in which a unit is stored.
pub trait Layout: Send + 'static {
    fn insert(entity: &mut EntityWorldMut, unit: &Unit, scenario: &Scenario);
    fn revive(entity: &mut EntityWorldMut, full: Vitals);
    fn state(entity: EntityRef, now_ns: u64) -> UnitState;
}

pub struct Host<L> {
    world: World,
    schedule: Schedule,
    handles: Vec<Entity>,
    numbers: UnitNumbers,
    prepared: Inputs<Entity>,
    layout: PhantomData<L>,
}

impl<L: Layout> Host<L> {
    pub fn boxed<M>(
        scenario: &Scenario,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> Box<dyn Simulation> {
        if is_parallel() {
            // This pool is global, so a process can run bevy on one thread and on one other thread count.
            ComputeTaskPool::get_or_init(|| {
                TaskPoolBuilder::new().num_threads(rayon::current_num_threads()).build()
            });
        }
        let mut world = World::new();
        world.init_resource::<Clock>();
        world.init_resource::<Events>();
        world.init_resource::<Messages<Request<Hit<Entity>>>>();
        world.init_resource::<Messages<Request<Application<Entity>>>>();
        world.init_resource::<Messages<Request<Aim<Entity>>>>();
        world.init_resource::<projectiles::Landings>();
        world.insert_resource(pulses::Scheduler::new(scenario.effect_rules()));

        let mut handles = Vec::new();
        for unit in &scenario.units {
            let mut entity = world.spawn_empty();
            if unit.has_speed {
                entity.insert(Speed(1.0));
            }
            if unit.has_morale {
                entity.insert(Morale(1.0));
            }
            L::insert(&mut entity, unit, scenario);
            handles.push(entity.id());
        }
        handles.extend((0..scenario.ghosts).map(|_| world.spawn_empty().id()));
        for &ghost in &handles[scenario.units.len()..] {
            world.despawn(ghost);
        }

        // Each system needs the one before it, so the multi-threaded executor could only add cost.
        let mut schedule = Schedule::default();
        schedule.set_executor(SingleThreadedExecutor::new()).add_systems(systems);
        let numbers = UnitNumbers::new(handles.iter().map(|entity| entity.index_u32()));
        Box::new(Self {
            world,
            schedule,
            handles,
            numbers,
            prepared: Inputs::default(),
            layout: PhantomData,
        })
    }
}

fn send<T: Copy + Send + Sync + 'static>(world: &mut World, requests: &[T]) {
    if !requests.is_empty() {
        world.write_message_batch(requests.iter().copied().map(Request));
    }
}

impl<L: Layout> Simulation for Host<L> {
    fn prepare(&mut self, inputs: &Inputs<u32>) {
        self.prepared = inputs.resolve(&self.handles);
    }

    fn tick(&mut self, delta_ns: u64) {
        send(&mut self.world, &self.prepared.hits);
        send(&mut self.world, &self.prepared.applications);
        // No workload has both, so they can share a message type.
        send(&mut self.world, &self.prepared.activations);
        send(&mut self.world, &self.prepared.launches);
        let mut clock = self.world.resource_mut::<Clock>();
        *clock = Clock { now_ns: clock.now_ns + delta_ns, delta_ns };
        self.schedule.run(&mut self.world);
    }

    fn drain(&mut self, digest: &mut Digest) {
        self.world
            .resource_mut::<Events>()
            .0
            .drain(digest, |entity| self.numbers.get(entity.index_u32()));
    }

    fn revive(&mut self, unit: u32, full: Vitals) {
        L::revive(&mut self.world.entity_mut(self.handles[unit as usize]), full);
    }

    fn state(&self, unit: u32) -> UnitState {
        L::state(
            self.world.entity(self.handles[unit as usize]),
            self.world.resource::<Clock>().now_ns,
        )
    }
}
