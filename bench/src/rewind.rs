//! Checkpoints, restores and hashes of a world at war, beside a plain copy of as many bytes.

use std::hint::black_box;
use std::time::{Duration, Instant};

use maniple::{
    ApplyEffect, AttributeDefinition, Checkpoint, DamageDefinition, Definitions, EffectDefinition,
    FixedStep, Hit, HostError, Modifier, ModifierOp, Spawn, TemplateDefinition, World,
};

use crate::allocator::{allocations, live_bytes};
use crate::statistics::median;

/// A world in which each unit has two effects, half of them with a captured hit, and a checkpoint of it.
pub struct Rewind {
    /// The world.
    pub world: World,
    /// A checkpoint whose buffers are large enough.
    pub checkpoint: Checkpoint,
}

/// The median time of one operation.
#[derive(Debug)]
pub struct RewindTime {
    /// What was timed. `checksum` is the state hash.
    pub operation: &'static str,
    /// Its median over the rounds.
    pub milliseconds: f64,
    /// Its allocations in all rounds.
    pub allocations: u64,
}

fn definitions() -> Result<Definitions, HostError> {
    let mut game = Definitions::new();
    let mut unit = TemplateDefinition::new().with_position(true);
    for name in ["health", "shield", "mana", "team", "armor", "power"] {
        let modifiable = matches!(name, "armor" | "power");
        game.define(name, AttributeDefinition::new().with_modifiable(modifiable))?;
        unit = unit.with_attribute(name, 1e6);
    }
    game.define("unit", unit)?;
    game.define("fire", DamageDefinition::new("health"))?;
    let lasting = EffectDefinition::new().with_duration(Duration::from_secs(3600));
    let burning = lasting.clone().with_period(Duration::from_secs(1));
    game.define("burning", burning.with_damage(Hit::new("fire", 1.0)))?;
    game.define("warded", lasting.with_modifier(Modifier::new("armor", ModifierOp::Add, 5.0)))?;
    Ok(game)
}

impl Rewind {
    /// Spawns `units` and applies their effects over one second.
    pub fn new(units: usize) -> Result<Self, HostError> {
        let mut world = World::new(definitions()?);
        let units = world.spawn_many(&Spawn::new(world.definitions().id("unit")?), units)?;
        let effects = [world.definitions().id("burning")?, world.definitions().id("warded")?];
        for (first, delta) in FixedStep::default().take(60).enumerate() {
            for &unit in units.iter().skip(first).step_by(60) {
                for effect in effects {
                    world.apply(ApplyEffect::new(effect, unit).with_source(units[0]))?;
                }
            }
            world.tick(delta)?;
        }
        let mut checkpoint = Checkpoint::new();
        world.checkpoint(&mut checkpoint)?;
        Ok(Self { world, checkpoint })
    }

    /// What the checkpoint holds. The program must have `CountingAllocator` as its global allocator.
    pub fn bytes(&self) -> usize {
        let before = live_bytes();
        let _copy = black_box(self.checkpoint.clone());
        live_bytes() - before
    }

    /// Times each operation in turn, `rounds` times, after a tick that changes the world. The plain
    /// copy comes first in the result.
    pub fn measure(&mut self, rounds: usize) -> Result<Vec<RewindTime>, HostError> {
        let (source, mut copy) = (vec![1_u8; self.bytes()], vec![2_u8; self.bytes()]);
        let Self { world, checkpoint } = self;
        let mut samples = ["copy", "checkpoint", "restore", "checksum", "save", "load"]
            .map(|operation| (operation, Vec::with_capacity(rounds), 0));
        for delta in FixedStep::default().take(rounds) {
            let mut turns = samples.iter_mut();
            let mut time = |work: &mut dyn FnMut() -> Result<(), HostError>| {
                let (before, start) = (allocations(), Instant::now());
                work()?;
                let (_, times, count) = turns.next().ok_or("an operation has no name")?;
                times.push(start.elapsed().as_secs_f64() * 1e3);
                *count += allocations() - before;
                Ok::<_, HostError>(())
            };
            let (expected, mut hash, mut save) = (world.state_hash(), 0, None);
            time(&mut || {
                black_box(&mut copy).copy_from_slice(black_box(&source));
                Ok(())
            })?;
            time(&mut || Ok(world.checkpoint(checkpoint)?))?;
            world.tick(delta)?;
            time(&mut || Ok(world.restore(checkpoint)?))?;
            time(&mut || {
                hash = world.state_hash();
                Ok(())
            })?;
            time(&mut || {
                save = Some(world.save()?);
                Ok(())
            })?;
            let mut fresh = World::new(world.definitions().clone());
            time(&mut || Ok(fresh.load(save.as_ref().ok_or("nothing was saved")?)?))?;
            if [hash, fresh.state_hash()] != [expected; 2] {
                return Err("a restored world has another hash".into());
            }
        }
        let summary = |(operation, times, allocations)| {
            Some(RewindTime { operation, milliseconds: median(times)?, allocations })
        };
        Ok(samples.into_iter().filter_map(summary).collect())
    }
}
