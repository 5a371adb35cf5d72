//! One phase at a time: a world in which each tick gives that phase one operation for every entity.

mod kit;

use std::fmt;
use std::sync::Arc;

use maniple::{
    Activate, ApplyEffect, AttributeSnapshot, ChangeAttribute, ChangeOp, ChangeTag, Damage,
    Definitions, Destroy, Entity, Error, HostError, Launch, Parallelism, Phase, Query,
    RestoreAttributes, RestoreState, Spawn, World,
};

use self::kit::{FULL_HEALTH, Kit, TICK};
use crate::random::Random;

/// What a drill measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// A tick in which only this phase has work. Queueing that work is not measured.
    Phase(Phase),
    /// One call to `World::spawn_many`, into slots that were used before.
    Spawn,
    /// A direct `Destroy` of each entity.
    Destroy,
}

impl Task {
    /// The phases in their order, then the rest.
    pub fn all() -> impl Iterator<Item = Self> {
        Phase::ALL.iter().copied().map(Self::Phase).chain([Self::Spawn, Self::Destroy])
    }
}

impl fmt::Display for Task {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Phase(phase) => phase.name(),
            Self::Spawn => "spawn",
            Self::Destroy => "destroy",
        })
    }
}

/// A task that can be repeated: [`prepare`](Self::prepare), [`work`](Self::work), [`check`](Self::check).
pub struct Drill {
    task: Task,
    world: World,
    kit: Kit,
    size: usize,
    /// Shuffled, because a game's requests do not come in storage order.
    units: Vec<Entity>,
    rounds: u32,
}

impl Drill {
    /// Sets up `size` entities, at least 2.
    pub fn new(task: Task, size: usize, parallelism: Parallelism) -> Result<Self, HostError> {
        let mut definitions = Definitions::new();
        let kit = Kit::define(&mut definitions)?;
        let mut world = World::new(definitions);
        world.set_parallelism(parallelism);
        let mut drill = Self { task, world, kit, size, units: Vec::new(), rounds: 0 };
        drill.populate()?;
        if task == Task::Phase(Phase::PersistentEffects) {
            for &unit in &drill.units {
                drill.world.apply(ApplyEffect::new(kit.bleed, unit))?;
            }
        }
        // The first round grows the buffers.
        drill.prepare()?;
        drill.work()?;
        drill.check()?;
        Ok(drill)
    }

    fn spawn(&mut self) -> Result<(), Error> {
        self.units = self.world.spawn_many(&Spawn::new(self.kit.unit), self.size)?;
        Ok(())
    }

    fn destroy(&mut self) -> Result<(), Error> {
        self.units.iter().try_for_each(|&unit| self.world.apply(Destroy::new(unit)))
    }

    fn populate(&mut self) -> Result<(), Error> {
        if self.world.is_empty() {
            self.spawn()?;
            Random::new(0).shuffle(&mut self.units);
        }
        Ok(())
    }

    /// Sets the next round up.
    pub fn prepare(&mut self) -> Result<(), Error> {
        self.rounds += 1;
        match self.task {
            Task::Spawn => self.destroy(),
            Task::Destroy => self.populate(),
            Task::Phase(phase) => self.populate().and_then(|()| self.load(phase)),
        }
    }

    fn load(&mut self, phase: Phase) -> Result<(), Error> {
        let health = FULL_HEALTH - self.rounds as f32;
        let Self { world, kit, units, rounds, .. } = self;
        let wound = |unit| ChangeAttribute::new(unit, kit.health, ChangeOp::Add, -1.0);
        let hit =
            |source, target, amount| Damage::new(kit.sword, target, amount).with_source(source);
        // Each unit is the source of one operation and the target of another.
        let sources = units.iter().copied().cycle().skip(units.len() / 2);
        let mut pairs = sources.zip(units.iter().copied());
        let targets = units.iter().copied();
        let queued = match phase {
            Phase::EntityStateRestores => {
                world.apply(wound(units[0]))?;
                let snapshot = Arc::new(world.snapshot(units[0])?);
                world.queue_all(targets.map(|unit| RestoreState::new(unit, snapshot.clone())))
            }
            Phase::AttributeSnapshotRestores => {
                let snapshot = Arc::new(AttributeSnapshot::new().with_value("health", health));
                world.queue_all(targets.map(|unit| RestoreAttributes::new(unit, snapshot.clone())))
            }
            Phase::AttributeChanges => world.queue_all(targets.map(wound)),
            Phase::TagChanges => {
                let count = if *rounds % 2 == 1 { 1 } else { -1 };
                world.queue_all(targets.map(|unit| ChangeTag::new(unit, kit.marked, count)))
            }
            Phase::InstantEffects => {
                world.queue_all(targets.map(|unit| ApplyEffect::new(kit.cut, unit)))
            }
            Phase::Damage => {
                world.queue_all(pairs.map(|(source, target)| hit(source, target, 1.0)))
            }
            Phase::AbilityRequests => world.queue_all(
                pairs.map(|(source, target)| Activate::new(source, kit.strike).with_target(target)),
            ),
            Phase::ProjectileImpacts => {
                return pairs.try_for_each(|(source, target)| {
                    world.apply(Launch::new(kit.arrow, source, target)).map(drop)
                });
            }
            Phase::DeathHandling => {
                return pairs.try_for_each(|(source, target)| {
                    world.apply(hit(source, target, 2.0 * FULL_HEALTH)).map(drop)
                });
            }
            Phase::AbilityLifecycles => {
                return pairs.try_for_each(|(source, target)| {
                    world.apply(Activate::new(source, kit.bolt).with_target(target)).map(drop)
                });
            }
            // The instances from `new` pulse in every tick.
            _ => return Ok(()),
        };
        queued.refusal.map_or(Ok(()), Err)
    }

    /// The part to measure.
    pub fn work(&mut self) -> Result<(), Error> {
        match self.task {
            Task::Phase(_) => self.world.tick(TICK).map(drop),
            Task::Spawn => self.spawn(),
            Task::Destroy => self.destroy(),
        }
    }

    /// Fails unless the round changed every entity as its task should.
    pub fn check(&self) -> Result<(), String> {
        let Self { task, world, kit, size, rounds, .. } = self;
        let (living, health, marked) = match task {
            Task::Destroy | Task::Phase(Phase::DeathHandling) => (0, 0.0, false),
            Task::Spawn => (*size, FULL_HEALTH, false),
            Task::Phase(Phase::TagChanges) => (*size, FULL_HEALTH, rounds % 2 == 1),
            Task::Phase(_) => (*size, FULL_HEALTH - *rounds as f32, false),
        };
        let right = (world.entities(&Query::new()))
            .filter(|unit| {
                unit.attribute(kit.health) == Some(health) && unit.has_tag(kit.marked) == marked
            })
            .count();
        if (world.len(), right) == (living, living) {
            return Ok(());
        }
        Err(format!(
            "{task}: expected {living} entities, found {} of which {right} are right",
            world.len()
        ))
    }
}
