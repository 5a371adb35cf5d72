//! The commit of a run of plain queued hits, without a transaction for each.
//!
//! It is [`deal_hit`](super::hit::deal_hit) for the hits that need no undo log and publish to the log
//! alone, and it is made of the same steps. It stops before any other hit.

use maniple_archetypes::{
    Large, TagSets, add_with, prefetch_beyond, prefetch_to_write, prefetch_whole,
};
use maniple_core::formula::rolls::Dice;
use maniple_core::rules::{DamageRule, Rolling, Rules};
use maniple_core::{AttributeId, EventKind, ReadSet};

use super::hit::{plain_landing, screen_hit};
use super::transaction::Transaction;
use crate::host::hooks::Host;
use crate::log::hits::{HitColumns, HitRun, LoggedHit, RefusedHit};
use crate::log::publisher::Publisher;
use crate::plan::gamble::Gamble;
use crate::plan::hit::{HitFacts, plan_hit, shared_hit_reads};
use crate::plan::plans::{Plan, PlanContext};
use crate::plan::stages::ROLL_WORDS;
use crate::read::hit::{Hit, indexes};
use crate::requests::damage::BareHit;
use crate::state::marks::Marks;
use crate::state::view::View;

/// Another thread may have made a plan, so it is loaded ahead of the pools that it leads to.
const PLANS_AHEAD: usize = 48;
const POOLS_AHEAD: usize = 20;
/// A kill gives its victim a tag.
const KILLS_AHEAD: usize = 8;

/// A run may end early, so only this many hits are searched for actors.
const LONGEST_WITH_ACTORS: usize = 64;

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
    let followed = ids.zip(&rules.attributes).filter(|(_, rule)| {
        !rule.followers.is_empty() || !rule.dependents.is_empty() || rule.is_followed
    });
    let mut entangled: ReadSet = followed.map(|(id, _)| ReadSet::attribute(id)).collect();
    if rules.has_doubtful_lives {
        entangled |= rules.consequential | rules.lives().doubtful;
    }
    entangled
}

/// Commits the hits at the front of the queue, which have no attachments and whose plans are the first
/// `most` of `plans`, for as long as each is plain. Returns how many.
#[inline(never)]
pub(crate) fn commit_plain_hits(
    tx: &mut Transaction,
    (plans, words): (&[Plan<HitFacts>], &[u32]),
    mut most: usize,
    entangled: ReadSet,
) -> usize {
    let Transaction { rules, state, host, publisher, counts, .. } = tx;
    if !state.actors.is_empty() {
        let has_actor = |entity| state.actors.actor(entity).is_some();
        let hits = state.queues.damage.waiting.iter().take(most.min(LONGEST_WITH_ACTORS));
        most = hits
            .take_while(|hit| !has_actor(hit.target) && !hit.source.is_some_and(has_actor))
            .count();
    }
    // Once host code has failed, the policies refuse every hit.
    if host.failure.check().is_err() {
        return 0;
    }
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
    let (hits, plans) = (&waiting.as_slices().0[..most], &plans[..most]);
    let (mut count, mut refusals) = (0, 0);
    loop {
        let context = PlanContext { state, rules, policies: &host.policies.planned };
        let run = Run {
            rules,
            words,
            seed: state.seed,
            avoided,
            shared_reads: shared_hit_reads(context),
        };
        // Debug builds check each plan, and so land one at a time.
        let end = if cfg!(debug_assertions) { most.min(count + 1) } else { most };
        if cfg!(debug_assertions)
            && count < end
            && run.admits(&state.marks, &hits[count], &plans[count]).is_some()
        {
            let fresh = Hit::requested(state, rules, &hits[count], None)
                .map(|hit| plan_hit(context, &hit, &mut [0; ROLL_WORDS]));
            let Plan { refusal, facts, .. } = plans[count];
            assert_eq!(
                Ok((refusal, facts)),
                fresh.map(|fresh| (fresh.refusal, fresh.facts)),
                "a stale plan seems to hold"
            );
        }
        let View { storage, marks, tags, rolls, .. } = &mut **state;
        count += (if words.is_empty() { land_all::<false> } else { land_all::<true> })(
            &run,
            (storage.numbers_mut(), rolls),
            (marks, tags),
            &hits[count..end],
            &plans[count..],
            keeps.then_some(rows),
        );
        if count == end && end < most {
            continue;
        }
        let Some((hit, plan)) = hits.get(count).zip(plans.get(count)) else { break };
        let Some(rule) = run.admits(marks, hit, plan) else { break };
        let Err(fault) = screen_hit(state, (rules, rule), hit.target, plan, |state, denier| {
            host.accept_verdict(state, denier)
        }) else {
            break;
        };
        if keeps {
            refused.add(RefusedHit {
                request: first + count as u64,
                parties: [hit.source, Some(hit.target)],
                fault,
            });
        }
        (count, refusals) = (count + 1, refusals + 1);
    }
    waiting.drain(..count);
    state.queues.damage.waiting = waiting;
    counts.refused += refusals as u64;
    if keeps && state.positions.count() > 0 {
        log.hits.add_positions(applies > 0, count - refusals, &state.positions);
    }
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
        log.hits.refused.truncate(log.hits.refused.len() - refusals);
    }
    count
}

