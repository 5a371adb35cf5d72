//! Units that steer toward a goal: each reads its position, velocity and speed, and writes the first two.

use maniple::{
    AttributeDefinition, AttributeId, Column, Definitions, Entity, HostError, PositionColumn,
    Query, Spawn, TemplateDefinition, World, Writable,
};

use super::{Setup, Size, Trial};
use crate::digest::Hash;
use crate::random::Random;

const GOAL: [f32; 3] = [30.0, -20.0, 5.0];
const SECONDS: f32 = 1.0 / 60.0;
/// The share of the way to its wanted velocity that a unit's velocity goes in a pass.
const AGILITY: f32 = 0.1;

type Vector = [f32; 3];

#[derive(Clone, Copy)]
struct Boid {
    position: Vector,
    velocity: Vector,
    speed: f32,
}

/// The next position and velocity.
#[inline]
fn steer(position: Vector, velocity: Vector, speed: f32) -> (Vector, Vector) {
    let way = [0, 1, 2].map(|axis| GOAL[axis] - position[axis]);
    let share = speed / (way[0] * way[0] + way[1] * way[1] + way[2] * way[2]).sqrt().max(1.0);
    let velocity =
        [0, 1, 2].map(|axis| velocity[axis] + (way[axis] * share - velocity[axis]) * AGILITY);
    ([0, 1, 2].map(|axis| position[axis] + velocity[axis] * SECONDS), velocity)
}

fn boids(size: Size) -> impl Iterator<Item = Boid> {
    let mut random = Random::new(0xb01d);
    (0..size.pick(10_000, 10_000, 100_000)).map(move |_| Boid {
        position: [(); 3].map(|()| random.between(-500.0, 500.0)),
        velocity: [(); 3].map(|()| random.between(-1.0, 1.0)),
        speed: random.between(2.0, 8.0),
    })
}

fn passes_in_a_round(size: Size) -> usize {
    size.pick(1, 50, 50)
}

fn checksum(motions: impl Iterator<Item = [Vector; 2]>) -> u64 {
    let mut hash = Hash::default();
    motions.flatten().for_each(|vector| hash.add(&vector.map(|part| part.to_bits().into())));
    hash.0
}

/// The units in a `Vec`, changed in place.
pub(super) struct VecFlock {
    boids: Vec<Boid>,
    passes: usize,
}

impl VecFlock {
    pub fn new(setup: &Setup) -> Result<Self, HostError> {
        let mut flock =
            Self { boids: boids(setup.size).collect(), passes: passes_in_a_round(setup.size) };
        flock.work()?;
        Ok(flock)
    }
}

impl Trial for VecFlock {
    fn work(&mut self) -> Result<(), HostError> {
        for _ in 0..self.passes {
            for boid in &mut self.boids {
                (boid.position, boid.velocity) = steer(boid.position, boid.velocity, boid.speed);
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> u64 {
        (self.boids.len() * self.passes) as u64
    }

    fn checksum(&self) -> u64 {
        checksum(self.boids.iter().map(|boid| [boid.position, boid.velocity]))
    }
}

/// What one call of the pass takes.
#[derive(Clone, Copy)]
pub(super) enum Grain {
    Chunk,
    Entity,
}

/// The units in a world, with the speed as an attribute and the velocity as a host column.
pub(super) struct Flock {
    grain: Grain,
    world: World,
    units: Vec<Entity>,
    query: Query,
    speed: AttributeId,
    velocity: Column<Vector>,
    passes: usize,
}

impl Flock {
    pub fn new(grain: Grain, setup: &Setup) -> Result<Self, HostError> {
        let mut game = Definitions::new();
        let speed = game.define("speed", AttributeDefinition::new())?;
        let template = TemplateDefinition::new().with_position(true).with_attribute("speed", 0.0);
        let template = game.define("boid", template)?;
        let mut world = World::new(game);
        world.set_parallelism(setup.parallelism);
        let velocity = world.register_column("velocity")?;
        let spawn = |boid: Boid| {
            let spawn = Spawn::new(template).with_position(boid.position);
            world
                .apply(spawn.with_attribute(speed, boid.speed).with_column(velocity, boid.velocity))
        };
        let units = boids(setup.size).map(spawn).collect::<Result<_, _>>()?;
        let query = Query::new().with_position().with_attribute(speed).with_column(velocity);
        let passes = passes_in_a_round(setup.size);
        let mut flock = Self { grain, world, units, query, speed, velocity, passes };
        flock.work()?;
        Ok(flock)
    }

    fn steer_by_chunk(&mut self) -> Result<(), HostError> {
        let columns = (Writable(PositionColumn), Writable(self.velocity), self.speed);
        self.world.calculate_chunks(
            &Query::new(),
            columns,
            |_, (positions, velocities, speeds)| {
                for ((position, velocity), &speed) in
                    positions.iter_mut().zip(velocities).zip(speeds)
                {
                    (*position, *velocity) = steer(*position, *velocity, speed);
                }
            },
        )?;
        Ok(())
    }

    fn steer_by_entity(&mut self) -> Result<(), HostError> {
        let (speed, column) = (self.speed, self.velocity);
        self.world.calculate(&self.query, |unit, output| {
            if let (Some(position), Some(velocity), Some(speed)) =
                (unit.position(), unit.get(column), unit.attribute(speed))
            {
                let (position, velocity) = steer(position, velocity, speed);
                output.set_position(position);
                output.set(column, velocity);
            }
        })?;
        Ok(())
    }
}

impl Trial for Flock {
    fn work(&mut self) -> Result<(), HostError> {
        (0..self.passes).try_for_each(|_| match self.grain {
            Grain::Chunk => self.steer_by_chunk(),
            Grain::Entity => self.steer_by_entity(),
        })
    }

    fn finish(&mut self) -> u64 {
        (self.units.len() * self.passes) as u64
    }

    fn checksum(&self) -> u64 {
        checksum(self.units.iter().filter_map(|&entity| {
            let unit = self.world.get(entity)?;
            Some([unit.position()?, unit.get(self.velocity)?])
        }))
    }
}
