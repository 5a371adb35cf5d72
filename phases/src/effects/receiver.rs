//! Instant effects on actors that are not entities.

use std::sync::Arc;

use maniple_core::{
    ActorId, AttributeId, ChangeOp, Context, DamageId, EffectId, EffectOutcome, Entity, Fault,
    HostError, TagId,
};

use super::Application;

use crate::transaction::{Transaction, require};
use crate::{CapturedSource, View};

pub(crate) type Receiver =
    Box<dyn FnMut(&View, &ReceivedEffect) -> Result<Reception, HostError> + Send + Sync>;

/// The receiver's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reception {
    /// The host applied the effect.
    Accepted,
    /// The host did not, and the request fails with `receiver_rejected`.
    Rejected,
}

/// An instant effect for the host to apply to its own state, with the magnitudes resolved.
///
/// The engine knows no tags of the actor's, so the definition's `requires`, `blocks` and `cancels`
/// are the host's to honour. No event is published.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReceivedEffect {
    /// Whom it is aimed at.
    pub actor: ActorId,
    /// Who applies it.
    pub source: Option<Entity>,
    /// The effect definition.
    pub effect: EffectId,
    /// The changes and their operands, in authored order.
    pub changes: Vec<(AttributeId, ChangeOp, f32)>,
    /// Tags that lose one count.
    pub remove_tags: Vec<TagId>,
    /// Tags that gain one count.
    pub add_tags: Vec<TagId>,
    /// Its hit.
    pub damage: Option<ReceivedHit>,
    /// What the host attached to the request.
    pub context: Option<Arc<Context>>,
}

/// The hit of a [`ReceivedEffect`], before the formula.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReceivedHit {
    /// The damage definition.
    pub definition: DamageId,
    /// The base damage.
    pub amount: f32,
    /// How much mitigation is ignored.
    pub penetration: f32,
    /// The fraction that passes a shield.
    pub shield_bypass: f32,
    /// The tag that is its damage type.
    pub damage_type: Option<TagId>,
    /// The critical roll.
    pub crit_roll: f32,
    /// The source's power and critical values.
    pub source: CapturedSource,
}

impl Transaction<'_> {
    pub(super) fn deliver(
        &mut self,
        effect: EffectId,
        actor: ActorId,
        application: &Application,
    ) -> Result<EffectOutcome, Fault> {
        let rule = self.rules.of(effect);
        require(
            !rule.is_persistent() && rule.projectile.is_none() && rule.area.is_none(),
            Fault::TargetRequired,
        )?;
        application.check(self.state)?;
        if !self.holds(&rule.when, &application.scope(None))? {
            return Ok(EffectOutcome::internal_new(effect, false, None, None, 0));
        }
        let mut values = Vec::new();
        let mut hit = None;
        self.capture_effect(rule, (None, application), &mut values, &mut hit)?;
        let (state, host) = (&*self.state, &mut *self.host);
        let received = ReceivedEffect {
            actor,
            source: application.source,
            effect,
            changes: rule
                .changes
                .iter()
                .map(|change| (change.attribute, change.op, change.magnitude.value(&values)))
                .collect(),
            remove_tags: rule.remove_tags.clone(),
            add_tags: rule.add_tags.clone(),
            damage: rule.damage.as_ref().zip(hit).map(|(authored, hit)| {
                let [amount, penetration, shield_bypass] = authored.numbers(&values);
                ReceivedHit {
                    definition: hit.source.definition,
                    amount,
                    penetration,
                    shield_bypass,
                    damage_type: authored.damage_type,
                    crit_roll: hit.crit_roll,
                    source: hit.source,
                }
            }),
            context: application.context.cloned(),
        };
        let receiver = host.receiver.as_mut().ok_or(Fault::NoReceiver)?;
        let accepted = host.failure.guard(|| receiver(state, &received))? == Reception::Accepted;
        host.recorder.received(accepted);
        require(accepted, Fault::ReceiverRejected)?;
        Ok(EffectOutcome::internal_new(effect, true, None, None, 0))
    }
}