/// What holds for all hits of a run.
struct Run<'a> {
    rules: &'a Rules,
    /// Those of the plans.
    words: &'a [u32],
    seed: u64,
    /// The attributes that it may not write.
    avoided: ReadSet,
    shared_reads: ReadSet,
}

impl<'a> Run<'a> {
    /// The rule of a hit that is plain and whose plan holds.
    #[inline(always)]
    fn admits(
        &self,
        marks: &Marks,
        hit: &BareHit,
        plan: &Plan<HitFacts>,
    ) -> Option<&'a DamageRule> {
        let rule =
            (plan.is_made() && !plan.facts.may_trigger).then(|| self.rules.of(hit.definition))?;
        let holds =
            || marks.spare(indexes(hit.source, hit.target), || rule.reads | self.shared_reads);
        (rule.stages.is_empty() && !rule.written.intersects(self.avoided) && holds())
            .then_some(rule)
    }
}

/// Lands hits up to the first that is not admitted, is refused, or does not land plainly. Returns how many.
/// A hit that rolls has words, so a run with none `GAMBLES` on nothing.
#[inline(never)]
fn land_all<const GAMBLES: bool>(
    run: &Run,
    (pools, counts): (&mut [f32], &mut [u64]),
    (marks, tags): (&Marks, &TagSets),
    hits: &[BareHit],
    plans: &[Plan<HitFacts>],
    mut rows: Option<&mut Vec<LoggedHit>>,
) -> usize {
    for (count, (hit, plan)) in hits.iter().zip(plans).enumerate() {
        prefetch_beyond(hits, count + PLANS_AHEAD);
        prefetch_beyond(plans, count + PLANS_AHEAD);
        if let Some(Plan { facts, .. }) = plans.get(count + POOLS_AHEAD) {
            prefetch_to_write(pools, facts.health.to_bits() as usize);
            prefetch_to_write(pools, facts.shield.to_bits() as usize);
            let soon = &plans[count + KILLS_AHEAD].facts;
            if pools
                .get(soon.health.to_bits() as usize)
                .is_some_and(|&health| health <= soon.assessment.final_damage)
                && let Some(hit) = hits.get(count + KILLS_AHEAD)
            {
                tags.prefetch_head(hit.target.index());
            }
        }
        let Some(rule) = run.admits(marks, hit, plan).filter(|_| plan.refusal.any().is_ok()) else {
            return count;
        };
        let facts = &plan.facts;
        let [health, shield] =
            [facts.health, facts.shield].map(|address| address.to_bits() as usize);
        let (held, mut assessment, mut rolled) =
            ([pools[shield], pools[health]], facts.assessment, None);
        if GAMBLES && facts.rolling != Rolling::Never {
            let later = hits
                .get(count + POOLS_AHEAD)
                .map_or(0, |later| indexes(later.source, later.target)[1]);
            prefetch_to_write(counts, later as usize);
            let gamble = Gamble::of(&run.words[plan.first_word as usize..]);
            if let Some(roller) = gamble.roller(hit.source, hit.target) {
                // A transaction makes room for the count of one that has never rolled.
                let Some(made) = counts.get_mut(roller.index() as usize) else { return count };
                gamble.settle(Dice::new(run.seed, roller, *made), &mut assessment);
                rolled = Some(made);
            }
        }
        let Some(landing) =
            plain_landing(rule, held, assessment.final_damage, hit.inputs.shield_bypass)
        else {
            return count;
        };
        if let Some(made) = rolled {
            *made = made.wrapping_add(1);
        }
        // Without a shield, its address is that of health.
        (pools[shield], pools[health]) = (landing.shield.after, landing.health.after);
        if let Some(rows) = &mut rows {
            prefetch_whole(rows, rows.len() + 8);
            add_with(rows, || LoggedHit::new(hit, rule.on_death, assessment, landing));
        }
    }
    hits.len()
}
