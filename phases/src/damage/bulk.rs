//! The Damage phase: a read-only calculation pass over a block of the queue, then a serial commit.
//!
//! The pass does all of a hit that other hits cannot change, and the commit only lands it on the
//! shield and health of that moment. The result equals running the hits one by one, because:
//!
//! - A hit commits from its plan only if it kills no one and writes attributes that no plan reads.
//!   Any other hit runs as an ordinary transaction, at its turn.
//! - Transactions, those of reactors too, mark the entities that they touch. A plan whose source or
//!   target is marked is thrown away, and that hit runs as an ordinary transaction too.
//! - Between transactions an attribute is under its ceiling, and a hit only lowers it. So the commit
//!   needs the constant bounds alone.

use maniple_archetypes::{Storage, lengthen};
use maniple_core::formula::damage::land;
use maniple_core::rules::Rules;
use maniple_core::{
    AttributeChanged, Cause, DamageId, EventData, EventKind, Fault, Queue, RequestId,
};
use rayon::prelude::*;

use super::columns::{AssessedHit, Landed};
use super::plan::{Course, HitPlan, plan_hits};
use super::policy::Comparison;
use super::rule::pass_health;
use super::{Attachments, Damage, Strike};
use crate::engine::{Engine, Parts};
use crate::host::Host;
use crate::request::Execute;

/// On one thread, what a block's pass loads is still in the cache for its commit.
const SERIAL_BLOCK: usize = 1024;
const PARALLEL_BLOCK: usize = 1 << 16;
const PARALLEL_PIECE: usize = 2048;
const LEAST_PARALLEL: usize = 8192;

const SLOTS_AHEAD: usize = 28;
const COLUMNS_AHEAD: usize = 16;

/// Commits a hit from its plan, and returns whether that was enough. If not, nothing has changed.
#[inline(always)]
fn commit_plan(storage: &mut Storage, rules: &Rules, plan: &HitPlan, landed: &mut Landed) -> bool {
    if plan.course != Course::Ready {
        return plan.course != Course::Transaction;
    }
    let rule = rules.of(DamageId::from_bits(plan.definition.into()));
    let health = storage.read(plan.health);
    let shield =
        (if rule.shield.is_some() { storage.read(plan.shield) } else { 0.0 }, rule.shield_bounds);
    let result = pass_health(rule, health).and_then(|()| {
        land(plan.final_damage, plan.shield_bypass, shield, (health, |_| rule.health_bounds))
    });
    match result {
        Ok(landing) if landing.killed() => return false,
        Ok(landing) => {
            // With no shield, its place is that of health.
            storage.write(plan.shield, landing.shield_after);
            storage.write(plan.health, landing.health_after);
            *landed = Ok(landing);
        }
        Err(fault) => *landed = Err(fault),
    }
    true
}

#[inline(always)]
fn prefetch_pools(storage: &Storage, later: Option<&HitPlan>) {
    if let Some(later) = later {
        storage.prefetch_word(later.health);
        storage.prefetch_word(later.shield);
    }
}

/// A run of hits that committed from their plans.
#[derive(Default)]
struct Progress {
    count: usize,
    refused: usize,
    /// Whether the policies have already let the next hit pass.
    screened: bool,
}

impl Parts {
    /// Commits up to `most` hits from their plans, for as long as that is enough. `first` is the
    /// first one's place in the hit columns.
    #[inline(never)]
    fn commit_plans(
        &mut self,
        rules: &Rules,
        plans: &[HitPlan],
        most: usize,
        first: usize,
    ) -> Progress {
        let Self { state, publisher, scratch, .. } = self;
        let mut progress = Progress::default();
        for (plan, landed) in plans.iter().zip(&mut publisher.log.hits.landed[first..first + most])
        {
            prefetch_pools(&state.storage, plans.get(progress.count + COLUMNS_AHEAD));
            if scratch.touched.includes(plan.parties)
                || !commit_plan(&mut state.storage, rules, plan, landed)
            {
                break;
            }
            progress.count += 1;
            progress.refused += usize::from(landed.is_err());
        }
        state.queues.damage.waiting.drain(..progress.count);
        progress
    }

