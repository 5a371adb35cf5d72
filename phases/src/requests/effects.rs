//! Requests about effects.

use std::sync::Arc;

use maniple_core::formula::damage::NO_ROLL;
use maniple_core::{ActorId, Context, EffectHandle, EffectId, Entity, InstanceId};

use super::builders::{aimed, roll_and_context};
use super::handles::NOBODY;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Recipient {
    Entity(Entity),
    Actor(ActorId),
}

impl Recipient {
    #[inline]
    pub fn entity(self) -> Option<Entity> {
        if let Self::Entity(entity) = self
            && entity != NOBODY
        {
            Some(entity)
        } else {
            None
        }
    }
}

/// Applies an effect: runs an instant one's body, or makes or stacks an instance of a persistent one.
/// Queued, it runs in the phase for its kind.
///
/// Faults: `definition_changed`, `stale_target`, `stale_source`, `non_finite` (the context or the
/// roll), `out_of_range` (the roll), `missing_tag`, `blocked_tag`, `immune`; those of the magnitudes
/// (`missing_attribute`, `source_required`, `missing_param`, `non_finite`); `effect_capacity` or
/// `stack_limit`; and those of its granted tags and its body.
#[derive(Clone, Debug, PartialEq)]
pub struct ApplyEffect {
    pub(crate) effect: EffectId,
    pub(crate) recipient: Recipient,
    pub(crate) source: Option<Entity>,
    pub(crate) crit_roll: f32,
    pub(crate) context: Option<Arc<Context>>,
}

impl ApplyEffect {
    /// Applies `effect` to `target`, with no source.
    #[inline]
    pub fn new(effect: EffectId, target: Entity) -> Self {
        Self {
            effect,
            recipient: Recipient::Entity(target),
            source: None,
            crit_roll: NO_ROLL,
            context: None,
        }
    }

    /// Lands `effect` on the ground. It fails with `target_required` unless it is a zone, or is instant and
    /// has a step that needs no entity.
    pub fn at_point(effect: EffectId, point: [f32; 3]) -> Self {
        Self { context: aimed(None, Some(point), None), ..Self::new(effect, NOBODY) }
    }

    /// Applies `effect` to the entity that `actor` is bound to when the request runs.
    ///
    /// If it is bound to none, an instant effect goes to the
    /// [receiver](crate::World::set_receiver), and can fail with `no_receiver` or
    /// `receiver_rejected`. An effect that is persistent, launches a projectile, has an area or reads the target's
    /// attributes then fails with `target_required`.
    pub fn to_actor(effect: EffectId, actor: ActorId) -> Self {
        Self {
            effect,
            recipient: Recipient::Actor(actor),
            source: None,
            crit_roll: NO_ROLL,
            context: None,
        }
    }

    /// Sets who applies the effect. It must exist when the request runs.
    #[must_use]
    #[inline]
    pub fn with_source(self, source: Entity) -> Self {
        Self { source: Some(source), ..self }
    }
}

roll_and_context!(ApplyEffect, crit_roll, context);

/// Ends an effect instance with all its stacks, or a zone.
///
/// Fault: `not_found` if it has ended or is expiring.
#[derive(Clone, Debug, PartialEq)]
pub struct RemoveEffect {
    pub(crate) entity: Option<Entity>,
    pub(crate) id: InstanceId,
}

impl RemoveEffect {
    /// Removes the instance behind `handle`.
    pub fn new(handle: EffectHandle) -> Self {
        Self { entity: Some(handle.entity()), id: handle.id() }
    }

    /// Removes the instance with this id. The first such request builds an index of all instances.
    pub fn by_id(id: InstanceId) -> Self {
        Self { entity: None, id }
    }
}
