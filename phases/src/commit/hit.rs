//! The commit of a hit: all that depends on its target's health and shields, or on host code.
//!
//! Between transactions no attribute is over its ceiling, and a hit only lowers it. So the constant
//! bounds are enough, until a ceiling moves within the transaction.

use std::sync::Arc;

use maniple_archetypes::add_with;
use maniple_core::formula::attribute::Bounds;
use maniple_core::formula::damage::{Landing, land};
use maniple_core::rules::DamageRule;
use maniple_core::{AttributeId, DamageOutcome, EntityKilled, EventData, EventKind, Fault};

use super::attributes::write_value;
use super::death::{add_death_tag, emit_death, follow_death_policy};
use super::occurrence::Occurrence;
use super::stages::{Staged, run_stages};
use super::transaction::{Transaction, plan_holds};
use crate::log::hits::{Death, HitDetails, HitOrigin, LoggedHit};
use crate::plan::hit::{HitFacts, HitStep, plan_hit, shared_hit_reads};
use crate::plan::piece::PlanRef;
use crate::plan::plans::{Plan, PlanContext, Planned, with_words};
use crate::plan::stages::StageWords;

use crate::read::hit::{Hit, indexes};
use crate::state::rows::require;
use crate::state::view::View;

/// Where a request that wants its hit's outcome gets it.
pub(crate) type Report<'a> = Option<&'a mut Option<DamageOutcome>>;

/// The checks of a planned hit, in the order of their faults. `judge` is given the built-in policy
/// that denies it, if one does.
#[inline(always)]
pub(crate) fn screen_hit(
    state: &mut View,
    rule: &DamageRule,
    plan: &Plan<HitFacts>,
    judge: impl FnOnce(&mut View, Option<usize>) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let Plan { refusal, facts, .. } = plan;
    refusal.up_to(HitStep::ADMISSION)?;
    judge(
        state,
        (refusal.step < HitStep::TAGS).then(|| (refusal.step - HitStep::POLICIES) as usize),
    )?;
    refusal.up_to(HitStep::TAGS)?;
    require(state.storage.read(facts.health) > 0.0 || !rule.reject_dead, Fault::TargetDead)?;
    refusal.up_to(HitStep::ASSESSMENT)
}

/// What `damage` would leave of the shield and health, within their constant bounds. Without a shield,
/// the first of `pools` is not read.
#[inline(always)]
pub(crate) fn landing_of(
    rule: &DamageRule,
    pools: [f32; 2],
    damage: f32,
    shield_bypass: f32,
) -> Result<Landing, Fault> {
    land_within(rule, pools, (damage, shield_bypass), rule.shield_bounds, |_| rule.health_bounds)
}

#[inline(always)]
fn land_within(
    rule: &DamageRule,
    [shield, health]: [f32; 2],
    (damage, shield_bypass): (f32, f32),
    shield_bounds: Bounds,
    health_bounds: impl FnOnce(f32) -> Bounds,
) -> Result<Landing, Fault> {
    let shield = if rule.shield.is_some() { shield } else { 0.0 };
    land(damage, shield_bypass, (shield, shield_bounds), (health, health_bounds))
}

#[inline(always)]
fn pools_of(state: &View, facts: &HitFacts) -> [f32; 2] {
    [state.storage.read(facts.shield), state.storage.read(facts.health)]
}

/// Whether the plan of a hit between these parties still holds.
#[inline(always)]
pub(crate) fn hit_plan_holds(
    context: PlanContext,
    rule: &DamageRule,
    parties: [u32; 2],
    words: &[u32],
) -> bool {
    let rolls = StageWords::of_hit(rule).rolls(words);
    plan_holds(context.state, parties, rolls, || rule.reads | shared_hit_reads(context))
}

#[inline(always)]
pub(crate) fn deal_hit(
    tx: &mut Transaction,
    hit: &Hit,
    ahead: PlanRef,
    report: Report,
) -> Result<(), Fault> {
    let planned = tx.holding_plan(
        ahead.plans.hits.get(ahead.index),
        #[inline(always)]
        |context, planned| {
            hit_plan_holds(context, hit.rule, indexes(hit.source, hit.target), planned.words)
        },
        || StageWords::of_hit(hit.rule).count(),
        |context, words| plan_hit(context, hit, words),
    );
    match planned {
        Some(planned) => commit_hit(tx, hit, planned, report),
        None => plan_and_commit_hit(tx, hit, report),
    }
}

#[inline(never)]
fn plan_and_commit_hit(tx: &mut Transaction, hit: &Hit, report: Report) -> Result<(), Fault> {
    with_words(StageWords::of_hit(hit.rule).count(), |words| {
        let plan = &plan_hit(tx.plan_context(), hit, words);
        commit_hit(tx, hit, Planned { plan, words }, report)
    })
}

#[inline(never)]
fn commit_hit(
    tx: &mut Transaction,
    hit: &Hit,
    planned: Planned<HitFacts>,
    report: Report,
) -> Result<(), Fault> {
    let (rule, facts) = (hit.rule, &planned.plan.facts);
    screen_hit(
        tx.state,
        rule,
        planned.plan,
        #[inline(always)]
        |state, denier| tx.host.judge(state, hit, denier),
    )?;
    let mut staged = Staged::new(facts.assessment.final_damage);
    if !rule.stages.is_empty() {
        run_stages(tx, hit, planned, &mut staged)?;
    }
    let (mut landing, mut assessment) =
        (land_hit(tx, hit, facts, staged.damage)?, facts.assessment);
    if !rule.stages.is_empty() {
        (assessment.final_damage, [landing.shield_before, landing.shield_after]) =
            (staged.absorbed + staged.damage, staged.pools);
    }
    // A later step of this transaction can still grant a trigger.
    let may_trigger = facts.may_trigger | tx.rules.grants_triggers;
    let has_actor = !tx.state.actors.is_empty()
        || hit.context.is_some_and(|context| context.source_actor.is_some());
    if landing.killed() | has_actor | report.is_some() | tx.host.stages.listed
        || !tx.logs_at_once(EventKind::DamageApplied)
    {
        return conclude(tx, hit, LoggedHit::of(hit, assessment, landing), may_trigger, report);
    }
    if may_trigger {
        note_for_triggers(tx, &LoggedHit::of(hit, assessment, landing));
    }
    log_hit(
        tx,
        hit,
        #[inline(always)]
        || LoggedHit::of(hit, assessment, landing),
    );
    Ok(())
}

