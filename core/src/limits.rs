use serde::{Deserialize, Serialize};

use crate::{DefinitionError, DefinitionProblem, Queue};

/// The bounds of one queue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct QueueLimits {
    /// How many requests its phase runs in one tick. Above 0; 1,048,576 by default.
    pub per_tick: u32,
    /// How many requests may wait. 4,194,304 by default.
    pub pending: u32,
}

impl QueueLimits {
    /// Limits with these values.
    pub const fn new(per_tick: u32, pending: u32) -> Self {
        Self { per_tick, pending }
    }
}

impl Default for QueueLimits {
    fn default() -> Self {
        Self::new(1 << 20, 1 << 22)
    }
}

/// The bounds on a world's work and size. They are rules: other limits can give other events.
///
/// A limit takes no memory until it is used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// How many pulses one instance or channel runs in one tick. Above 0; 8 by default.
    pub catch_up: u32,
    /// How many effect instances one entity carries. 65,536 by default.
    pub effects_per_entity: u32,
    /// How many projectiles are in flight. 4,194,304 by default.
    pub projectiles: u32,
    /// How many entities live at once. 16,777,216 by default, and at most [`Self::MOST_ENTITIES`].
    pub entities: u32,
    /// How many follow-ups in loops one tick, or one direct call between ticks, can run. 4,194,304 by default.
    pub follow_ups: u32,
    state_restore: QueueLimits,
    attribute_restore: QueueLimits,
    attribute_change: QueueLimits,
    tag_change: QueueLimits,
    instant_effect: QueueLimits,
    persistent_effect: QueueLimits,
    damage: QueueLimits,
    death: QueueLimits,
    ability: QueueLimits,
}

macro_rules! queue_field {
    ($limits:ident, $queue:ident, $($borrow:tt)+) => {
        match $queue {
            Queue::StateRestore => $($borrow)+ $limits.state_restore,
            Queue::AttributeRestore => $($borrow)+ $limits.attribute_restore,
            Queue::AttributeChange => $($borrow)+ $limits.attribute_change,
            Queue::TagChange => $($borrow)+ $limits.tag_change,
            Queue::InstantEffect => $($borrow)+ $limits.instant_effect,
            Queue::PersistentEffect => $($borrow)+ $limits.persistent_effect,
            Queue::Damage => $($borrow)+ $limits.damage,
            Queue::Death => $($borrow)+ $limits.death,
            Queue::Ability => $($borrow)+ $limits.ability,
        }
    };
}

impl Limits {
    /// The most that [`entities`](field@Self::entities) can be.
    pub const MOST_ENTITIES: u32 = 1 << 27;

    /// The bounds of `queue`.
    #[inline]
    pub fn queue(&self, queue: Queue) -> &QueueLimits {
        queue_field!(self, queue, &)
    }

    /// Sets the bounds of `queue`.
    #[must_use]
    pub fn with_queue(mut self, queue: Queue, limits: QueueLimits) -> Self {
        *queue_field!(self, queue, &mut) = limits;
        self
    }

    pub(crate) fn check(&self) -> Result<(), DefinitionError> {
        let above_zero = || DefinitionError::from(DefinitionProblem::invalid("must be above 0"));
        if self.catch_up == 0 {
            return Err(above_zero().within("catch_up"));
        }
        if self.entities > Self::MOST_ENTITIES {
            let problem = DefinitionProblem::too_many("entities", Self::MOST_ENTITIES as usize);
            return Err(DefinitionError::from(problem).within("entities"));
        }
        match Queue::ALL.iter().find(|&&queue| self.queue(queue).per_tick == 0) {
            Some(queue) => Err(above_zero().within("per_tick").within(queue)),
            None => Ok(()),
        }
    }
}

builders!(Limits {
    with_catch_up: set catch_up(u32),
    with_effects_per_entity: set effects_per_entity(u32),
    with_projectiles: set projectiles(u32),
    with_entities: set entities(u32),
    with_follow_ups: set follow_ups(u32),
});

impl Default for Limits {
    fn default() -> Self {
        Self {
            catch_up: 8,
            effects_per_entity: 1 << 16,
            projectiles: 1 << 22,
            entities: 1 << 24,
            follow_ups: 1 << 22,
            state_restore: QueueLimits::default(),
            attribute_restore: QueueLimits::default(),
            attribute_change: QueueLimits::default(),
            tag_change: QueueLimits::default(),
            instant_effect: QueueLimits::default(),
            persistent_effect: QueueLimits::default(),
            damage: QueueLimits::default(),
            death: QueueLimits::default(),
            ability: QueueLimits::default(),
        }
    }
}
