//! The heap that Maniple holds in a workload, and how often it allocates once the workload is steady.

use std::sync::Arc;

use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};
use serde::Serialize;

use crate::allocator::live_bytes;
use crate::engine::Engine;
use crate::scenario::{Scale, Scenario};
use crate::simulation::Run;
use crate::workload::Workload;

/// Rounds to let buffers reach their full size, and then as many again to count allocations in.
const ROUNDS: u64 = 10;

/// Bytes are those requested from the allocator, so they include a buffer's spare capacity.
#[derive(Debug, Serialize)]
pub struct Footprint {
    /// The name of the workload.
    pub workload: String,
    /// The size of the thread pool.
    pub threads: usize,
    /// The world with its units and no effects, over the number of units.
    pub bytes_per_entity: f64,
    /// What the steady world holds besides, over its live effects or projectiles, if it has any.
    pub bytes_per_effect: Option<f64>,
    /// What `World::shrink_scratch` frees in the steady world. The figures above leave it out.
    pub scratch_bytes: usize,
    /// The ticks in which allocations were counted.
    pub steady_ticks: u64,
    /// Allocations and reallocations in those ticks, queueing included.
    pub steady_allocations: u64,
}

/// Measures `workload`. The program must have `CountingAllocator` as its global allocator.
pub fn footprint(
    workload: Workload,
    scale: Scale,
    threads: usize,
) -> Result<Footprint, ThreadPoolBuildError> {
    Ok(ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| {
        let scenario = Arc::new(Scenario::new(workload, scale));
        let without_effects = match workload {
            Workload::Abilities => Heap::without_debuffs(scale),
            _ => Heap::of(Engine::new(&scenario)),
        };

        let mut run = Run::new(&scenario, Box::new(Engine::new(&scenario)));
        run.warm_up();
        let mut allocations_in_rounds = || (0..ROUNDS).map(|_| run.round().allocations).sum();
        let [_, steady_allocations] = [allocations_in_rounds(), allocations_in_rounds()];
        let effects = run.simulation.world.effect_count() + run.simulation.world.flight_count();
        let steady = Heap::of(*run.simulation);

        let pace = workload.pace();
        let growth = steady.state_bytes as f64 - without_effects.state_bytes as f64;
        // With no effect to charge it to, what the run added counts against the entities.
        let entity_bytes =
            if effects > 0 { without_effects.state_bytes } else { steady.state_bytes };
        Footprint {
            workload: workload.to_string(),
            threads,
            bytes_per_entity: entity_bytes as f64 / scenario.units.len() as f64,
            bytes_per_effect: (effects > 0).then(|| growth / effects as f64),
            scratch_bytes: steady.scratch_bytes,
            steady_ticks: ROUNDS * pace.steps_per_round * pace.ticks_per_step,
            steady_allocations,
        }
    }))
}

struct Heap {
    state_bytes: usize,
    scratch_bytes: usize,
}

impl Heap {
    /// Cooldowns and casts belong to the entities, so they are weighed in a run that leaves no effects.
    fn without_debuffs(scale: Scale) -> Self {
        let mut scenario = Scenario::new(Workload::Abilities, scale);
        scenario.debuffs = false;
        let scenario = Arc::new(scenario);
        let mut run = Run::new(&scenario, Box::new(Engine::new(&scenario)));
        run.warm_up();
        Self::of(*run.simulation)
    }

    /// Weighs a world by what dropping it frees, which leaves out the host's own handles and inputs.
    fn of(engine: Engine) -> Self {
        let mut world = engine.world;
        let with_scratch = live_bytes();
        world.shrink_scratch();
        let without_scratch = live_bytes();
        drop(world);
        Self {
            state_bytes: without_scratch - live_bytes(),
            scratch_bytes: with_scratch - without_scratch,
        }
    }
}
