//! The commit of a hit: all that depends on its target's health and shields, or on host code.
//!
//! Between transactions no attribute is over its ceiling, and a hit only lowers it. So the constant
//! bounds are enough, until a ceiling moves within the transaction.

use std::sync::Arc;

use maniple_archetypes::add_with;
use maniple_core::formula::attribute::Bounds;
use maniple_core::formula::damage::{Assessment, Landing, land};
use maniple_core::formula::finite;
use maniple_core::rules::DamageRule;
use maniple_core::{AttributeId, Cause, EntityKilled, EventData, EventKind, Fault, StageOutcome};

use super::attributes::write_value;
use super::death::{add_death_tag, emit_death, follow_death_policy};
use super::occurrence::Occurrence;
use super::stages::run_stages;
use super::transaction::{Current, Transaction, plan_holds};
use crate::log::hits::{Death, HitDetails, HitOrigin, HitRecord, LoggedHit};
use crate::plan::hit::{HitPlan, HitStep, shared_hit_reads};
use crate::plan::piece::PlanRef;
use crate::plan::plans::{PlanContext, Room};
use crate::plan::stages::{plan_hit, split_stage_words, stage_words};
use crate::read::hit::Hit;
use crate::requests::damage::BareHit;
use crate::state::rows::require;
use crate::state::view::View;

/// What a hit did.
pub(crate) struct Landed {
    assessment: Assessment,
    landing: Landing,
    stages: Option<Arc<Vec<StageOutcome>>>,
    death: Death,
}

impl Landed {
    #[inline(always)]
    pub fn record(&self, state: &View, hit: &Hit) -> HitRecord {
        let bare = BareHit::new(hit.definition, hit.target, hit.source, hit.inputs);
        let row = LoggedHit::new(&bare, hit.rule.on_death, self.assessment, self.landing);
        let (Cause { instance, flight, .. }, context) = (hit.cause.clone(), hit.context);
        let has_origin = instance.is_some() || flight.is_some() || context.is_some();
        let (source_actor, target_actor) =
            (hit.source_actor(state), state.actors.actor(hit.target));
        let has_details = self.landing.killed()
            || self.stages.is_some()
            || source_actor.or(target_actor).is_some();
        HitRecord {
            row: row.with_cause(hit.damage_type, &hit.full_cause()),
            origin: has_origin.then(|| HitOrigin { instance, flight, context: context.cloned() }),
            details: has_details.then(|| HitDetails {
                death: self.death,
                source_actor,
                target_actor,
                stages: self.stages.clone(),
            }),
        }
    }
}

/// The checks of a planned hit, in the order of their faults. `judge` is given the built-in policy
/// that denies it, if one does.
#[inline(always)]
pub(crate) fn screen_hit(
    state: &mut View,
    rule: &DamageRule,
    plan: &HitPlan,
    judge: impl FnOnce(&mut View, Option<u8>) -> Result<(), Fault>,
) -> Result<(), Fault> {
    plan.refusal.check(HitStep::Admission)?;
    judge(
        state,
        if let Some((HitStep::Policy(index), _)) = plan.refusal.0 { Some(index) } else { None },
    )?;
    plan.refusal.check(HitStep::Tags)?;
    require(state.storage.read(plan.health) > 0.0 || !rule.reject_dead, Fault::TargetDead)?;
    plan.refusal.check(HitStep::Assessment)
}

/// What `damage` would leave of the shield and health, within their constant bounds.
#[inline(always)]
pub(crate) fn landing_of(
    state: &View,
    rule: &DamageRule,
    plan: &HitPlan,
    damage: f32,
    shield_bypass: f32,
) -> Result<Landing, Fault> {
    land_within(state, rule, plan, (damage, shield_bypass), rule.shield_bounds, |_| {
        rule.health_bounds
    })
}

#[inline(always)]
fn land_within(
    state: &View,
    rule: &DamageRule,
    plan: &HitPlan,
    (damage, shield_bypass): (f32, f32),
    shield_bounds: Bounds,
    health_bounds: impl FnOnce(f32) -> Bounds,
) -> Result<Landing, Fault> {
    let shield = if rule.shield.is_some() { state.storage.read(plan.shield) } else { 0.0 };
    land(
        damage,
        shield_bypass,
        (shield, shield_bounds),
        (state.storage.read(plan.health), health_bounds),
    )
}

/// The landing where a ceiling may have moved, or is the shield itself.
#[cold]
fn landing_under_ceilings(
    tx: &Transaction,
    hit: &Hit,
    plan: &HitPlan,
    damage: f32,
) -> Result<Landing, Fault> {
    let (rule, row) = (hit.rule, tx.state.target_row(hit.target)?);
    let bounds =
        |attribute: AttributeId| tx.state.bounds(row, &tx.rules.attributes[attribute.index()]);
    let health_bounds = |shield_after| match tx.rules.attributes[rule.health.index()].ceiling {
        Some(ceiling) if Some(ceiling) == rule.shield => {
            Bounds { max: shield_after, ..rule.health_bounds }
        }
        _ => bounds(rule.health),
    };
    land_within(
        tx.state,
        rule,
        plan,
        (damage, hit.inputs.shield_bypass),
        rule.shield.map_or(Bounds::NONE, bounds),
        health_bounds,
    )
}