    /// The same, with policies to ask. They can see the queue, so each hit leaves it at its turn.
    #[inline(never)]
    fn screen_and_commit_plans(
        &mut self,
        rules: &Rules,
        plans: &[HitPlan],
        most: usize,
        first: usize,
    ) -> Progress {
        let Self { state, host, publisher, scratch, .. } = self;
        let mut progress = Progress::default();
        for (plan, landed) in plans.iter().zip(&mut publisher.log.hits.landed[first..first + most])
        {
            let later = |ahead| plans.get(progress.count + ahead);
            prefetch_pools(&state.storage, later(COLUMNS_AHEAD));
            if let Some((far, near)) = later(SLOTS_AHEAD).zip(later(COLUMNS_AHEAD)) {
                state.storage.prefetch_slot(far.parties[0]);
                state.storage.prefetch_slot(far.parties[1]);
                for &attribute in &host.policies.reads {
                    state.storage.prefetch_value(near.parties[0], attribute);
                    state.storage.prefetch_value(near.parties[1], attribute);
                }
            }
            if plan.course == Course::Transaction || scratch.touched.includes(plan.parties) {
                break;
            }
            let Some(hit) = state.queues.damage.waiting.pop_front() else { break };
            let mut refusal: Option<Fault> = None;
            if plan.course != Course::NotAdmitted {
                let rule = rules.of(hit.definition());
                let strike = Strike {
                    rule,
                    hit,
                    captured: None,
                    context: None,
                    damage_type: None,
                    cause: Cause::default(),
                };
                refusal = match host.policies.screen(state, &strike, &mut host.failure) {
                    Ok(denial) => denial.map(|denial| denial.into_fault(&mut state.denials)),
                    Err(fault) => Some(fault),
                };
            }
            if let Some(fault) = refusal {
                *landed = Err(fault);
            } else if !commit_plan(&mut state.storage, rules, plan, landed) {
                state.queues.damage.waiting.push_front(hit);
                progress.screened = true;
                break;
            }
            progress.count += 1;
            progress.refused += usize::from(landed.is_err());
        }
        progress
    }
}