/// Lands `damage` on the shield, if the definition has one, and on health.
#[inline(always)]
fn land_hit(
    tx: &mut Transaction,
    hit: &Hit,
    facts: &HitFacts,
    damage: f32,
) -> Result<Landing, Fault> {
    let rule = hit.rule;
    let landing = match tx.journal.attributes.is_empty() && !rule.shield_caps_health {
        true => landing_of(rule, pools_of(tx.state, facts), damage, hit.inputs.shield_bypass)?,
        false => landing_under_ceilings(tx, hit, facts, damage)?,
    };
    if landing.killed() || tx.heeds(rule.written) {
        write_pools(tx, hit, facts, [landing.shield_after, landing.health_after]);
    } else {
        // Without a shield, its address is that of health.
        tx.replace_words([
            (facts.shield, landing.shield_after),
            (facts.health, landing.health_after),
        ]);
    }
    Ok(landing)
}

#[inline(never)]
fn write_pools(tx: &mut Transaction, hit: &Hit, facts: &HitFacts, [shield, health]: [f32; 2]) {
    if let Some(attribute) = hit.rule.shield {
        write_value(tx, hit.target, attribute, facts.shield, shield);
    }
    write_value(tx, hit.target, hit.rule.health, facts.health, health);
}

/// The landing where a ceiling may have moved, or is the shield itself.
#[cold]
fn landing_under_ceilings(
    tx: &Transaction,
    hit: &Hit,
    facts: &HitFacts,
    damage: f32,
) -> Result<Landing, Fault> {
    let (rule, row) = (hit.rule, tx.state.target_row(hit.target)?);
    let bounds =
        |attribute: AttributeId| tx.state.bounds(row, &tx.rules.attributes[attribute.index()]);
    let health_bounds = |shield_after| match rule.shield_caps_health {
        true => Bounds { max: shield_after, ..rule.health_bounds },
        false => bounds(rule.health),
    };
    land_within(
        rule,
        pools_of(tx.state, facts),
        (damage, hit.inputs.shield_bypass),
        rule.shield.map_or(Bounds::NONE, bounds),
        health_bounds,
    )
}

/// Puts a hit straight in the log, if it is logged. Returns whether it was kept.
#[inline(always)]
fn log_hit(tx: &mut Transaction, hit: &Hit, row: impl FnOnce() -> LoggedHit) -> bool {
    if !tx.publisher.logged.contains(EventKind::DamageApplied) {
        return false;
    }
    let stamp = tx.publisher.stamp(tx.state);
    let is_kept = tx.publisher.log.push_hit(stamp, row);
    if is_kept && let Some(origin) = HitOrigin::of(hit) {
        tx.publisher.log.hits.add_origin(origin);
    }
    tx.journal.logged[usize::from(is_kept)] += 1;
    is_kept
}

#[inline(always)]
fn note_for_triggers(tx: &mut Transaction, row: &LoggedHit) {
    if tx.rules.triggered.contains(EventKind::DamageApplied) {
        add_with(
            &mut tx.journal.occurrences,
            #[inline(always)]
            || Occurrence::of_hit(tx.rules, row),
        );
    }
}

/// The end of a hit that kills, or that needs the whole outcome.
#[inline(never)]
fn conclude(
    tx: &mut Transaction,
    hit: &Hit,
    row: LoggedHit,
    may_trigger: bool,
    report: Report,
) -> Result<(), Fault> {
    let (mut death, killed) = (Death::NONE, row.killed());
    let stages = (tx.host.stages.listed && !hit.rule.stages.is_empty())
        .then(|| Arc::new(std::mem::take(&mut tx.journal.stages)));
    if killed {
        let tag_added = add_death_tag(tx, hit.rule, hit.target)?;
        death = follow_death_policy(tx, hit.rule, hit.target, tag_added);
    }
    if may_trigger {
        note_for_triggers(tx, &row);
    }
    let details = HitDetails {
        death,
        source_actor: hit.source_actor(tx.state),
        target_actor: tx.state.actors.actor(hit.target),
        stages,
    };
    let details = (!details.is_empty()).then_some(details);
    let outcome = || row.outcome(HitOrigin::of(hit).as_ref(), details.as_ref());
    if let Some(report) = report {
        *report = Some(outcome());
    }
    if !tx.logs_at_once(EventKind::DamageApplied) {
        if tx.publisher.wanted().contains(EventKind::DamageApplied) {
            tx.hold_back(EventData::DamageApplied(outcome()));
        }
    } else if log_hit(tx, hit, || row)
        && let Some(details) = details
    {
        tx.publisher.log.hits.add_details(details);
    }
    if killed {
        emit_death(tx, hit.target, death, || {
            EntityKilled::internal_new(
                hit.target,
                hit.source,
                hit.definition,
                hit.cause(),
                hit.context.cloned(),
            )
        });
    }
    Ok(())
}