/// Whether the plan of a hit between these parties, with these words, still holds.
#[inline(always)]
pub(crate) fn hit_plan_holds(
    context: PlanContext,
    rule: &DamageRule,
    parties: [u32; 2],
    words: &[u32],
) -> bool {
    plan_holds(context.state, parties, split_stage_words(words).0, || {
        rule.reads | shared_hit_reads(context)
    })
}

#[inline(never)]
pub(crate) fn deal_hit(tx: &mut Transaction, hit: &Hit, ahead: PlanRef) -> Result<Landed, Fault> {
    let (rule, mut room) = (hit.rule, Room::new());
    let Current { plan, words, .. } = tx.current_plan(
        ahead.plans.hits.get(ahead.index),
        |context, _, words| hit_plan_holds(context, rule, hit.indexes(), words),
        (&mut room, stage_words(rule.planned_stages)),
        |context, words| plan_hit(context, hit, words),
    );
    screen_hit(tx.state, rule, &plan, |state, denier| match tx.host.policies.are_planned() {
        true => tx.host.accept_verdict(state, denier),
        false => tx.host.ask_policies(state, hit),
    })?;
    let mut landed = Landed {
        assessment: plan.assessment,
        landing: Landing::default(),
        stages: None,
        death: Death::NONE,
    };
    if rule.stages.is_empty() {
        landed.landing = land_hit(tx, hit, &plan, plan.assessment.final_damage)?;
    } else {
        let staged = run_stages(tx, hit, &plan, words)?;
        landed.assessment.final_damage = finite(staged.absorbed + staged.damage)?;
        finite(staged.pools_before - staged.pools_after)?;
        let landing = land_hit(tx, hit, &plan, staged.damage)?;
        landed.landing = Landing {
            shield_before: staged.pools_before,
            shield_after: staged.pools_after,
            ..landing
        };
        landed.stages = staged.listing.map(Arc::new);
    }
    if landed.landing.killed() {
        let tag_added = add_death_tag(tx, rule, hit.target)?;
        landed.death = follow_death_policy(tx, rule, hit.target, tag_added);
    }
    // A later step of this transaction can still grant a trigger.
    if (plan.may_trigger || tx.rules.grants_triggers)
        && tx.rules.triggered.contains(EventKind::DamageApplied)
    {
        add_with(&mut tx.journal.occurrences, || {
            Occurrence::of_hit(tx.rules, hit, &landed.assessment, &landed.landing)
        });
    }
    if tx.publisher.wanted().contains(EventKind::DamageApplied) {
        emit_hit(tx, hit, &landed);
    }
    if landed.landing.killed() {
        emit_kill(tx, hit, landed.death);
    }
    Ok(landed)
}

/// Lands `damage` on the shield, if the definition has one, and on health.
#[inline(always)]
fn land_hit(
    tx: &mut Transaction,
    hit: &Hit,
    plan: &HitPlan,
    damage: f32,
) -> Result<Landing, Fault> {
    let rule = hit.rule;
    let landing = match tx.journal.attributes.is_empty() && !rule.shield_caps_health {
        true => landing_of(tx.state, rule, plan, damage, hit.inputs.shield_bypass)?,
        false => landing_under_ceilings(tx, hit, plan, damage)?,
    };
    if let Some(shield) = rule.shield {
        write_value(tx, hit.target, shield, plan.shield, landing.shield_after);
    }
    write_value(tx, hit.target, rule.health, plan.health, landing.health_after);
    Ok(landing)
}

#[inline(always)]
fn emit_hit(tx: &mut Transaction, hit: &Hit, landed: &Landed) {
    if !tx.logs_at_once(EventKind::DamageApplied) {
        return hold_back_hit(tx, hit, landed);
    }
    let stamp = tx.publisher.stamp(tx.state);
    let is_kept = tx.publisher.log.push_hit(
        stamp,
        #[inline(always)]
        || landed.record(tx.state, hit),
    );
    tx.journal.logged[usize::from(is_kept)] += 1;
}

#[inline(never)]
fn hold_back_hit(tx: &mut Transaction, hit: &Hit, landed: &Landed) {
    tx.hold_back(EventData::DamageApplied(landed.record(tx.state, hit).outcome()));
}

#[inline(never)]
fn emit_kill(tx: &mut Transaction, hit: &Hit, death: Death) {
    let killed = || {
        EntityKilled::internal_new(
            hit.target,
            hit.source,
            hit.definition,
            hit.full_cause(),
            hit.context.cloned(),
        )
    };
    emit_death(tx, hit.target, death, killed);
}
