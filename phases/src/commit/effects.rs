//! The commit of an application.

use std::sync::Arc;

use maniple_core::formula::damage::{Inputs, NO_ROLL};
use maniple_core::formula::motion::canonical;
use maniple_core::formula::rare;
use maniple_core::rules::EffectRule;
use maniple_core::{
    ActorId, Context, EffectExecuted, EffectId, EffectLanded, EffectOutcome, Entity, EventData,
    EventKind, Fault, ReadSet, RemovalReason,
};

use super::audit::audit_try;
use super::body::{EffectBody, run_body};
use super::instances::apply_persistent;
use super::removal::{cancel_classes, remove_instance};
use super::sequel::run_whole_body;
use super::timers::{is_group_running, set_group};
use super::transaction::{Transaction, plan_holds};
use super::zones::close_zone;
use crate::host::receiver::{ReceivedEffect, ReceivedHit};
use crate::plan::effect::{
    Application, Delivery, EffectFacts, Payload, check_request, effect_reads, is_sure, plan_effect,
    plan_on_ground,
};
use crate::plan::piece::PlanRef;
use crate::plan::plans::{Plan, Planned, with_words};
use crate::plan::source::copy_of;
use crate::read::batch::Batch;
use crate::read::formulas::sample_one;
use crate::read::hit::{Hit, indexes};
use crate::requests::damage::CapturedSource;
use crate::requests::effects::RemoveEffect;
use crate::state::captures::{CapturedHit, CapturedHitRef};
use crate::state::rows::{NOBODY, require};
use crate::state::view::View;

/// `report` begins as the outcome of an effect that does not apply. The target `NOBODY` is the ground, and has
/// no plan ahead.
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
    if rule.has_prelude || target == NOBODY {
        return apply_after_prelude(tx, effect, target, application, report);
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

/// The context of an application with an effect's `params`, if it has any.
fn with_params(
    tx: &mut Transaction,
    rule: &EffectRule,
    target: Option<Entity>,
    application: &Application,
) -> Result<Option<Arc<Context>>, Fault> {
    if rule.params.is_empty() {
        return Ok(application.context.cloned());
    }
    let mut context = Context::extended(application.context(), []);
    for (param, magnitude) in &rule.params {
        let (value, rolls) =
            sample_one(tx.state, magnitude, [application.source, target], application.context());
        tx.spend_rolls(rolls);
        context = context.with_param(*param, value?);
    }
    Ok(Some(Arc::new(context)))
}

/// For an effect with a shared cooldown or `params`, and for any on the ground.
#[inline(never)]
fn apply_after_prelude(
    tx: &mut Transaction,
    effect: EffectId,
    target: Entity,
    application: &Application,
    report: Option<&mut EffectOutcome>,
) -> Result<(), Fault> {
    let (rule, entity) = (tx.rules.of(effect), (target != NOBODY).then_some(target));
    check_request(tx.state, entity, application)?;
    let ground = match entity {
        Some(_) => None,
        None => {
            tx.state
                .point_of(application.source, application.context())
                .ok_or(Fault::StaleTarget)?;
            Some(rule.ground_program.as_ref().ok_or(Fault::TargetRequired)?)
        }
    };
    let cooldown = rule.shared_cooldown.as_ref().filter(|_| tx.state.contains(target));
    if cooldown.is_some_and(|(group, _)| is_group_running(tx, target, *group)) {
        return Ok(());
    }
    let context = with_params(tx, rule, entity, application)?;
    let application = &Application { context: context.as_ref(), ..*application };
    with_words(Payload::of_effect(tx.rules, rule).words(), |words| {
        let plan = &match ground {
            Some(program) => plan_on_ground(tx.state, rule, program, application, words),
            None => plan_effect(tx.plan_context(), rule, entity, application, words),
        };
        if let Some((group, time)) = cooldown.filter(|_| plan.facts.applies) {
            set_group(tx, target, *group, [time.value(bytemuck::cast_slice(words)); 2]);
        }
        commit_effect(
            tx,
            (effect, rule),
            target,
            application,
            Planned { plan, words },
            PlanRef::NONE,
            report,
        )
    })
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
    tx.spend_rolls(rolls);
    refusal.any()?;
    if tx.state.audit.is_on {
        audit_try(rare(&mut *tx), effect, target, application, applies);
    }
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
        if rule.has_sequel {
            return execute_whole(tx, &body(), application, hit_plan);
        }
        begin_instant(tx, &body(), true);
        run_body(tx, &body(), hit_plan, None)?;
    }
    Ok(())
}

