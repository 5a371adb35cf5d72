//! One tick: the eleven phases, in the contract's order.

use std::time::Duration;

use maniple_archetypes::FloatMode;
use maniple_core::{Fault, Phase, Queue, time};

use super::agenda::{has_due_turns, run_turns};
use super::damage::run_damage;
use super::deaths::run_deaths;
use super::effects::{SchedulerScratch, advance_effects, has_due_effects};
use super::lifecycles::{advance_lifecycles, has_due_lifecycles};
use super::projectiles::{FlightScratch, advance_projectiles, has_flights};
use super::queues::run_queue;
use super::report::TickReport;
use crate::commit::transaction::PlanCounts;
use crate::requests::command::{AbilityRequest, PersistentRequest};
use crate::requests::effects::ApplyEffect;
use crate::requests::entities::{ChangeAttribute, ChangeTag};
use crate::requests::snapshots::{RestoreAttributes, RestoreState};
use crate::run::engine::{Engine, WorldData};
use crate::state::due_list::DueList;
use crate::state::lifecycles::Wake;
use crate::state::rows::require;
use crate::state::view::View;

/// The working space of the phases.
#[derive(Default)]
pub(crate) struct TickScratch {
    scheduler: SchedulerScratch,
    flights: FlightScratch,
    wakes: DueList<Wake>,
}

#[inline]
pub(crate) fn tick(
    engine: &mut Engine,
    scratch: &mut TickScratch,
    delta: Duration,
    report: &mut TickReport,
) -> Result<(), Fault> {
    let WorldData { state, host, scratch: shared, .. } = &mut *engine.parts;
    host.failure.check()?;
    let delta = time::nanoseconds(delta).ok_or(Fault::OutOfRange)?;
    require(state.effects.clock + delta <= time::LATEST, Fault::OutOfRange)?;
    state.tick += 1;
    state.audit.forget();
    (shared.follow_ups.chains.joined, shared.counts) = (0, PlanCounts::default());
    report.tick = state.tick;
    let result = Tick { engine, report }.run_phases(scratch, delta);
    engine.parts.state.phase = None;
    engine.sweep();
    PlanCounts {
        ahead: report.planned_ahead,
        again: report.planned_again,
        refused: report.refused,
    } = engine.parts.scratch.counts;
    result
}

struct Tick<'a, 'b> {
    engine: &'a mut Engine<'b>,
    report: &'a mut TickReport,
}

impl Tick<'_, '_> {
    #[rustfmt::skip]
#[inline]
    fn run_phases(&mut self, scratch: &mut TickScratch, delta: u64) -> Result<(), Fault> {
        use Phase::*;
        self.drain(EntityStateRestores, Queue::StateRestore, run_queue::<RestoreState>)?;
        self.drain(AttributeSnapshotRestores, Queue::AttributeRestore, run_queue::<RestoreAttributes>)?;
        self.drain(AttributeChanges, Queue::AttributeChange, run_queue::<ChangeAttribute>)?;
        self.drain(TagChanges, Queue::TagChange, run_queue::<ChangeTag>)?;
        self.drain(InstantEffects, Queue::InstantEffect, run_queue::<ApplyEffect>)?;
        self.drain(PersistentEffects, Queue::PersistentEffect, run_queue::<PersistentRequest>)?;
        self.engine.parts.state.effects.clock += delta;
        self.step(PersistentEffects, has_due_effects, |engine| advance_effects(engine, &mut scratch.scheduler))?;
        self.step(PersistentEffects, has_due_turns, run_turns)?;
        self.step(ProjectileImpacts, has_flights, |engine| advance_projectiles(engine, &mut scratch.flights, delta))?;
        self.drain(Damage, Queue::Damage, run_damage)?;
        self.drain(DeathHandling, Queue::Death, run_deaths)?;
        self.engine.parts.state.lifecycles.clock += delta;
        self.step(AbilityLifecycles, has_due_lifecycles, |engine| advance_lifecycles(engine, &mut scratch.wakes))?;
        self.drain(AbilityRequests, Queue::Ability, run_queue::<AbilityRequest>)
    }

    /// Runs and times a phase's work, if it has any. After host code fails, no later step runs.
    // An idle tick is then a dozen comparisons.
    #[inline(always)]
    fn step(
        &mut self,
        phase: Phase,
        has_work: impl FnOnce(&View) -> bool,
        work: impl FnOnce(&mut Engine) -> usize,
    ) -> Result<(), Fault> {
        let Self { engine, report } = self;
        if !has_work(&engine.parts.state) {
            return Ok(());
        }
        #[cfg(feature = "tracing")]
        let _span = super::spans::enter(phase);
        let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        let start = has_clock.then(std::time::Instant::now);
        let _mode = FloatMode::standard();
        engine.parts.state.phase = Some(phase);
        report.operations[phase as usize] += work(engine) as u64;
        report.nanoseconds[phase as usize] +=
            start.map_or(0, |start| start.elapsed().as_nanos() as u64);
        engine.parts.publisher.request = None;
        engine.parts.host.failure.check()
    }

    /// Runs the requests that wait as the phase begins, up to the queue's limit for a tick.
    #[inline(always)]
    fn drain(
        &mut self,
        phase: Phase,
        queue: Queue,
        run: fn(&mut Engine, Queue, usize),
    ) -> Result<(), Fault> {
        self.step(
            phase,
            |state| state.queues.waiting(queue) > 0,
            |engine| {
                let count = engine
                    .parts
                    .state
                    .queues
                    .waiting(queue)
                    .min(engine.rules.limits.queue(queue).per_tick as usize);
                run(engine, queue, count);
                count
            },
        )
    }
}
