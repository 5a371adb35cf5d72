//! One tick: the eleven phases, in the contract's order.

use std::time::Duration;

use maniple_core::{Fault, Phase, Queue, RequestId, time};

use crate::Request;
use crate::ahead::{STEP, each_ahead};
use crate::engine::Engine;
use crate::state::queues::{Fifo, Queues};
use crate::transaction::require;

const PHASES: usize = Phase::ALL.len();

/// What one tick did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TickReport {
    /// The tick's number, from 1.
    pub tick: u64,
    operations: [u64; PHASES],
    times: [Duration; PHASES],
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
        self.times[phase as usize]
    }
}

/// The ways to read and to change one queue.
macro_rules! fifo {
    ($name:ident) => {
        (|queues| &queues.$name, |queues| &mut queues.$name)
    };
}

impl Engine<'_> {
    pub(crate) fn tick(&mut self, delta: Duration) -> Result<TickReport, Fault> {
        self.parts.host.failure.check()?;
        let delta = time::nanoseconds(delta).ok_or(Fault::OutOfRange)?;
        require(self.parts.state.effects.clock + delta <= time::LATEST, Fault::OutOfRange)?;
        self.parts.state.tick += 1;
        self.parts.scratch.line.joined = 0;
        let mut report = TickReport { tick: self.parts.state.tick, ..TickReport::default() };
        let result = self.run_phases(delta, &mut report);
        self.parts.state.phase = None;
        self.sweep();
        result.and(Ok(report))
    }

    #[rustfmt::skip]
    fn run_phases(&mut self, delta: u64, report: &mut TickReport) -> Result<(), Fault> {
        use Phase::*;
        self.queue_step(report, EntityStateRestores, Queue::StateRestore, fifo!(state_restore))?;
        self.queue_step(report, AttributeSnapshotRestores, Queue::AttributeRestore, fifo!(attribute_restore))?;
        self.queue_step(report, AttributeChanges, Queue::AttributeChange, fifo!(attribute_change))?;
        self.queue_step(report, TagChanges, Queue::TagChange, fifo!(tag_change))?;
        self.queue_step(report, InstantEffects, Queue::InstantEffect, fifo!(instant_effect))?;
        self.queue_step(report, PersistentEffects, Queue::PersistentEffect, fifo!(persistent_effect))?;
        self.parts.state.effects.clock += delta;
        self.step(report, PersistentEffects, self.has_due_effects(), Self::advance_effects)?;
        self.step(report, ProjectileImpacts, self.has_flights(), |engine| engine.advance_projectiles(delta))?;
        self.step(report, Damage, self.budget(Queue::Damage) > 0, Self::run_damage)?;
        self.step(report, DeathHandling, self.budget(Queue::Death) > 0, Self::run_deaths)?;
        self.parts.state.lifecycles.clock += delta;
        self.step(report, AbilityLifecycles, self.has_due_lifecycles(), Self::advance_lifecycles)?;
        self.queue_step(report, AbilityRequests, Queue::Ability, fifo!(ability))
    }

    /// Runs and times a phase's work, if it has any. After host code fails, no later step runs.
    #[inline(always)]
    fn step(
        &mut self,
        report: &mut TickReport,
        phase: Phase,
        has_work: bool,
        work: impl FnOnce(&mut Self) -> usize,
    ) -> Result<(), Fault> {
        if !has_work {
            return Ok(());
        }
        #[cfg(feature = "tracing")]
        let _span = crate::spans::enter(phase);
        let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        let start = has_clock.then(std::time::Instant::now);
        self.parts.state.phase = Some(phase);
        report.operations[phase as usize] += work(self) as u64;
        report.times[phase as usize] += start.map_or(Duration::ZERO, |start| start.elapsed());
        self.parts.publisher.request = None;
        self.parts.host.failure.check()
    }

    /// How many of a queue's requests its phase runs, if it begins now.
    #[inline(always)]
    pub(crate) fn budget(&self, queue: Queue) -> usize {
        self.parts.state.queues.waiting(queue).min(self.rules.limits.queue(queue).per_tick as usize)
    }

    #[inline(always)]
    fn queue_step<R: Request>(
        &mut self,
        report: &mut TickReport,
        phase: Phase,
        queue: Queue,
        (read, write): (impl Fn(&Queues) -> &Fifo<R>, impl Fn(&mut Queues) -> &mut Fifo<R>),
    ) -> Result<(), Fault> {
        let count = self.budget(queue);
        self.step(report, phase, count > 0, |engine| {
            for turn in 0..count {
                let state = &engine.parts.state;
                let fifo = read(&state.queues);
                let (rules, waiting) = (engine.rules, fifo.waiting.as_slices().0);
                each_ahead(
                    turn,
                    move |distance| waiting.get(distance),
                    #[inline(always)]
                    move |request, ahead| request.prefetch(state, rules, ahead),
                );
                maniple_archetypes::prefetch(waiting, 8 * STEP);
                let id = RequestId::new(queue, fifo.first_number());
                let Some(request) = write(&mut engine.parts.state.queues).waiting.pop_front()
                else {
                    break;
                };
                engine.parts.publisher.request = Some(id);
                request.execute_queued(engine, id);
            }
            count
        })
    }
}
