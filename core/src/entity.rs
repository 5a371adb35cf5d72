use std::fmt;
use std::num::{NonZeroU32, NonZeroU64};

use serde::{Deserialize, Serialize};

/// A generation-checked handle to an entity.
///
/// A handle goes stale when its entity is destroyed, and never refers to a later entity in the same
/// slot. Handles sort by index, then serial. They mean nothing in another world.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "EntityParts", into = "EntityParts")]
// As one number it moves in one register, and its alignment pads no struct.
#[repr(C, packed(4))]
pub struct Entity {
    bits: NonZeroU64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Entity")]
struct EntityParts {
    index: u32,
    serial: NonZeroU32,
}

impl From<EntityParts> for Entity {
    fn from(EntityParts { index, serial }: EntityParts) -> Self {
        Self { bits: NonZeroU64::from(serial) | u64::from(index) << 32 }
    }
}

impl From<Entity> for EntityParts {
    fn from(entity: Entity) -> Self {
        Self {
            index: entity.index(),
            serial: NonZeroU32::new(entity.serial()).expect("no serial is 0"),
        }
    }
}

impl Entity {
    /// The handle of no entity. It is the target of what is aimed at the ground, and the roller of a request that
    /// has no party.
    #[doc(hidden)]
    pub const NOBODY: Self = Self::from_parts(u32::MAX, 1).unwrap();

    /// The handle with these parts, or `None` for serial 0, which no entity has.
    #[inline]
    pub const fn from_parts(index: u32, serial: u32) -> Option<Self> {
        match NonZeroU64::new((index as u64) << 32 | serial as u64) {
            Some(bits) if serial != 0 => Some(Self { bits }),
            _ => None,
        }
    }

    /// The slot, counted from 0. No two living entities share one.
    #[inline]
    pub const fn index(self) -> u32 {
        (self.to_bits() >> 32) as u32
    }

    /// Which occupant of the slot this is, counted from 1.
    #[inline]
    pub const fn serial(self) -> u32 {
        self.to_bits() as u32
    }

    /// Packs the handle into a number that sorts as handles do. It is never 0.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.bits.get()
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    #[inline]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        Self::from_parts((bits >> 32) as u32, bits as u32)
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.index(), self.serial())
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// The host's own number for something in its game, such as a player. It may be bound to an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ActorId(pub u64);
