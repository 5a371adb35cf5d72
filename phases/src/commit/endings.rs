//! The effects that follow the end of an instance or a zone.

use std::sync::Arc;

use maniple_core::rules::EffectRule;
use maniple_core::{Context, EffectId, Entity, RemovalReason};

use super::journal::Errand;
use super::transaction::Transaction;
use crate::plan::effect::{Application, Delivery};
use crate::state::effects::Instance;
use crate::state::rows::NOBODY;

/// Asks for the `on_end` of an instance that is ending.
#[cold]
pub(crate) fn follow_end(
    tx: &mut Transaction,
    bearer: Entity,
    instance: &Instance,
    reason: RemovalReason,
) {
    let (rule, captures) = (tx.rules.of(instance.effect), &tx.state.captures);
    let aura =
        captures.aura(instance.captured).expect("an instance with `on_end` keeps its application");
    let shield = rule.persistence.shield_of(captures.values(instance.captured)).unwrap_or(0.0);
    let is_lost = reason == RemovalReason::EntityDestroyed;
    let reason = match reason {
        RemovalReason::EntityDestroyed if instance.is_expiring() => RemovalReason::Expired,
        RemovalReason::EntityDestroyed if tx.state.is_dead(bearer) => RemovalReason::Died,
        RemovalReason::EntityDestroyed => RemovalReason::Removed,
        reason => reason,
    };
    let application = Application::kept(instance.source, &aura);
    ask_on_end(tx, rule, (bearer, is_lost), &application, [instance.stacks.into(), shield], reason);
}

/// A target that `is_lost` is about to be destroyed.
pub(crate) fn ask_on_end(
    tx: &mut Transaction,
    rule: &EffectRule,
    (target, is_lost): (Entity, bool),
    application: &Application,
    left: [f32; 2],
    reason: RemovalReason,
) {
    use RemovalReason::*;
    // Its own last pulse may have killed the bearer, and under `keep` a death ends nothing.
    let is_dead = target != NOBODY && tx.state.is_dead(target);
    let reasons = [Expired, Removed, Cancelled, Overflowed, Died, Spent, Lapsed]
        .map(|own| f32::from(own == reason || (own == Died && is_dead)));
    let values = rule.persistence.end_params.iter().copied().zip(left.into_iter().chain(reasons));
    let context = Arc::new(Context::extended(application.context(), values));
    let application = Application { context: Some(&context), ..*application };
    for &effect in &rule.persistence.on_end {
        let outlives = |effect: EffectId| {
            tx.rules.of(effect).bursts || !tx.rules.of(effect).source_effects.is_empty()
        };
        let errand = match reason {
            _ if is_lost && !tx.rules.resolve(effect).is_ok_and(outlives) => continue,
            _ if is_lost => Errand::Mourn(Delivery::Burst),
            Died => Errand::Mourn(Delivery::FollowUp),
            _ => Errand::Deliver(Delivery::FollowUp),
        };
        tx.ask_for(effect, target, &application, errand);
    }
}
