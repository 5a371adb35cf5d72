//! What the host is given for an instant effect on an actor that is no entity.

use std::sync::Arc;

use maniple_core::{
    ActorId, AttributeId, ChangeOp, Context, DamageId, EffectId, Entity, HostError, TagId,
};

use crate::requests::damage::CapturedSource;
use crate::state::view::View;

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
    /// The critical roll: the request's or the world's, or 1 if it has no chance.
    pub crit_roll: f32,
    /// The source's power and critical values.
    pub source: CapturedSource,
}
