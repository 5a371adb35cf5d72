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

use maniple_archetypes::{Group, Storage};
use maniple_core::formula::damage::{Assessment, Landing, land};
use maniple_core::rules::{DamageRule, Rules};
use maniple_core::{AttributeChanged, Cause, EventData, EventKind, Fault, Queue, RequestId};

use super::columns::AssessedHit;
use super::rule::{Pools, admit, pass_health, pass_tags, work_out};
use super::{Attachments, BareHit, Damage, Strike};
use crate::View;
use crate::engine::{Engine, Parts};
use crate::parallelism::for_pieces;
use crate::request::Execute;
use crate::state::Bits;

/// On one thread, what a block's pass loads is still in the cache for its commit.
const SERIAL_BLOCK: usize = 1024;
const PARALLEL_BLOCK: usize = 1 << 16;
const PARALLEL_PIECE: usize = 2048;
const LEAST_PARALLEL: usize = 8192;

const SLOTS_AHEAD: usize = 32;
const COLUMNS_AHEAD: usize = 16;

/// The entities that transactions have changed since the block was planned.
#[derive(Default)]
pub(crate) struct Touched {
    watching: bool,
    bits: Bits,
    list: Vec<u32>,
}

impl Touched {
    #[inline(always)]
    pub fn mark(&mut self, index: u32) {
        if self.watching && !self.bits.contains(index) {
            self.bits.insert(index);
            self.list.push(index);
        }
    }

    #[inline(always)]
    fn includes(&self, hit: &BareHit) -> bool {
        !self.list.is_empty()
            && (self.bits.contains(hit.target.index())
                || hit.source.is_some_and(|source| self.bits.contains(source.index())))
    }

