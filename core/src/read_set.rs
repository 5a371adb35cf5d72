use std::ops::{BitOr, BitOrAssign};

use crate::AttributeId;

/// Parts of an entity's state. A plan holds until a part that it read is written.
///
/// Attributes share 56 bits, so a set may seem to hold more than it was given, but never less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadSet(u64);

impl ReadSet {
    /// Nothing.
    pub const NONE: Self = Self(0);
    /// Whether the entity lives, which attributes it has, and where they are stored.
    pub const ROW: Self = Self(1);
    /// Its tags.
    pub const TAGS: Self = Self(1 << 1);
    /// Its position.
    pub const POSITION: Self = Self(1 << 2);
    /// Its effect instances.
    pub const INSTANCES: Self = Self(1 << 3);
    /// The parameters of a request, which come from its grants too.
    pub const PARAMS: Self = Self(1 << 4);
    /// Its next rolls.
    pub const DICE: Self = Self(1 << 5);

    /// What an area hands to those that it selects: its centre, and its values.
    pub const AREA: Self = Self(1 << 6);

    /// The value of one attribute.
    #[inline]
    pub const fn attribute(attribute: AttributeId) -> Self {
        Self(1 << (8 + attribute.to_bits() % 56))
    }

    /// This set if `condition` holds, and otherwise nothing.
    #[inline]
    pub const fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    /// Whether the sets have a part in common.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether what reads this may roll.
    #[inline]
    pub const fn rolls(self) -> bool {
        self.intersects(Self::DICE)
    }
}

impl BitOr for ReadSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for ReadSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<Self> for ReadSet {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}
