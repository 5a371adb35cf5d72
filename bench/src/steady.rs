//! One tick of a workload on Maniple, cut out so that a profiler can count its instructions.

use std::sync::Arc;

use maniple::Parallelism;

use crate::engine::Engine;
use crate::scenario::{Scale, Scenario};
use crate::simulation::Run;
use crate::workload::Workload;

/// A warmed-up world with no thread pool, and the inputs of its next tick.
pub struct SteadyTick(Run<Engine>);

impl SteadyTick {
    /// Does everything that comes before the tick.
    pub fn new(workload: Workload, scale: Scale) -> Self {
        let scenario = Arc::new(Scenario::new(workload, scale));
        let mut engine = Engine::new(&scenario);
        engine.world.set_parallelism(Parallelism::Serial);
        let mut run = Run::new(&scenario, Box::new(engine));
        run.warm_up();
        run.prepare(1);
        Self(run)
    }

    /// Submits the requests and ticks.
    pub fn work(&mut self) {
        self.0.work();
    }

    /// How many operations the tick did.
    pub fn finish(mut self) -> u64 {
        self.0.finish()
    }
}
