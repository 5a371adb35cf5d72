//! The commit of a hit: all that depends on its target's health and shields, or on host code.
//!
//! Between transactions no attribute is over its ceiling, and a hit only lowers it. So the constant
//! bounds are enough, until a ceiling moves within the transaction.

use std::sync::Arc;

use maniple_archetypes::add_with;
use maniple_core::formula::damage::{
    Assessment, Landing, Loss, NO_ROLL, land_plainly, overkill, split,
};
use maniple_core::formula::finite;
use maniple_core::formula::rolls::Dice;
use maniple_core::rules::{DamageRule, Rolling, Round, Rules};
use maniple_core::{DamageOutcome, Entity, EntityKilled, EventData, EventKind, Fault};

use super::attributes::{is_fatal, lower_pool, note_drain};
use super::death::{add_death_tag, credited, death_policy, emit_death, follow_death_policy};
use super::journal::Kill;
use super::occurrence::Occurrence;
use super::stages::{Staged, run_stages};
use super::transaction::{Transaction, plan_holds};
use super::wards::Warded;
use crate::log::hits::{Death, HitDetails, HitOrigin, LoggedHit};
use crate::plan::gamble::Gamble;
use crate::plan::hit::{HitFacts, HitStep, plan_hit, shared_hit_reads};
use crate::plan::piece::PlanRef;
use crate::plan::plans::{Plan, PlanContext, Planned, with_words};
use crate::plan::stages::StageWords;
use crate::read::batch::Rolls;
use crate::read::hit::{Hit, indexes};
use crate::state::rows::require;
use crate::state::view::View;

/// Where a request that wants its hit's outcome gets it.
pub(crate) type Report<'a> = Option<&'a mut Option<DamageOutcome>>;

/// The checks of a planned hit that come before any roll, in the order of their faults. `judge` is
/// given the built-in policy that denies it, if one does.
#[inline(always)]
pub(crate) fn screen_hit(
    state: &mut View,
    (rules, rule): (&Rules, &DamageRule),
    target: Entity,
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
    let is_empty = state.storage.read(facts.health) <= 0.0;
    let is_dead =
        if rules.has_doubtful_lives { is_dead_to(state, rule, target, is_empty) } else { is_empty };
    require(!(is_dead && rule.reject_dead), Fault::TargetDead)
}

/// Whether a hit finds its target dead, where its `health` may be no life, or one of several.
#[inline(never)]
fn is_dead_to(state: &View, rule: &DamageRule, target: Entity, is_empty: bool) -> bool {
    let unit = state.get(target).expect("the plan found the target");
    if unit.lives_under(rule) {
        is_empty || unit.has_lost_life_but(rule.health)
    } else {
        unit.is_dead()
    }
}

/// What `damage` would leave of the shield and health, unless that takes more than arithmetic. Without
/// a shield, the first of `pools` is not read.
#[inline(always)]
pub(crate) fn plain_landing(
    rule: &DamageRule,
    [shield, health]: [f32; 2],
    damage: f32,
    shield_bypass: f32,
) -> Option<Landing> {
    let shield = if rule.shield.is_some() { shield } else { 0.0 };
    land_plainly(damage, shield_bypass, (shield, rule.least[0]), (health, rule.least[1]))
}

/// Whether the plan of a hit between these parties still holds.
#[inline(always)]
pub(crate) fn hit_plan_holds(
    context: PlanContext,
    rule: &DamageRule,
    parties: [u32; 2],
    Planned { plan, words }: Planned<HitFacts>,
) -> bool {
    let rolls = match plan.facts.rolling {
        Rolling::InPlan => StageWords::of_hit(rule, Rolling::InPlan).rolls(words),
        _ => Rolls::NONE,
    };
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
            hit_plan_holds(context, hit.rule, indexes(hit.source, hit.target), planned)
        },
        || StageWords::of_hit(hit.rule, hit.rolling()).count(),
        |context, words| plan_hit(context, hit, words),
    );
    match planned {
        Some(planned) => commit_hit(tx, hit, planned, report),
        None => plan_and_commit_hit(tx, hit, report),
    }
}