#[inline(always)]
fn begin_instant(
    tx: &mut Transaction,
    &EffectBody { effect, rule, target, source, .. }: &EffectBody,
    is_whole: bool,
) {
    if is_whole {
        cancel_classes(tx, rule, target, None);
    }
    tx.emit(EventKind::EffectExecuted, |_| {
        EventData::EffectExecuted(EffectExecuted::internal_new(target, source, effect))
    });
}

#[inline(never)]
fn execute_whole(
    tx: &mut Transaction,
    body: &EffectBody,
    application: &Application,
    hit_plan: PlanRef,
) -> Result<(), Fault> {
    if body.target == NOBODY {
        tx.emit(EventKind::EffectLanded, |state| {
            let point =
                state.point_of(body.source, application.context()).expect("the ground has a point");
            EventData::EffectLanded(EffectLanded::internal_new(
                canonical(point),
                body.source,
                body.effect,
            ))
        });
    } else {
        begin_instant(tx, body, application.delivery != Delivery::Burst);
    }
    run_whole_body(tx, body, application, hit_plan)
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
        !rule.is_persistent() && !rule.has_sequel && rule.shared_cooldown.is_none(),
        Fault::TargetRequired,
    )?;
    let context = with_params(tx, rule, None, application)?;
    let application = &Application { context: context.as_ref(), ..*application };
    let payload = Payload::of_effect(tx.rules, rule);
    let words = &mut vec![0; payload.words()];
    let Plan { refusal, facts: EffectFacts { applies, rolls }, .. } =
        plan_effect(tx.plan_context(), rule, None, application, words);
    tx.spend_rolls(rolls);
    refusal.any()?;
    if applies {
        let (values, hit) = payload.unpack(words, application);
        let damage = rule.damage.as_ref().zip(hit).map(|(authored, captured)| {
            let hit = Hit {
                effect: Some(effect),
                ..Hit::authored(tx.rules, authored, values, captured, NOBODY)
            };
            receive_hit(tx, &hit, captured, actor)
        });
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
            damage: damage.transpose()?,
            context: application.context.cloned(),
        };
        tx.host.ask_receiver(tx.state, &received)?;
    }
    Ok(applies)
}

/// Has the policies judge a hit on an actor that has no entity, and rolls for it if it passes.
fn receive_hit(
    tx: &mut Transaction,
    hit: &Hit,
    captured: CapturedHitRef,
    actor: ActorId,
) -> Result<ReceivedHit, Fault> {
    if !tx.host.policies.is_empty() {
        tx.host.ask_policies(tx.state, hit, Some(actor))?;
    }
    let Inputs { amount, penetration, shield_bypass, mut crit_roll } = hit.inputs;
    if crit_roll == NO_ROLL && captured.values.crit_chance > 0.0 {
        let mut batch = Batch::new(tx.state);
        batch.hold(hit.source, None, None, ReadSet::DICE);
        crit_roll = batch.dice[0].fraction();
        let rolls = batch.take_rolls(0, true);
        tx.spend_rolls(rolls);
    }
    let remains = hit.source.map(|source| copy_of(tx.state, source));
    let (source, crit_roll) =
        (CapturedSource { remains, ..CapturedHit::from(captured).source }, crit_roll.min(1.0));
    let Hit { definition, damage_type, .. } = *hit;
    Ok(ReceivedHit {
        definition,
        amount,
        penetration,
        shield_bypass,
        damage_type,
        crit_roll,
        source,
    })
}

pub(crate) fn remove_effect(tx: &mut Transaction, request: &RemoveEffect) -> Result<(), Fault> {
    if !tx.state.zones.by_id.is_empty() && close_zone(tx, request.id, RemovalReason::Removed) {
        return Ok(());
    }
    let View { owners, storage, effects, .. } = &mut *tx.state;
    let entity = request.entity.or_else(|| owners.find(storage, effects, request.id));
    let entity = entity.filter(|&entity| tx.state.contains(entity)).ok_or(Fault::NotFound)?;
    let found = tx.state.effects.find(entity.index(), request.id);
    let node = found
        .filter(|&node| !tx.state.effects.instances[node].is_expiring())
        .ok_or(Fault::NotFound)?;
    remove_instance(tx, entity, node, RemovalReason::Removed);
    Ok(())
}
