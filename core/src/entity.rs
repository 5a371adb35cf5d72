use std::fmt;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

/// A generation-checked handle to an entity.
///
/// A handle goes stale when its entity is destroyed, and never refers to a later entity in the same
/// slot. Handles sort by index, then serial. They mean nothing in another world.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Entity {
    index: u32,
    serial: NonZeroU32,
}

impl Entity {
    /// The handle with these parts, or `None` for serial 0, which no entity has.
    #[inline]
    pub const fn from_parts(index: u32, serial: u32) -> Option<Self> {
        match NonZeroU32::new(serial) {
            Some(serial) => Some(Self { index, serial }),
            None => None,
        }
    }

    /// The slot, counted from 0. No two living entities share one.
    #[inline]
    pub const fn index(self) -> u32 {
        self.index
    }

    /// Which occupant of the slot this is, counted from 1.
    #[inline]
    pub const fn serial(self) -> u32 {
        self.serial.get()
    }

    /// Packs the handle into a number that sorts as handles do. It is never 0.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.index as u64) << 32 | self.serial.get() as u64
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    #[inline]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        Self::from_parts((bits >> 32) as u32, bits as u32)
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.index, self.serial)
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
