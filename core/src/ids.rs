use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use crate::Entity;

macro_rules! table_ids {
    ($($(#[$meta:meta])* $type:ident,)+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type(u32);

        impl $type {
            /// The id as a number, which means something only to the world that issued it.
            #[inline]
            pub const fn to_bits(self) -> u32 {
                self.0
            }

            /// The inverse of [`to_bits`](Self::to_bits). A request that holds an id which its
            /// world never issued is refused.
            #[inline]
            pub const fn from_bits(bits: u32) -> Self {
                Self(bits)
            }

            #[doc(hidden)]
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )+};
}

table_ids! {
    /// A declared attribute.
    AttributeId,
    /// A declared tag.
    TagId,
    /// A declared request parameter.
    ParamId,
    /// A group of abilities that share a cooldown.
    CooldownGroupId,
    /// One version of a template. Replacing or unloading the template retires it.
    TemplateId,
    /// One version of a damage definition. Replacing or unloading the definition retires it.
    DamageId,
    /// One version of an effect definition. Replacing or unloading the definition retires it.
    EffectId,
    /// One version of a projectile definition. Replacing or unloading the definition retires it.
    ProjectileId,
    /// One version of an ability definition. Replacing or unloading the definition retires it.
    AbilityId,
    /// A policy id and the reason that it gave for a denial.
    DenialId,
}

macro_rules! counted_ids {
    ($($(#[$meta:meta])* $type:ident,)+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $type(NonZeroU64);

        impl $type {
            /// The id with this number, or `None` for 0.
            #[inline]
            pub const fn new(number: u64) -> Option<Self> {
                match NonZeroU64::new(number) {
                    Some(number) => Some(Self(number)),
                    None => None,
                }
            }

            /// The number, counted from 1 in each world.
            #[inline]
            pub const fn get(self) -> u64 {
                self.0.get()
            }

            /// Advances a counter of issued ids and returns the new id.
            #[doc(hidden)]
            #[inline]
            pub fn issue(issued: &mut u64) -> Self {
                let number = NonZeroU64::MIN.saturating_add(*issued);
                *issued = number.get();
                Self(number)
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }
    )+};
}

counted_ids! {
    /// One instance of a persistent effect. Ids rise in the order of application.
    InstanceId,
    /// One run of an ability, from its activation to its end.
    LifecycleId,
    /// One projectile in flight.
    FlightId,
    /// A destruction or deactivation that a kill asked for: its number in the death queue's counter.
    DeathId,
}

/// A persistent effect instance and the entity that it is on. Handles sort as instances pulse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EffectHandle {
    entity: Entity,
    id: InstanceId,
}

impl EffectHandle {
    /// The handle of instance `id` on `entity`.
    #[inline]
    pub const fn new(entity: Entity, id: InstanceId) -> Self {
        Self { entity, id }
    }

    /// The entity that carries the instance.
    #[inline]
    pub const fn entity(self) -> Entity {
        self.entity
    }

    /// The instance's id, unique in its world.
    #[inline]
    pub const fn id(self) -> InstanceId {
        self.id
    }
}
