//! The Damage phase.

use maniple_core::{EventKind, Queue, RequestId};

use crate::commit::bulk_hits::{allows_bulk_hits, commit_plain_hits, entangled_attributes};
use crate::plan::piece::{Piece, PlanRef};
use crate::plan::plans::PlanContext;
use crate::plan::prefetch::prefetch_hit;
use crate::read::ahead::{Ahead, each_ahead};
use crate::read::hit::{Hit, indexes};
use crate::run::blocks::Planning;
use crate::run::engine::{Engine, WorldData};
use crate::run::execute::{outcome_of, run_hit};
use crate::state::queues::Queues;

pub(super) fn run_damage(engine: &mut Engine, _: Queue, count: usize) {
    let WorldData { state, host, publisher, .. } = &mut *engine.parts;
    state.queues.damage.waiting.make_contiguous();
    state.queues.damage_attachments.0.make_contiguous();
    let in_bulk = allows_bulk_hits(host, publisher) && engine.plans_ahead(count);
    let entangled = in_bulk.then(|| entangled_attributes(engine.rules));
    engine.run_in_blocks(count, plan_queued_hits, |engine, jobs, plans| {
        let (count, mut index, mut turn) = (jobs.len(), 0, 0);
        while index < count {
            let Queues { damage, damage_attachments, .. } = &engine.parts.state.queues;
            let bare = damage_attachments
                .0
                .front()
                .map_or(u64::MAX, |(number, _)| number - damage.first_number());
            if let Some(entangled) = entangled.filter(|_| bare > 0) {
                let most = bare.min((count - index) as u64) as usize;
                let committed = commit_plain_hits(
                    &mut engine.transaction(),
                    &plans.hits.entries[index..],
                    most,
                    entangled,
                );
                index += committed;
                if committed == most {
                    continue;
                }
                // The run has loaded the pools of those that follow it.
                turn = if committed > 0 { 1 } else { turn };
            }
            prefetch_queued_hits(engine.parts, PlanRef { plans, index }, turn);
            run_next_hit(engine, PlanRef { plans, index });
            (index, turn) = (index + 1, turn + 1);
        }
    });
}

fn plan_queued_hits(planning: Planning, piece: &mut Piece) {
    let context @ PlanContext { state, rules, .. } = planning.context;
    let (hits, first) = (
        planning.part_of(&state.queues.damage.waiting),
        state.queues.damage.first_number() + planning.waiting_before() as u64,
    );
    let parties = |job: usize| indexes(hits[job].source, hits[job].target);
    match state.queues.damage_attachments.among(first..first + hits.len() as u64) {
        [] => piece.plan_hits(
            context,
            hits.len(),
            parties,
            #[inline(always)]
            |job| Hit::requested(state, rules, &hits[job], None).ok(),
        ),
        attached => piece.plan_hits(
            context,
            hits.len(),
            parties,
            #[inline(always)]
            |job| {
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

#[inline]
fn prefetch_queued_hits(WorldData { state, host, .. }: &WorldData, plan: PlanRef, turn: usize) {
    let waiting = state.queues.damage.waiting.as_slices().0;
    each_ahead(
        turn,
        move |distance| Some((waiting.get(distance)?, distance)),
        #[inline(always)]
        move |(hit, distance), ahead| {
            let parties = indexes(hit.source, hit.target);
            prefetch_hit(state, plan.at(plan.index + distance), parties, ahead);
            if !host.policies.are_planned() {
                for index in parties {
                    match ahead {
                        Ahead::Far => state.storage.prefetch_slot(index),
                        Ahead::Midway => host
                            .policies
                            .reads
                            .iter()
                            .for_each(|&read| state.storage.prefetch_value(index, read)),
                        Ahead::Near => {}
                    }
                }
            }
        },
    );
}

#[inline]
fn run_next_hit(engine: &mut Engine, plan: PlanRef) {
    let WorldData { state, publisher, .. } = &mut *engine.parts;
    let id = RequestId::new(Queue::Damage, state.queues.damage.first_number());
    let hit = state.queues.damage.waiting.pop_front().expect("each job waits in the queue");
    let attachments = state.queues.damage_attachments.take(id.number());
    publisher.request = Some(id);
    let parties = [hit.source, Some(hit.target)];
    if publisher.wanted().contains(EventKind::RequestCompleted) {
        let result = run_hit(engine, &hit, attachments.as_ref(), plan, outcome_of);
        engine.complete(id, parties, result);
    } else {
        let result = run_hit(engine, &hit, attachments.as_ref(), plan, |_, _, _| ());
        engine.complete(id, parties, result);
    }
}
