//! The commit of a run of plain queued hits, without a transaction for each.
//!
//! It is [`deal_hit`](super::hit::deal_hit) for the hits that need no undo log and publish to the log
//! alone, and it is made of the same steps. It stops before any other hit.

use maniple_archetypes::{Large, add_with, prefetch_whole};
use maniple_core::rules::Rules;
use maniple_core::{AttributeId, EventKind, ReadSet};

use super::hit::{hit_plan_holds, landing_of, screen_hit};
use super::transaction::Transaction;
use crate::host::hooks::Host;
use crate::log::hits::{HitColumns, HitRun, LoggedHit, RefusedHit};
use crate::log::publisher::Publisher;
use crate::plan::hit::HitPlan;
use crate::plan::plans::{PlanContext, PlanEntry};
use crate::plan::stages::plan_hit;
use crate::read::hit::{Hit, indexes};

const POOLS_AHEAD: usize = 16;

const KINDS: [EventKind; 2] = [EventKind::DamageApplied, EventKind::RequestCompleted];

/// Whether no one could tell a run from its hits one by one.
#[inline]
pub(crate) fn allows_bulk_hits(host: &Host, publisher: &Publisher) -> bool {
    // A hit that kills is judged again, and a tape must have one verdict for it.
    let is_judged =
        host.policies.is_empty() || host.policies.are_planned() && !host.recorder.is_on();
    is_judged
        && !publisher.listened.intersects(KINDS)
        && !publisher.wanted().contains(EventKind::AttributeChanged)
}

/// The attributes whose writes lead to more, other than by a hit that kills.
pub(crate) fn entangled_attributes(rules: &Rules) -> ReadSet {
    let ids = (0..).map(AttributeId::from_bits);
    let followed = ids
        .zip(&rules.attributes)
        .filter(|(_, rule)| !rule.followers.is_empty() || !rule.dependents.is_empty());
    let shields = rules.damage.rules().filter_map(|rule| rule.shield);
    let lethal = shields.filter(|shield| rules.attributes[shield.index()].lethal);
    followed.map(|(id, _)| id).chain(lethal).map(ReadSet::attribute).collect()
}

/// Commits the hits at the front of the queue, which have no attachments and whose plans are the first
/// `most` of `entries`, for as long as each is plain. Returns how many.
#[inline(never)]
pub(crate) fn commit_plain_hits(
    tx: &mut Transaction,
    entries: &[PlanEntry<HitPlan>],
    mut most: usize,
    entangled: ReadSet,
) -> usize {
    let Transaction { rules, state, host, publisher, counts, .. } = tx;
    let (log, logged) = (&mut publisher.log, publisher.logged);
    let [applies, completes] = KINDS.map(|kind| usize::from(logged.contains(kind)));
    let keeps = applies + completes > 0 && log.room() > 0;
    if keeps {
        most = most.min(log.room() / (applies + completes));
    }
    let HitColumns { applied, completed, refused, .. } = &mut log.hits;
    let rows = if applies > 0 { applied } else { completed };
    let (first, avoided) = (state.queues.damage.first_number(), entangled | state.marks.watched());
    let mut waiting = std::mem::take(&mut state.queues.damage.waiting);
    let (mut count, mut refusals) = (0, 0);
    for (hit, entry) in waiting.as_slices().0[..most].iter().zip(entries) {
        if let Some(PlanEntry { plan: Some(later), .. }) = entries.get(count + POOLS_AHEAD) {
            state.storage.prefetch_word(later.health);
            state.storage.prefetch_word(later.shield);
        }
        let Some(plan) = &entry.plan else { break };
        let (rule, context) = (
            rules.of(hit.definition()),
            PlanContext { state, rules, policies: &host.policies.planned },
        );
        let has_actor = |entity| state.actors.actor(entity).is_some();
        if !rule.stages.is_empty()
            || plan.may_trigger
            || rule.written.intersects(avoided)
            || !state.actors.is_empty()
                && (has_actor(hit.target) || hit.source.is_some_and(has_actor))
            || !hit_plan_holds(context, rule, indexes(hit.source, hit.target), &[])
        {
            break;
        }
        debug_assert_eq!(
            Ok(*plan),
            Hit::requested(state, rules, hit, None).map(|hit| plan_hit(context, &hit, &mut []))
        );
        let landing =
            screen_hit(state, rule, plan, |state, denier| host.accept_verdict(state, denier))
                .and_then(|()| {
                    landing_of(
                        state,
                        rule,
                        plan,
                        plan.assessment.final_damage,
                        hit.inputs.shield_bypass,
                    )
                });
        match landing {
            Ok(landing) if landing.killed() => break,
            Ok(landing) => {
                // Without a shield, its address is that of health.
                state.storage.write(plan.shield, landing.shield_after);
                state.storage.write(plan.health, landing.health_after);
                if keeps {
                    prefetch_whole(rows, rows.len() + 8);
                    add_with(rows, || LoggedHit::new(hit, rule.on_death, plan.assessment, landing));
                }
            }
            Err(fault) => {
                refusals += 1;
                if keeps {
                    refused.add(RefusedHit {
                        request: first + count as u64,
                        parties: [hit.source, Some(hit.target)],
                        fault,
                    });
                }
            }
        }
        count += 1;
    }
    waiting.drain(..count);
    state.queues.damage.waiting = waiting;
    counts.refused += refusals as u64;
    let events = applies * (count - refusals) + completes * count;
    if !keeps {
        log.dropped += events as u64;
    } else if events > 0 {
        log.keep_hits(
            HitRun {
                tick: state.tick,
                requests: first..first + count as u64,
                refusals,
                kinds: logged,
            },
            events,
        );
    } else {
        refused.truncate(refused.len() - refusals);
    }
    count
}
