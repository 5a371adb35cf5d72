//! What an implementation must do, and the driver that decides which parts of that are timed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::allocator::allocations;
use crate::digest::{Digest, Tally, UnitState};
use crate::inputs::Inputs;
use crate::rules::Vitals;
use crate::scenario::Scenario;
use crate::workload::Workload;

/// One implementation of one workload. Only `tick` is timed.
pub trait Simulation: Send {
    /// Turns the next tick's inputs into this implementation's own requests.
    fn prepare(&mut self, inputs: &Inputs<u32>);

    /// Submits the prepared requests and runs a tick, which logs its events.
    fn tick(&mut self, delta_ns: u64);

    /// Empties the log into `digest`.
    fn drain(&mut self, digest: &mut Digest);

    /// Brings a killed unit back, so that the share of dead targets is the same in a run of any length.
    fn revive(&mut self, unit: u32, full: Vitals);

    fn state(&self, unit: u32) -> UnitState;
}

/// Some timed work.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub elapsed: Duration,
    pub operations: u64,
    /// 0 unless the counting allocator is installed.
    pub allocations: u64,
}

/// One implementation on its way through a scenario.
pub struct Run<S: ?Sized> {
    scenario: Arc<Scenario>,
    pub simulation: Box<S>,
    digest: Digest,
    ticks: u64,
    launched: u64,
    /// The ticks of the step that is under way.
    deltas_ns: Vec<u64>,
}

impl<S: Simulation + ?Sized> Run<S> {
    pub fn new(scenario: &Arc<Scenario>, simulation: Box<S>) -> Self {
        Self {
            scenario: Arc::clone(scenario),
            simulation,
            digest: Digest::default(),
            ticks: 0,
            launched: 0,
            deltas_ns: Vec::new(),
        }
    }

    pub fn warm_up(&mut self) {
        for _ in 0..self.scenario.workload.pace().warm_up_ticks {
            self.step(1);
        }
    }

    /// Profilers can start and stop at this function.
    #[inline(never)]
    pub fn round(&mut self) -> Sample {
        let pace = self.scenario.workload.pace();
        let mut total = Sample::default();
        for _ in 0..pace.steps_per_round {
            let sample = self.step(pace.ticks_per_step);
            total.elapsed += sample.elapsed;
            total.operations += sample.operations;
            total.allocations += sample.allocations;
        }
        total
    }

    fn step(&mut self, ticks: u64) -> Sample {
        self.prepare(ticks);
        let allocations_before = allocations();
        let start = Instant::now();
        self.work();
        let elapsed = start.elapsed();
        let allocations = allocations() - allocations_before;
        Sample { elapsed, operations: self.finish(), allocations }
    }

    /// Makes the inputs of a step. Only ticks without inputs or events can share one.
    pub fn prepare(&mut self, ticks: u64) {
        let inputs = self.scenario.inputs(self.ticks, self.in_flight() as usize);
        self.launched += inputs.launches.len() as u64;
        self.simulation.prepare(&inputs);
        let workload = self.scenario.workload;
        self.deltas_ns =
            (self.ticks..self.ticks + ticks).map(|tick| workload.delta_ns(tick)).collect();
        self.ticks += ticks;
    }

    /// The part of a step that is measured.
    pub fn work(&mut self) {
        for &delta_ns in &self.deltas_ns {
            self.simulation.tick(delta_ns);
        }
    }

    /// Reads the step's log, and returns how many operations it did.
    pub fn finish(&mut self) -> u64 {
        let (before, in_flight) = (self.digest.tally, self.in_flight());
        self.simulation.drain(&mut self.digest);
        for unit in self.digest.killed.drain(..) {
            self.simulation.revive(unit, self.scenario.full_vitals());
        }
        let after = self.digest.tally;
        match self.scenario.workload {
            Workload::Damage | Workload::DamageReactive | Workload::Abilities => {
                after.completions - before.completions
            }
            Workload::PulsesSparse | Workload::PulsesMixed | Workload::PulsesDense => {
                after.pulses - before.pulses
            }
            Workload::Idle => self.deltas_ns.len() as u64,
            Workload::Projectiles => in_flight,
        }
    }

    fn in_flight(&self) -> u64 {
        self.launched - self.digest.tally.finishes
    }

    pub fn tally(&self) -> Tally {
        self.digest.tally
    }

    pub fn checksum(&self) -> u64 {
        self.digest
            .checksum((0..self.scenario.units.len() as u32).map(|unit| self.simulation.state(unit)))
    }
}
