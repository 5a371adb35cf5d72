//! The calculation pass of the Damage phase.

use maniple_archetypes::{Address, Storage};
use maniple_core::EventKind;
use maniple_core::rules::{DamageRule, Rules};

use super::BareHit;
use super::columns::{AssessedHit, Landed};
use super::policy::Comparison;
use super::rule::{Places, admit, pass_tags, place, work_out};
use crate::View;

const BATCH: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Course {
    /// It only has to land.
    Ready,
    /// It is refused before the policies are asked. Its fault is in the `landed` column.
    NotAdmitted,
    /// A tag or a comparison refuses it, with its fault there too. A policy that is asked at the commit
    /// comes first.
    Barred,
    #[default]
    Transaction,
}

/// All that the commit reads of a hit.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HitPlan {
    pub(super) health: Address,
    pub(super) shield: Address,
    pub(super) final_damage: f32,
    pub(super) shield_bypass: f32,
    /// The indexes of the target and the source, or twice the target's.
    pub(super) parties: [u32; 2],
    pub(super) definition: u16,
    pub(super) course: Course,
}

impl BareHit {
    #[inline(always)]
    fn indexes(&self) -> [u32; 2] {
        [self.target.index(), self.source.unwrap_or(self.target).index()]
    }
}

/// Whether a hit's outcome and writes are simple enough to commit from a plan.
#[inline(always)]
fn plannable<'a>(state: &View, rules: &'a Rules, hit: &BareHit) -> Option<&'a DamageRule> {
    let is_bound = |entity| state.actors.is_bound(entity);
    let has_actor =
        || !state.actors.is_empty() && (is_bound(hit.target) || hit.source.is_some_and(is_bound));
    let is_triggered = |entity| state.is_triggered_by_hits(rules, entity);
    let has_trigger = || {
        rules.triggered.intersects(EventKind::DamageApplied | EventKind::AttributeChanged)
            && (is_triggered(hit.target) || hit.source.is_some_and(is_triggered))
    };
    rules
        .current(hit.definition())
        .ok()
        .filter(|rule| rule.writes_alone && !hit.has_attachments && !has_actor() && !has_trigger())
}

/// The half of a plan that needs only the slots.
#[inline(always)]
fn locate(state: &View, rules: &Rules, hit: &BareHit) -> Option<Places> {
    let rule = plannable(state, rules, hit)?;
    let parties = admit(state, rule, hit, false).ok()?;
    pass_tags(rule, parties.target).ok()?;
    place(rule, hit, parties, false)
}

/// What becomes of a hit that [`locate`] gave up on.
#[cold]
fn divert(state: &View, rules: &Rules, hit: &BareHit, landed: &mut Landed) -> Course {
    let Some(rule) = plannable(state, rules, hit) else { return Course::Transaction };
    let (course, fault) =
        match admit(state, rule, hit, false).map(|parties| pass_tags(rule, parties.target)) {
            Err(fault) => (Course::NotAdmitted, fault),
            Ok(Err(fault)) => (Course::Barred, fault),
            // Every later fault comes after `target_dead`, which depends on health at the commit.
            Ok(Ok(())) => return Course::Transaction,
        };
    *landed = Err(fault);
    course
}

/// Locates a batch, and starts to load its columns.
#[inline(never)]
fn locate_batch(
    state: &View,
    rules: &Rules,
    hits: &[BareHit],
    plans: &mut [HitPlan],
    located: &mut [Places],
    landed: &mut [Landed],
) {
    let landed = &mut landed[..hits.len()];
    for (number, ((hit, plan), places)) in hits.iter().zip(plans).zip(located).enumerate() {
        if let Some(found) = locate(state, rules, hit) {
            state.storage.prefetch_word(found.defence);
            state.storage.prefetch_word(found.source[0]);
            state.storage.prefetch_word(found.source[2]);
            (plan.course, *places) = (Course::Ready, found);
        } else {
            plan.course = divert(state, rules, hit, &mut landed[number]);
        }
    }
}

/// Works a located batch out, and starts to load the slots of the hits that follow it.
#[inline(never)]
fn work_out_batch(
    storage: &Storage,
    rules: &Rules,
    hits: &[BareHit],
    plans: &mut [HitPlan],
    located: &[Places],
    assessed: &mut [AssessedHit],
) {
    for (number, (((hit, plan), places), assessed)) in
        hits.iter().zip(plans).zip(located).zip(assessed).enumerate()
    {
        if let Some(later) = hits.get(number + BATCH) {
            later.indexes().into_iter().for_each(|index| storage.prefetch_slot(index));
        }
        (assessed.target, assessed.source, assessed.definition) =
            (hit.target, hit.source, hit.definition);
        (plan.parties, plan.definition, plan.shield_bypass) =
            (hit.indexes(), hit.definition, hit.inputs.shield_bypass);
        (plan.health, plan.shield) = (places.health, places.shield);
        if plan.course == Course::Ready {
            match work_out(storage, rules.of(hit.definition()), &hit.inputs, places, None) {
                Ok(assessment) => {
                    (plan.final_damage, assessed.assessment) = (assessment.final_damage, assessment)
                }
                Err(_) => plan.course = Course::Transaction,
            }
        }
    }
}

/// Bars each hit whose parties are the same in a comparison, with the fault of the first such.
#[inline(never)]
fn compare_batch(
    state: &View,
    comparisons: &[Comparison],
    hits: &[BareHit],
    plans: &mut [HitPlan],
    landed: &mut [Landed],
) {
    for ((hit, plan), landed) in hits.iter().zip(plans).zip(landed) {
        let is_same = |&&Comparison { attribute, .. }: &&Comparison| {
            let value = |entity| state.get(entity)?.attribute(attribute);
            hit.source.and_then(value).is_some_and(|ours| Some(ours) == value(hit.target))
        };
        if let Some(comparison) = comparisons.iter().find(is_same)
            && matches!(plan.course, Course::Ready | Course::Barred)
        {
            match comparison.fault {
                Some(fault) => (plan.course, *landed) = (Course::Barred, Err(fault)),
                None => plan.course = Course::Transaction,
            }
        }
    }
}

/// Plans the first of `hits`, as many as there are `plans`. Each half of a batch's work hides the
/// cache misses of the other, and is small enough to stay in registers.
pub(super) fn plan_hits(
    (state, rules, comparisons): (&View, &Rules, &[Comparison]),
    hits: &[BareHit],
    plans: &mut [HitPlan],
    (assessed, landed): (&mut [AssessedHit], &mut [Landed]),
) {
    let mut located = [Places::default(); BATCH];
    let batches =
        plans.chunks_mut(BATCH).zip(assessed.chunks_mut(BATCH)).zip(landed.chunks_mut(BATCH));
    for (first, ((plans, assessed), landed)) in (0..).step_by(BATCH).zip(batches) {
        let batch = &hits[first..first + plans.len()];
        locate_batch(state, rules, batch, plans, &mut located, landed);
        for comparison in comparisons {
            let parties = batch.iter().flat_map(BareHit::indexes);
            parties.for_each(|index| state.storage.prefetch_value(index, comparison.attribute));
        }
        work_out_batch(&state.storage, rules, &hits[first..], plans, &located, assessed);
        if !comparisons.is_empty() {
            compare_batch(state, comparisons, batch, plans, landed);
        }
    }
}