#[inline(never)]
fn plan_and_commit_hit(tx: &mut Transaction, hit: &Hit, report: Report) -> Result<(), Fault> {
    with_words(StageWords::of_hit(hit.rule, hit.rolling()).count(), |words| {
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
    let (rule, mut facts) = (hit.rule, &planned.plan.facts);
    screen_hit(
        tx.state,
        (tx.rules, rule),
        hit.target,
        planned.plan,
        #[inline(always)]
        |state, denier| tx.host.judge(state, hit, denier),
    )?;
    let rolled;
    match facts.rolling {
        Rolling::Never => {}
        Rolling::AtCommit => {
            rolled = roll_critical(tx, hit, planned)?;
            facts = &rolled;
        }
        Rolling::InPlan => spend_planned_rolls(tx, hit, planned),
    }
    planned.plan.refusal.up_to(HitStep::ASSESSMENT)?;
    let mut staged = Staged::new(facts.assessment.final_damage);
    if !rule.stages.is_empty() {
        run_stages(tx, hit, planned, &mut staged)?;
    }
    let pools = [facts.shield, facts.health].map(|address| tx.state.storage.read(address));
    let plain = plain_landing(rule, pools, staged.damage, hit.inputs.shield_bypass);
    let Some(landing) = plain.filter(|_| {
        tx.journal.attributes.is_empty()
            && !tx.heeds(rule.written)
            && !(facts.may_trigger & tx.rules.has_wards)
    }) else {
        return land_in_full(tx, hit, facts, staged, report);
    };
    // Without a shield, its address is that of health.
    tx.replace_words([(facts.shield, landing.shield.after), (facts.health, landing.health.after)]);
    publish_hit(
        tx,
        hit,
        facts,
        #[inline(always)]
        || row_of(hit, facts, &staged, landing),
        report,
    )
}

#[inline(never)]
fn roll_critical(
    tx: &mut Transaction,
    hit: &Hit,
    planned: Planned<HitFacts>,
) -> Result<HitFacts, Fault> {
    let (gamble, mut facts) = (Gamble::of(planned.words), planned.plan.facts);
    if let Some(roller) = gamble.roller(hit.source, hit.target) {
        let before = tx.state.roll_count(roller.index());
        gamble.settle(Dice::new(tx.state.seed, roller, before), &mut facts.assessment);
        tx.spend_rolls(Rolls { before, made: 1, roller: roller.index() });
    }
    finite(facts.assessment.final_damage).and(Ok(facts))
}

#[inline]
fn spend_planned_rolls(
    tx: &mut Transaction,
    hit: &Hit,
    Planned { plan, words }: Planned<HitFacts>,
) {
    let mut rolls = StageWords::of_hit(hit.rule, Rolling::InPlan).rolls(words);
    if tx.host.stages.listed && plan.refusal.step > HitStep::ASSESSMENT {
        // The stages are planned again, and roll then.
        rolls.made =
            u32::from(hit.inputs.crit_roll == NO_ROLL && plan.facts.assessment.crit_chance > 0.0);
    }
    tx.spend_rolls(rolls);
}

#[inline(always)]
fn row_of(hit: &Hit, facts: &HitFacts, staged: &Staged, mut landing: Landing) -> LoggedHit {
    let mut assessment = facts.assessment;
    if !hit.rule.stages.is_empty() {
        (assessment.final_damage, landing.shield) = (staged.absorbed + staged.damage, staged.pools);
    }
    LoggedHit::of(hit, assessment, landing)
}

/// Lands a hit that may kill, meets a ward, a large value or a ceiling that has moved, or whose writes lead to more.
#[inline(never)]
fn land_in_full(
    tx: &mut Transaction,
    hit: &Hit,
    facts: &HitFacts,
    staged: Staged,
    report: Report,
) -> Result<(), Fault> {
    let (rule, target) = (hit.rule, hit.target);
    let row = match (facts.may_trigger && tx.rules.has_wards).then(|| Warded::of(tx, hit)).flatten()
    {
        Some(warded) => land_through(tx, hit, facts, staged, warded)?,
        None => {
            let (shield, [_, to_health]) = lower_shield(tx, hit, facts, staged.damage)?;
            row_of(hit, facts, &staged, lower_health(tx, hit, facts, shield, to_health)?)
        }
    };
    let health = row.health();
    if is_fatal(tx, target, rule.health, health, |unit| unit.lives_under(rule)) {
        let row = row.with_kill(Some(death_policy(tx, rule, target)));
        return conclude(tx, hit, row, facts.may_trigger | tx.rules.grants_triggers, report);
    }
    publish_hit(tx, hit, facts, || row.clone(), report)
}

/// Returns what the definition's own shield lost, and how `damage` is split between it and health.
#[inline(always)]
fn lower_shield(
    tx: &mut Transaction,
    hit: &Hit,
    facts: &HitFacts,
    damage: f32,
) -> Result<(Loss, [f32; 2]), Fault> {
    let held = hit.rule.shield.map_or(0.0, |_| tx.state.storage.read(facts.shield));
    let (parts, mut shield) = (split(damage, hit.inputs.shield_bypass, held), Loss::default());
    if let Some(attribute) = hit.rule.shield {
        shield = lower_pool(tx, hit.target, attribute, facts.shield, parts[0])?;
        note_drain(tx, hit.target, attribute, shield);
    }
    Ok((shield, parts))
}

#[inline(always)]
fn lower_health(
    tx: &mut Transaction,
    hit: &Hit,
    facts: &HitFacts,
    shield: Loss,
    damage: f32,
) -> Result<Landing, Fault> {
    let health = lower_pool(tx, hit.target, hit.rule.health, facts.health, damage)?;
    Ok(Landing { shield, health, overkill: overkill(damage, health.before) })
}

#[inline(never)]
fn land_through(
    tx: &mut Transaction,
    hit: &Hit,
    facts: &HitFacts,
    staged: Staged,
    mut warded: Warded,
) -> Result<LoggedHit, Fault> {
    let damage = warded.run(tx, hit, Round::Adjust, staged.damage)?;
    let (shield, [absorbed, left]) = lower_shield(tx, hit, facts, damage)?;
    warded.passing = damage * hit.inputs.shield_bypass;
    let left = warded.run(tx, hit, Round::Last, left)?;
    let landing = lower_health(tx, hit, facts, staged.pools.plus(shield).plus(warded.pools), left)?;
    warded.finish(tx, hit);
    let final_damage = finite(((staged.absorbed + absorbed) + warded.absorbed) + left)?;
    if hit.rule.stages.is_empty() {
        tx.journal.stages.clear();
    }
    tx.journal.stages.append(&mut warded.listed);
    Ok(LoggedHit::of(hit, Assessment { final_damage, ..facts.assessment }, landing))
}

/// The end of a hit that kills no one.
#[inline(always)]
fn publish_hit(
    tx: &mut Transaction,
    hit: &Hit,
    facts: &HitFacts,
    row: impl Fn() -> LoggedHit,
    report: Report,
) -> Result<(), Fault> {
    // A later step of this transaction can still grant a trigger.
    let may_trigger = facts.may_trigger | tx.rules.grants_triggers;
    let has_actor = !tx.state.actors.is_empty()
        || hit.context.is_some_and(|context| context.source_actor.is_some());
    if has_actor | report.is_some() | tx.host.stages.listed
        || !tx.logs_at_once(EventKind::DamageApplied)
    {
        return conclude(tx, hit, row(), may_trigger, report);
    }
    if may_trigger {
        note_for_triggers(tx, &row());
    }
    #[expect(clippy::redundant_closure, reason = "it makes the row where the log keeps it")]
    log_hit(
        tx,
        hit,
        #[inline(always)]
        || row(),
    );
    Ok(())
}

/// Puts a hit straight in the log, if it is logged. Returns whether it was kept.
#[inline(always)]
fn log_hit(tx: &mut Transaction, hit: &Hit, row: impl FnOnce() -> LoggedHit) -> bool {
    if !tx.publisher.logged.contains(EventKind::DamageApplied) {
        return false;
    }
    let stamp = tx.publisher.stamp(tx.state);
    if !tx.publisher.log.admit_hit(stamp) {
        tx.journal.logged[0] += 1;
        return false;
    }
    tx.journal.logged[1] += 1;
    let position = tx.state.positions.point_of(hit.target);
    tx.publisher.log.hits.push(
        row,
        #[inline(always)]
        || HitOrigin::of(hit),
        position,
    );
    true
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
    // A refused hit can leave its definition's stages behind, but never those of instances.
    let met_wards = || tx.journal.stages.last().is_some_and(|stage| stage.effect.is_some());
    let stages = (tx.host.stages.listed && (!hit.rule.stages.is_empty() || met_wards()))
        .then(|| Arc::new(std::mem::take(&mut tx.journal.stages)));
    if killed {
        tx.journal.killed.retain(|kill| kill.entity != hit.target);
        tx.journal.killed.push(Kill {
            entity: hit.target,
            definition: hit.definition,
            is_declared: true,
        });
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
    let outcome = |state: &View| {
        let position = state.positions.get(hit.target);
        row.outcome(HitOrigin::of(hit).as_ref(), details.as_ref(), position)
    };
    if let Some(report) = report {
        *report = Some(outcome(tx.state));
    }
    if !tx.logs_at_once(EventKind::DamageApplied) {
        if tx.publisher.wanted().contains(EventKind::DamageApplied) {
            tx.hold_back(EventData::DamageApplied(outcome(tx.state)));
        }
    } else if log_hit(tx, hit, || row)
        && let Some(details) = details
    {
        tx.publisher.log.hits.add_details(details);
    }
    if killed {
        emit_death(tx, hit.target, death, |state| {
            EntityKilled::internal_new(
                hit.target,
                hit.source,
                hit.definition,
                hit.cause(),
                hit.context.cloned(),
                credited(state, hit.source),
            )
        });
    }
    Ok(())
}
