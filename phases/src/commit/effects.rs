//! The commit of an application.

use maniple_core::{
    ActorId, EffectExecuted, EffectId, EffectOutcome, Entity, EventData, EventKind, Fault,
    RemovalReason,
};

use super::body::{EffectBody, run_body, spread};
use super::flights::launch;
use super::instances::apply_persistent;
use super::removal::{cancel_classes, remove_instance};
use super::transaction::{Current, Transaction, plan_holds};
use crate::host::receiver::{ReceivedEffect, ReceivedHit};
use crate::plan::effect::{Application, Payload, effect_reads, plan_effect};
use crate::plan::piece::PlanRef;
use crate::plan::plans::Room;
use crate::read::hit::indexes;
use crate::requests::effects::RemoveEffect;
use crate::state::captures::{CapturedHit, CapturedHitRef};
use crate::state::rows::require;
use crate::state::view::View;

#[inline(never)]
pub(crate) fn apply_effect(
    tx: &mut Transaction,
    effect: EffectId,
    target: Entity,
    application: &Application,
    ahead: PlanRef,
) -> Result<EffectOutcome, Fault> {
    let (rules, mut room) = (tx.rules, Room::new());
    let rule = rules.of(effect);
    let payload = Payload::of_effect(rules, rule);
    let Current { plan, words, next } = tx.current_plan(
        ahead.plans.effects.get(ahead.index),
        |context, plan, _| {
            plan_holds(context.state, indexes(application.source, target), plan.rolls, || {
                effect_reads(rules, rule, &payload)
            })
        },
        (&mut room, payload.words()),
        |context, words| plan_effect(context, rule, &payload, Some(target), application, words),
    );
    let applies = plan.applies?;
    tx.spend_rolls(plan.rolls);
    if applies {
        let ((values, hit), source) = (payload.unpack(words, application), application.source);
        let body = EffectBody { effect, rule, target, source, instance: None, values, hit };
        if rule.is_persistent() {
            return apply_persistent(tx, &body, application);
        }
        cancel_classes(tx, rule, target, None);
        tx.emit(EventKind::EffectExecuted, |_| {
            EventData::EffectExecuted(EffectExecuted::internal_new(target, source, effect))
        });
        run_body(tx, &body, ahead.at(next))?;
        if let Some(projectile) = rule.projectile {
            launch(tx, rules.resolve(projectile)?, target, application, Some(effect))?;
        }
        if let Some(area) = &rule.area {
            spread(tx, area, target, application, values)?;
        }
    }
    Ok(EffectOutcome::internal_new(effect, applies, None, None, 0))
}

/// Gives the receiver an instant effect on an actor that has no entity.
#[inline(never)]
pub(crate) fn deliver(
    tx: &mut Transaction,
    effect: EffectId,
    actor: ActorId,
    application: &Application,
) -> Result<EffectOutcome, Fault> {
    let (rule, mut room) = (tx.rules.of(effect), Room::new());
    require(
        !rule.is_persistent() && rule.projectile.is_none() && rule.area.is_none(),
        Fault::TargetRequired,
    )?;
    let payload = Payload::of_effect(tx.rules, rule);
    let words = room.zeroed(payload.words());
    let plan = plan_effect(tx.plan_context(), rule, &payload, None, application, words);
    let applies = plan.applies?;
    tx.spend_rolls(plan.rolls);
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
                let [amount, penetration, shield_bypass] = authored.numbers(values);
                let (CapturedHitRef { definition, crit_roll, .. }, damage_type) =
                    (hit, authored.damage_type);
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
    Ok(EffectOutcome::internal_new(effect, applies, None, None, 0))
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
