//! What a client is told, besides the state.

use maniple_core::{AbilityId, DamageId, EffectId, Entity, TagId};

use crate::action::Answer;

/// Something for a client to present. None comes twice.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The answer to one of its requests.
    Answer(Answer),
    /// A hit on an entity that it saw.
    Hit(HitEvent),
    /// The death of an entity that it saw.
    Kill(KillEvent),
}

/// A hit, without what the client may not know. Its entities may have left the replica since.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitEvent {
    /// Who was hit.
    pub target: Entity,
    /// Who dealt the hit, if the client saw them.
    pub source: Option<Entity>,
    /// The damage definition, unless it is unloaded.
    pub definition: Option<DamageId>,
    /// The tag that is the hit's damage type.
    pub damage_type: Option<TagId>,
    /// The ability behind the hit.
    pub ability: Option<AbilityId>,
    /// The effect behind the hit.
    pub effect: Option<EffectId>,
    /// What health lost, unless the client may not see that attribute.
    pub health_damage: Option<f32>,
    /// What shields lost, unless the client may not see the definition's `shield` attribute.
    pub shield_damage: Option<f32>,
    /// Where its target stood, unless that is outside the client's interest.
    pub position: Option<[f32; 3]>,
    /// Whether it was critical.
    pub critical: bool,
    /// Whether it killed.
    pub killed: bool,
}

/// A death. Its entities may have left the replica since.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct KillEvent {
    /// Who died.
    pub entity: Entity,
    /// Who killed it, if the client saw them.
    pub source: Option<Entity>,
    /// The owner of the source, if that is a summon and the client saw the owner.
    pub owner: Option<Entity>,
    /// Where it stood at the last update before its death.
    pub position: Option<[f32; 3]>,
}
