//! The Ability Lifecycles phase: casts that are due, and the pulses and ends of channels.

use maniple_core::EndReason;

use crate::commit::abilities::{commit_cast, pulse_channel};
use crate::commit::lifecycles::{drop_lifecycle, stop};
use crate::plan::activation::{Activation, Extent};
use crate::plan::piece::{Piece, PlanRef};
use crate::read::ahead::STEP;
use crate::run::blocks::{Planning, Work};
use crate::run::engine::Engine;
use crate::state::due_list::DueList;
use crate::state::lifecycles::{Run, Wake};
use crate::state::view::View;

#[inline]
pub(super) fn has_due_lifecycles(state: &View) -> bool {
    state.lifecycles.timeline.has_due(state.lifecycles.clock)
}

pub(super) fn advance_lifecycles(engine: &mut Engine, due: &mut DueList<Wake>) -> usize {
    let lifecycles = &mut engine.parts.state.lifecycles;
    lifecycles.timeline.take_due(lifecycles.clock, &mut due.entries);
    due.sort();
    let plan = |planning: Planning, piece: &mut Piece| {
        let (wakes, state) = (&due.entries[planning.jobs], planning.context.state);

        piece.plan_activations(planning.context, wakes.len(), Extent::Cast, |job| {
            prefetch_runs(state, &wakes[job..]);
            due_cast(state, &wakes[job])
        });
    };
    engine.run_in_blocks(Work::Effects, due.entries.len(), plan, |engine, jobs, plans| {
        let wakes = &due.entries[jobs];
        for (index, wake) in wakes.iter().enumerate() {
            let state = &engine.parts.state;
            plans.hints.load_after(state, index);
            prefetch_runs(state, &wakes[index..]);
            advance_lifecycle(engine, wake, PlanRef { plans, index });
        }
    });
    due.entries.drain(..).len()
}

/// Starts to load the runs of those that follow the first of `wakes`.
#[inline]
fn prefetch_runs(state: &View, wakes: &[Wake]) {
    if let Some(later) = wakes.get(..2 * STEP) {
        state.lifecycles.prefetch_number(later[2 * STEP - 1].entity.index());
        state.lifecycles.prefetch_run(later[STEP].entity.index());
    }
}

#[inline]
fn run_of<'a>(state: &'a View, wake: &Wake) -> Option<&'a Run> {
    state.lifecycles.active(wake.entity.index()).filter(|run| run.id == wake.id)
}

#[inline]
fn due_cast<'a>(state: &'a View, wake: &Wake) -> Option<Activation<'a>> {
    run_of(state, wake)
        .filter(|run| run.pulses.get().is_none())
        .map(|run| Activation::of_run(wake.entity, run))
}

/// Each turn of the loop is one transaction, after which a listener may have ended or replaced the run.
/// `plan` is that of its cast.
fn advance_lifecycle(engine: &mut Engine, wake: &Wake, plan: PlanRef) {
    let (source, now, mut budget) =
        (wake.entity, engine.parts.state.lifecycles.clock, engine.rules.limits.catch_up);
    while let Some(run) = run_of(&engine.parts.state, wake).cloned() {
        let rule = engine.rules.of(run.ability);
        let deadline = run.deadline(rule);
        let pulsing = rule.channel.as_ref().filter(|channel| run.next_pulse(channel).is_some());
        if deadline > now || (pulsing.is_some() && budget == 0) {
            return engine.parts.state.lifecycles.timeline.push(Wake { deadline, ..*wake });
        }
        budget -= u32::from(pulsing.is_some());
        let result = engine.transact(|tx| match (run.pulses.get(), pulsing) {
            (None, _) => commit_cast(tx, source, &run, plan),
            (Some(pulses), Some(channel)) => pulse_channel(tx, source, &run, channel, pulses + 1),
            (Some(_), None) => stop(tx, source, None, EndReason::Completed).map(drop),
        });
        if let Err(fault) = result {
            _ = engine.transact(|tx| Ok(drop_lifecycle(tx, source)));
            engine.publish_failure(source, run.ability, Some(wake.id), fault);
        }
    }
}
