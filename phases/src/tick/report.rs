use std::time::Duration;

use maniple_core::Phase;

const PHASES: usize = Phase::ALL.len();

/// What one tick did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TickReport {
    /// The tick's number, from 1.
    pub tick: u64,
    /// How many hits, applications, activations, casts, pulses and impacts were planned ahead of their
    /// turn, in a batch. The others are planned one by one, which is slower: direct calls, the effects
    /// of triggers, and work that comes in runs of under four.
    pub planned_ahead: u64,
    /// How many of those were planned again at their turn, because earlier work had changed what they
    /// read. That takes more time, and changes no result.
    pub planned_again: u64,
    /// How many queued requests were refused.
    pub refused: u64,
    pub(super) operations: [u64; PHASES],
    pub(super) nanoseconds: [u64; PHASES],
}

impl TickReport {
    /// How much `phase` did: the requests that it ran, the instances and lifecycles that it woke,
    /// and the projectiles that it moved.
    pub fn operations(&self, phase: Phase) -> u64 {
        self.operations[phase as usize]
    }

    /// How long `phase` took, listeners included. It is zero for a phase that was skipped for want of
    /// work, and on WebAssembly without a system clock.
    pub fn time(&self, phase: Phase) -> Duration {
        Duration::from_nanos(self.nanoseconds[phase as usize])
    }
}
