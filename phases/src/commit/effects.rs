//! The commit of an application.

use maniple_core::formula::damage::Inputs;
use maniple_core::rules::EffectRule;
use maniple_core::{
    ActorId, EffectExecuted, EffectId, EffectOutcome, Entity, EventData, EventKind, Fault,
    RemovalReason,
};

use super::body::{EffectBody, run_body, spread};
use super::flights::launch;
use super::instances::apply_persistent;
use super::removal::{cancel_classes, remove_instance};
use super::transaction::{Transaction, plan_holds};
use crate::host::receiver::{ReceivedEffect, ReceivedHit};
use crate::plan::effect::{Application, EffectFacts, Payload, effect_reads, is_sure, plan_effect};
use crate::plan::piece::PlanRef;
use crate::plan::plans::{Plan, Planned, with_words};
use crate::read::hit::indexes;
use crate::requests::effects::RemoveEffect;
use crate::state::captures::CapturedHit;
use crate::state::rows::require;
use crate::state::view::View;

/// `report` begins as the outcome of an effect that does not apply.
#[inline(always)]
pub(crate) fn apply_effect(
    tx: &mut Transaction,
    effect: EffectId,
    target: Entity,
    application: &Application,
    ahead: PlanRef,
    report: Option<&mut EffectOutcome>,
) -> Result<(), Fault> {
    let (rules, rule) = (tx.rules, tx.rules.of(effect));
    let planned = tx.holding_plan(
        ahead.plans.effects.get(ahead.index),
        #[inline(always)]
        |context, planned| {
            plan_holds(
                context.state,
                indexes(application.source, target),
                planned.plan.facts.rolls,
                || effect_reads(rules, rule),
            )
        },
        || Payload::of_effect(rules, rule).words(),
        |context, words| plan_effect(context, rule, Some(target), application, words),
    );
    match planned {
        Some(planned) => commit_effect(
            tx,
            (effect, rule),
            target,
            application,
            planned,
            ahead.at(planned.plan.next),
            report,
        ),
        None => plan_and_commit_effect(tx, effect, target, application, report),
    }
}

#[inline(never)]
fn plan_and_commit_effect(
    tx: &mut Transaction,
    effect: EffectId,
    target: Entity,
    application: &Application,
    report: Option<&mut EffectOutcome>,
) -> Result<(), Fault> {
    let rule = tx.rules.of(effect);
    if is_sure(tx.plan_context(), rule, target, application) {
        debug_assert_eq!(
            plan_effect(tx.plan_context(), rule, Some(target), application, &mut []),
            Plan::SURE
        );
        let planned = Planned { plan: &Plan::SURE, words: &[] };
        return commit_effect(
            tx,
            (effect, rule),
            target,
            application,
            planned,
            PlanRef::NONE,
            report,
        );
    }
    with_words(
        Payload::of_effect(tx.rules, rule).words(),
        #[inline(always)]
        |words| {
            let plan = &plan_effect(tx.plan_context(), rule, Some(target), application, words);
            commit_effect(
                tx,
                (effect, rule),
                target,
                application,
                Planned { plan, words },
                PlanRef::NONE,
                report,
            )
        },
    )
}

/// `hit_plan` is that of its hit.
#[inline(always)]
fn commit_effect(
    tx: &mut Transaction,
    (effect, rule): (EffectId, &EffectRule),
    target: Entity,
    application: &Application,
    planned: Planned<EffectFacts>,
    hit_plan: PlanRef,
    mut report: Option<&mut EffectOutcome>,
) -> Result<(), Fault> {
    let Plan { refusal, facts: EffectFacts { applies, rolls }, .. } = *planned.plan;
    refusal.any()?;
    tx.spend_rolls(rolls);
    if applies {
        report.iter_mut().for_each(|outcome| outcome.applied = true);
        let ((values, hit), source) = (
            Payload::of_effect(tx.rules, rule).unpack(planned.words, application),
            application.source,
        );
        let body = || EffectBody { effect, rule, target, source, instance: None, values, hit };
        if rule.is_persistent() {
            return apply_persistent(tx, &body(), application, report);
        }
        cancel_classes(tx, rule, target, None);
        tx.emit(EventKind::EffectExecuted, |_| {
            EventData::EffectExecuted(EffectExecuted::internal_new(target, source, effect))
        });
        run_body(tx, &body(), hit_plan)?;
        if let Some(projectile) = rule.projectile {
            launch(tx, tx.rules.resolve(projectile)?, target, application, Some(effect))?;
        }
        if let Some(area) = &rule.area {
            spread(tx, area, target, application, values)?;
        }
    }
    Ok(())
}

/// Gives the receiver an instant effect on an actor that has no entity, and returns whether it applies.
#[inline(never)]
pub(crate) fn deliver(
    tx: &mut Transaction,
    effect: EffectId,
    actor: ActorId,
    application: &Application,
) -> Result<bool, Fault> {
    let rule = tx.rules.of(effect);
    require(
        !rule.is_persistent() && rule.projectile.is_none() && rule.area.is_none(),
        Fault::TargetRequired,
    )?;
    let payload = Payload::of_effect(tx.rules, rule);
    let words = &mut vec![0; payload.words()];
    let Plan { refusal, facts: EffectFacts { applies, rolls }, .. } =
        plan_effect(tx.plan_context(), rule, None, application, words);
    refusal.any()?;
    tx.spend_rolls(rolls);
    if applies {
        let (values, hit) = payload.unpack(words, application);
        let received = ReceivedEffect {
            actor,
            source: application.source,
            effect,
            changes: rule
                .changes
                .iter()
                .map(|change| (change.attribute, change.op, change.magnitude.value(values)))
                .collect(),
            remove_tags: rule.remove_tags.clone(),
            add_tags: rule.add_tags.clone(),
            damage: rule.damage.as_ref().zip(hit).map(|(authored, hit)| {
                let Inputs { amount, penetration, shield_bypass, crit_roll } =
                    authored.inputs(values, hit.crit_roll);
                let (definition, damage_type) = (hit.definition, authored.damage_type);
                ReceivedHit {
                    definition,
                    amount,
                    penetration,
                    shield_bypass,
                    damage_type,
                    crit_roll,
                    source: CapturedHit::from(hit).source,
                }
            }),
            context: application.context.cloned(),
        };
        tx.host.ask_receiver(tx.state, &received)?;
    }
    Ok(applies)
}

pub(crate) fn remove_effect(tx: &mut Transaction, request: &RemoveEffect) -> Result<(), Fault> {
    let View { owners, storage, effects, .. } = &mut *tx.state;
    let entity = request.entity.or_else(|| owners.find(storage, effects, request.id));
    let entity = entity.filter(|&entity| tx.state.contains(entity)).ok_or(Fault::NotFound)?;
    let found = tx
        .state
        .effects
        .instances
        .iter(entity.index())
        .find(|(_, instance)| { instance.id } == request.id);
    let (node, _) = found.filter(|(_, instance)| !instance.is_expiring()).ok_or(Fault::NotFound)?;
    remove_instance(tx, entity, node, RemovalReason::Removed);
    Ok(())
}