impl Engine<'_> {
    pub(crate) fn run_damage(&mut self) -> usize {
        let count = self.budget(Queue::Damage);
        let mut plans = std::mem::take(&mut self.parts.scratch.hit_plans);
        let mut left = count;
        while left > 0 {
            let comparisons = self.parts.host.policies.comparisons(&self.parts.state, self.rules);
            let block = self.plan_block(left, comparisons.as_deref().unwrap_or(&[]), &mut plans);
            self.parts.scratch.touched.watch(true);
            self.commit_block(&plans[..block], comparisons.is_some());
            self.parts.scratch.touched.watch(false);
            left -= block;
        }
        self.parts.scratch.hit_plans = plans;
        count
    }

    /// Plans at least one and at most `most` of the waiting hits, and returns how many.
    fn plan_block(
        &mut self,
        most: usize,
        comparisons: &[Comparison],
        plans: &mut Vec<HitPlan>,
    ) -> usize {
        let Parts { state, publisher, parallelism, .. } = &mut *self.parts;
        let (state, rules, columns) = (&*state, self.rules, &mut publisher.log.hits);
        let hits = state.queues.damage.waiting.as_slices().0;
        let spread = parallelism.spreads(most, LEAST_PARALLEL);
        let block = parallelism.piece(if spread { PARALLEL_BLOCK } else { SERIAL_BLOCK });
        let (count, piece) = (block.min(most).min(hits.len()), parallelism.piece(PARALLEL_PIECE));
        lengthen(plans, count, HitPlan::default());
        columns.reserve(count, hits[0].target);
        let places = columns.kept..columns.kept + count;
        let (plans, assessed, landed) = (
            &mut plans[..count],
            &mut columns.assessed[places.clone()],
            &mut columns.landed[places],
        );
        if spread {
            let columns = assessed.par_chunks_mut(piece).zip(landed.par_chunks_mut(piece));
            plans.par_chunks_mut(piece).zip(columns).enumerate().for_each(
                |(number, (plans, columns))| {
                    plan_hits((state, rules, comparisons), &hits[number * piece..], plans, columns);
                },
            );
        } else {
            plan_hits((state, rules, comparisons), hits, plans, (assessed, landed));
        }
        count
    }

    /// `is_judged` says whether the plans hold the verdicts of all policies.
    fn commit_block(&mut self, mut plans: &[HitPlan], is_judged: bool) {
        let publisher = &self.parts.publisher;
        let one_by_one =
            publisher.listened.intersects([EventKind::DamageApplied, EventKind::RequestCompleted])
                || publisher.wanted().contains(EventKind::AttributeChanged);
        let mut place = publisher.log.hits.kept;
        while !plans.is_empty() {
            let number = self.parts.state.queues.damage.first_number();
            let most = if one_by_one { 1 } else { plans.len() };
            let Host { policies, failure, .. } = &self.parts.host;
            // Once host code has failed, every policy refuses.
            let is_settled = policies.is_empty() || is_judged && failure.check().is_ok();
            let Progress { count, refused, screened } = match is_settled {
                true => self.parts.commit_plans(self.rules, plans, most, place),
                false => self.parts.screen_and_commit_plans(self.rules, plans, most, place),
            };
            let Parts { state, publisher, .. } = &mut *self.parts;
            if !one_by_one {
                publisher.log.push_hits(
                    self.rules,
                    (state.tick, number, place..place + count),
                    publisher.logged,
                    count - refused,
                );
            } else if count > 0 {
                self.publish_hit(RequestId::new(Queue::Damage, number), place);
            }
            let mut done = count;
            if count < most {
                self.run_next_hit(screened);
                done += 1;
            }
            (plans, place) = (&plans[done..], place + done);
        }
    }

    /// Publishes a hit that committed from its plan, as its transaction would have.
    fn publish_hit(&mut self, id: RequestId, place: usize) {
        let columns = &self.parts.publisher.log.hits;
        let (AssessedHit { source, target, .. }, result) =
            (columns.assessed[place], columns.outcome(place, self.rules));
        self.parts.publisher.request = Some(id);
        if let Ok(outcome) = &result {
            let rule = self.rules.of(outcome.definition);
            let shield =
                rule.shield.map(|shield| (shield, outcome.shield_before, outcome.shield_after));
            let health = (rule.health, outcome.health_before, outcome.health_after);
            for (attribute, old, new) in
                shield.into_iter().chain([health]).filter(|(_, old, new)| old != new)
            {
                let change = AttributeChanged::internal_new(target, attribute, old, new);
                self.publish(EventKind::AttributeChanged, || EventData::AttributeChanged(change));
            }
            self.publish(EventKind::DamageApplied, || EventData::DamageApplied(outcome.clone()));
        }
        self.complete(id, [source, Some(target)], result);
    }

    fn run_next_hit(&mut self, screened: bool) {
        let queues = &mut self.parts.state.queues;
        let id = RequestId::new(Queue::Damage, queues.damage.first_number());
        let Some(hit) = queues.damage.waiting.pop_front() else { return };
        let Attachments { context, captured, damage_type } = hit
            .has_attachments
            .then(|| queues.damage_attachments.pop_front())
            .flatten()
            .unwrap_or_default();
        let request = Damage { hit, context, captured, damage_type };
        self.parts.publisher.request = Some(id);
        let result = request.run(self, screened);
        self.complete(id, request.parties(), result);
    }
}