    fn stop_watching(&mut self) {
        self.watching = false;
        self.list.drain(..).for_each(|index| self.bits.remove(index));
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum HitPlan {
    Ready {
        pools: Pools,
        final_damage: f32,
    },
    /// Refused before the policies are asked.
    NotAdmitted(Fault),
    /// Refused, unless a policy denies it first.
    Barred(Fault),
    Transaction,
}

/// Whether a hit's writes can change no plan and no other attribute.
#[inline(always)]
fn writes_alone(rules: &Rules, rule: &DamageRule) -> bool {
    let alone = |attribute: maniple_core::AttributeId| {
        let attribute = &rules.attributes[attribute.index()];
        attribute.followers.is_empty() && !attribute.feeds_hits
    };
    alone(rule.health) && rule.shield.is_none_or(alone)
}

#[inline(always)]
fn plan_hit(state: &View, rules: &Rules, hit: &BareHit, assessed: &mut Assessment) -> HitPlan {
    let is_bound = |entity| state.actors.is_bound(entity);
    let Ok(rule) = rules.current(hit.definition()) else { return HitPlan::Transaction };
    if hit.has_attachments
        || !writes_alone(rules, rule)
        || is_bound(hit.target)
        || hit.source.is_some_and(is_bound)
    {
        return HitPlan::Transaction;
    }
    let parties = match admit(state, rule, hit, false) {
        Ok(parties) => parties,
        Err(fault) => return HitPlan::NotAdmitted(fault),
    };
    if let Err(fault) = pass_tags(rule, parties.target) {
        return HitPlan::Barred(fault);
    }
    // These faults come after `target_dead`, which depends on health at the commit.
    let Ok((pools, assessment)) = work_out(rule, hit, parties, None) else {
        return HitPlan::Transaction;
    };
    *assessed = assessment;
    HitPlan::Ready { pools, final_damage: assessment.final_damage }
}

fn plan_hits(
    state: &View,
    rules: &Rules,
    hits: &[BareHit],
    plans: &mut [HitPlan],
    assessed: &mut [AssessedHit],
) {
    let storage = &state.storage;
    let source_index = |hit: &BareHit| hit.source.map_or(u32::MAX, |source| source.index());
    for (place, ((hit, plan), assessed)) in hits.iter().zip(plans).zip(assessed).enumerate() {
        if let Some(later) = hits.get(place + SLOTS_AHEAD) {
            storage.prefetch_slot(later.target.index());
            storage.prefetch_slot(later.source.unwrap_or(later.target).index());
        }
        if let Some(later) = hits.get(place + COLUMNS_AHEAD) {
            storage.prefetch_group(later.target.index(), Group::Target);
            storage.prefetch_group(source_index(later), Group::Source);
        }
        (assessed.target, assessed.source, assessed.definition) =
            (hit.target, hit.source, hit.definition());
        *plan = plan_hit(state, rules, hit, &mut assessed.assessment);
    }
}

/// Lands a planned hit, or returns `None` and writes nothing if it would kill.
#[inline(always)]
fn land_hit(
    storage: &mut Storage,
    rule: &DamageRule,
    hit: &BareHit,
    pools: Pools,
    final_damage: f32,
) -> Option<Result<Landing, Fault>> {
    let health = storage.read(pools.health);
    let shield = (pools.shield.map_or(0.0, |shield| storage.read(shield)), rule.shield_bounds);
    let result = pass_health(rule, health).and_then(|()| {
        land(final_damage, hit.inputs.shield_bypass, shield, (health, |_| rule.health_bounds))
    });
    if let Ok(landing) = &result {
        if landing.killed() {
            return None;
        }
        if let Some(shield) = pools.shield {
            storage.write(shield, landing.shield_after);
        }
        storage.write(pools.health, landing.health_after);
    }
    Some(result)
}

/// Why a run of plain commits stopped.
enum Stop {
    End,
    /// The next hit needs a transaction. The flag says whether the policies have let it pass.
    Transaction {
        screened: bool,
    },
}

impl Parts {
    /// Commits hits from their plans, for as long as that is enough. Returns how many, and how many
    /// of those landed. `first` is the place of the first in the hit columns.
    #[inline(always)]
    fn commit_plans<const POLICIES: bool>(
        &mut self,
        rules: &Rules,
        plans: &[HitPlan],
        most: usize,
        first: usize,
    ) -> (usize, usize, Stop) {
        let Self { state, host, publisher, scratch, .. } = self;
        let mut landed = 0;
        for (place, (plan, result)) in
            plans.iter().zip(&mut publisher.log.hits.landed[first..first + most]).enumerate()
        {
            if let Some(HitPlan::Ready { pools, .. }) = plans.get(place + COLUMNS_AHEAD) {
                state.storage.prefetch_word(pools.health);
                state.storage.prefetch_word(pools.shield.unwrap_or(pools.health));
            }
            if POLICIES {
                prefetch_for_policies(state, &host.policies.reads);
            }
            let Some(hit) = state.queues.damage.waiting.pop_front() else {
                return (place, landed, Stop::End);
            };
            let fall_back = |state: &mut View, screened| {
                state.queues.damage.waiting.push_front(hit);
                (place, landed, Stop::Transaction { screened })
            };
            if matches!(plan, HitPlan::Transaction) || scratch.touched.includes(&hit) {
                return fall_back(state, false);
            }
            let rule = rules.of(hit.definition());
            let mut refusal = None;
            if POLICIES && !matches!(plan, HitPlan::NotAdmitted(_)) {
                let strike =
                    Strike { rule, hit, captured: None, context: None, cause: Cause::default() };
                refusal = match host.policies.screen(state, &strike, &mut host.failure) {
                    Ok(denial) => denial.map(|denial| denial.into_fault(&mut state.denials)),
                    Err(fault) => Some(fault),
                };
            }
            *result = match (refusal, *plan) {
                (Some(fault), _) | (None, HitPlan::NotAdmitted(fault) | HitPlan::Barred(fault)) => {
                    Err(fault)
                }
                (None, HitPlan::Ready { pools, final_damage }) => {
                    match land_hit(&mut state.storage, rule, &hit, pools, final_damage) {
                        Some(result) => result,
                        None => return fall_back(state, true),
                    }
                }
                (None, HitPlan::Transaction) => return fall_back(state, true),
            };
            landed += usize::from(result.is_ok());
        }
        (most, landed, Stop::End)
    }
}

#[inline(always)]
fn prefetch_for_policies(state: &View, reads: &[maniple_core::AttributeId]) {
    let parties = |ahead| {
        let hit: &BareHit = state.queues.damage.waiting.get(ahead)?;
        Some([hit.target.index(), hit.source.unwrap_or(hit.target).index()])
    };
    parties(SLOTS_AHEAD).into_iter().flatten().for_each(|index| state.storage.prefetch_slot(index));
    for index in parties(COLUMNS_AHEAD).into_iter().flatten() {
        reads.iter().for_each(|&attribute| state.storage.prefetch_value(index, attribute));
    }
}

impl Engine<'_> {
    pub(crate) fn run_damage(&mut self) -> usize {
        let count = self.budget(Queue::Damage);
        let mut plans = std::mem::take(&mut self.parts.scratch.hit_plans);
        let mut left = count;
        while left > 0 {
            let block = self.plan_block(left, &mut plans);
            self.parts.scratch.touched.watching = true;
            self.commit_block(&plans[..block]);
            self.parts.scratch.touched.stop_watching();
            left -= block;
        }
        self.parts.scratch.hit_plans = plans;
        count
    }

    /// Plans at least one and at most `most` of the waiting hits, and returns how many.
    fn plan_block(&mut self, most: usize, plans: &mut Vec<HitPlan>) -> usize {
        let Parts { state, publisher, parallelism, .. } = &mut *self.parts;
        let (state, rules, columns) = (&*state, self.rules, &mut publisher.log.hits);
        let hits = state.queues.damage.waiting.as_slices().0;
        let spread = parallelism.spreads(most, LEAST_PARALLEL);
        let (block, piece) =
            if spread { (PARALLEL_BLOCK, PARALLEL_PIECE) } else { (SERIAL_BLOCK, SERIAL_BLOCK) };
        let (count, piece) =
            (parallelism.piece(block).min(most).min(hits.len()), parallelism.piece(piece));
        plans.resize(plans.len().max(count), HitPlan::Transaction);
        columns.reserve(count, hits[0].target);
        let assessed = &mut columns.assessed[columns.kept..][..count];
        // Each piece sees the hits beyond its end, and so loads ahead for the next.
        for_pieces(
            spread,
            (&mut plans[..count], piece),
            (assessed, piece),
            |first, plans, assessed| {
                plan_hits(state, rules, &hits[first..], plans, assessed);
            },
        );
        count
    }

    fn commit_block(&mut self, mut plans: &[HitPlan]) {
        let publisher = &self.parts.publisher;
        let one_by_one =
            publisher.listened.intersects([EventKind::DamageApplied, EventKind::RequestCompleted])
                || publisher.wanted().contains(EventKind::AttributeChanged);
        let mut place = publisher.log.hits.kept;
        while !plans.is_empty() {
            let number = self.parts.state.queues.damage.first_number();
            let most = if one_by_one { 1 } else { plans.len() };
            let (count, landed, stop) = match self.parts.host.policies.is_empty() {
                true => self.parts.commit_plans::<false>(self.rules, plans, most, place),
                false => self.parts.commit_plans::<true>(self.rules, plans, most, place),
            };
            let Parts { state, publisher, .. } = &mut *self.parts;
            if !one_by_one {
                publisher.log.push_hits(
                    self.rules,
                    (state.tick, number, place..place + count),
                    publisher.logged,
                    landed,
                );
            } else if count > 0 {
                self.publish_hit(RequestId::new(Queue::Damage, number), place);
            }
            let mut done = count;
            if let Stop::Transaction { screened } = stop {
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
        let Attachments { context, captured } = hit
            .has_attachments
            .then(|| queues.damage_attachments.pop_front())
            .flatten()
            .unwrap_or_default();
        let request = Damage { hit, context, captured };
        self.parts.publisher.request = Some(id);
        let result = request.run(self, screened);
        self.complete(id, request.parties(), result);
    }
}
