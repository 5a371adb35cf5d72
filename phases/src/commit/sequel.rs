//! A body that goes on after its hit, or that lands without an entity.

use std::sync::Arc;

use maniple_core::{
    Around, Context, DamageOutcome, EffectFailed, EffectId, Entity, EventData, EventKind, Fault,
};

use super::ability_changes::run_ability_change;
use super::areas::spread;
use super::body::{EffectBody, run_body};
use super::death::doom;
use super::flights::launch;
use super::journal::{Chore, Deed, Errand};
use super::moves::run_move;
use super::summons::ask_for_summons;
use super::transaction::Transaction;
use crate::plan::effect::{Application, Delivery};
use crate::plan::piece::PlanRef;
use crate::state::rows::{NOBODY, require};

/// Runs every step of a body that its target and its delivery allow. `ahead` is the plan of its hit.
#[inline(never)]
pub(crate) fn run_whole_body(
    tx: &mut Transaction,
    body: &EffectBody,
    application: &Application,
    ahead: PlanRef,
) -> Result<(), Fault> {
    let (EffectBody { effect, rule, target, .. }, mut outcome) = (*body, None);
    let is_burst = application.delivery == Delivery::Burst;
    let mut is_struck = !is_burst && target != NOBODY;
    if is_struck {
        require(
            !(rule.destroys && tx.state.doomed.contains(target.index())),
            Fault::AwaitingDestruction,
        )?;
        if let Err(fault) =
            run_body(tx, body, ahead, (!rule.hit_params.is_empty()).then_some(&mut outcome))
        {
            survive_refusal(tx, effect, target, application, fault)?;
            is_struck = false;
        }
    }
    let is_whole = is_struck || target == NOBODY;
    if is_struck {
        rule.ability_changes
            .iter()
            .try_for_each(|change| run_ability_change(tx, target, change, body.values))?;
        tx.journal.chores.extend(rule.interrupts.then_some((target, Chore::Interrupt)));
    }
    if let Some(movement) = rule
        .movement
        .as_ref()
        .filter(|movement| is_struck || is_whole && movement.who == Around::Source)
    {
        run_move(tx, body, movement, application)?;
    }
    if let Some(projectile) = rule.projectile.filter(|_| !is_burst) {
        launch(tx, tx.rules.resolve(projectile)?, target, application, Some(effect))?;
    }
    if let Some(spawn) = &rule.spawn {
        ask_for_summons(tx, body, spawn, application)?;
    }
    if let Some(area) = &rule.area {
        spread(tx, body, area, application)?;
    }
    if rule.activates.is_some() || rule.target_effects.len() + rule.source_effects.len() > 0 {
        hand_on(tx, body, application, is_whole, outcome.as_ref());
    }
    if rule.destroys && is_struck && !tx.state.doomed.contains(target.index()) {
        doom(tx, target).ok_or(Fault::QueueFull)?;
    }
    Ok(())
}

/// Asks for the activation and the effects that follow a body. Of one that is not whole, only the source's
/// effects do, and only at the end of an instance.
#[inline(never)]
fn hand_on(
    tx: &mut Transaction,
    body: &EffectBody,
    application: &Application,
    is_whole: bool,
    hit: Option<&DamageOutcome>,
) {
    let EffectBody { effect, rule, source, target, .. } = *body;
    let values = hit.map_or([0.0; 7], |hit| {
        [
            hit.requested,
            hit.final_damage,
            hit.shield_damage,
            hit.health_damage,
            hit.overkill,
            hit.critical.into(),
            hit.killed.into(),
        ]
    });
    let context = (!rule.hit_params.is_empty()).then(|| {
        Arc::new(Context::extended(
            application.context(),
            rule.hit_params.iter().copied().zip(values),
        ))
    });
    let later = Application { context: context.as_ref().or(application.context), ..*application };
    if is_whole {
        if let Some(ability) = rule.activates.filter(|_| source.is_some()) {
            tx.ask_for_deed(
                effect,
                application,
                Deed::Activate { ability, target: (target != NOBODY).then_some(target) },
            );
        }
        let delivery =
            if tx.journal.has_killed(target) { Delivery::Burst } else { Delivery::FollowUp };
        tx.ask_for_all(&rule.target_effects, target, &later, delivery);
    }
    let is_farewell = tx.journal.is_mourning && application.delivery == Delivery::Burst;
    if let Some(source) = source.filter(|_| is_whole || is_farewell) {
        rule.source_effects.iter().for_each(|&effect| {
            tx.ask_for(effect, source, &later, Errand::Deliver(Delivery::FollowUp))
        });
    }
}

/// Lets the area of a projectile's effect land, although its target refused the effect's hit. These
/// faults come before a hit writes anything.
#[cold]
fn survive_refusal(
    tx: &mut Transaction,
    effect: EffectId,
    target: Entity,
    application: &Application,
    fault: Fault,
) -> Result<(), Fault> {
    use Fault::*;
    let is_refusal = matches!(
        fault,
        SelfDamage | PolicyDenied { .. } | MissingTag { .. } | BlockedTag { .. } | TargetDead
    );
    require(
        is_refusal && application.delivery == Delivery::Strike && tx.rules.of(effect).bursts,
        fault,
    )?;
    emit_failure(tx, effect, target, application, fault);
    Ok(())
}

/// Says that one effect of a transaction which goes on was refused.
pub(crate) fn emit_failure(
    tx: &mut Transaction,
    effect: EffectId,
    target: Entity,
    application: &Application,
    fault: Fault,
) {
    tx.emit(EventKind::EffectFailed, |_| {
        EventData::EffectFailed(EffectFailed::internal_new(
            target,
            application.source,
            effect,
            fault,
        ))
    });
}
