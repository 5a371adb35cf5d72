//! The Damage phase.

use maniple_archetypes::prefetch_beyond;
use maniple_core::{EventKind, Queue, RequestId};

use crate::commit::bulk_hits::{allows_bulk_hits, commit_plain_hits, entangled_attributes};
use crate::plan::piece::{Piece, PlanRef};
use crate::plan::plans::PlanContext;
use crate::read::ahead::{Ahead, STEP};
use crate::read::hit::{Hit, indexes};
use crate::run::blocks::{Planning, Work};
use crate::run::engine::{Engine, WorldData};
use crate::run::execute::{run_hit, run_reported_hit};
use crate::state::queues::Queues;

pub(super) fn run_damage(engine: &mut Engine, _: Queue, count: usize) {
    let WorldData { state, host, publisher, .. } = &mut *engine.parts;
    state.queues.damage.waiting.make_contiguous();
    state.queues.damage_attachments.0.make_contiguous();
    let in_bulk = allows_bulk_hits(host, publisher) && engine.plans_ahead(count);
    let entangled = in_bulk.then(|| entangled_attributes(engine.rules));
    engine.run_in_blocks(Work::Hits, count, plan_queued_hits, |engine, jobs, plans| {
        let (count, mut index) = (jobs.len(), 0);
        while index < count {
            let Queues { damage, damage_attachments, .. } = &engine.parts.state.queues;
            let bare = damage_attachments
                .0
                .front()
                .map_or(u64::MAX, |(number, _)| number - damage.first_number());
            if let Some(entangled) = entangled.filter(|_| {
                bare > 0
                    && plans.hits.get(index).is_some_and(|planned| !planned.plan.facts.may_trigger)
            }) {
                let most = bare.min((count - index) as u64) as usize;
                let committed = commit_plain_hits(
                    &mut engine.transaction(),
                    (&plans.hits.places()[index..], &plans.hits.words),
                    most,
                    entangled,
                );
                index += committed;
                if committed > 0 && (committed == most || !engine.parts.state.actors.is_empty()) {
                    continue;
                }
            }
            plans.hints.load_after(&engine.parts.state, index);
            if !engine.parts.host.policies.are_planned() {
                prefetch_for_policies(engine.parts);
            }
            run_next_hit(engine, PlanRef { plans, index });
            index += 1;
        }
    });
}

fn plan_queued_hits(planning: Planning, piece: &mut Piece) {
    let context @ PlanContext { state, rules, .. } = planning.context;
    let (hits, first) = (
        planning.part_of(&state.queues.damage.waiting),
        state.queues.damage.first_number() + planning.waiting_before() as u64,
    );

    match state.queues.damage_attachments.among(first..first + hits.len() as u64) {
        [] => piece.plan_hits(
            context,
            hits.len(),
            #[inline(always)]
            |job| {
                prefetch_beyond(hits, job + 8 * STEP);
                Hit::requested(state, rules, &hits[job], None).ok()
            },
        ),
        attached => piece.plan_hits(
            context,
            hits.len(),
            #[inline(always)]
            |job| {
                prefetch_beyond(hits, job + 8 * STEP);
                let index = match attached.len() == hits.len() {
                    true => Some(job),
                    false => attached
                        .binary_search_by_key(&(first + job as u64), |(number, _)| *number)
                        .ok(),
                };
                Hit::requested(state, rules, &hits[job], index.map(|index| &attached[index].1)).ok()
            },
        ),
    }
}

/// Starts to load what the host's policies will read of later hits.
#[inline(never)]
fn prefetch_for_policies(WorldData { state, host, .. }: &WorldData) {
    let parties = |ahead: Ahead| {
        state
            .queues
            .damage
            .waiting
            .get(ahead as usize)
            .into_iter()
            .flat_map(|hit| indexes(hit.source, hit.target))
    };
    parties(Ahead::Far).for_each(|index| state.storage.prefetch_slot(index));
    for &read in &host.policies.reads {
        parties(Ahead::Midway).for_each(|index| state.storage.prefetch_value(index, read));
    }
}

#[inline(always)]
fn run_next_hit(engine: &mut Engine, plan: PlanRef) {
    let WorldData { state, publisher, .. } = &mut *engine.parts;
    let id = RequestId::new(Queue::Damage, state.queues.damage.first_number());
    state.queues.damage.prefetch(4 * STEP);
    // Taking it out of the option would copy it in other pieces than it is read in, and stall.
    let Some(hit) = &state.queues.damage.waiting.pop_front() else {
        unreachable!("each job waits in the queue")
    };
    let attachments = state.queues.damage_attachments.take(id.number());
    publisher.request = Some(id);
    let parties = [hit.source, Some(hit.target)];
    if publisher.wanted().contains(EventKind::RequestCompleted) {
        let result = run_reported_hit(engine, hit, attachments.as_ref(), plan);
        engine.complete(id, parties, result);
    } else {
        let result = run_hit(engine, hit, attachments.as_ref(), plan, None);
        engine.complete(id, parties, result);
    }
}
