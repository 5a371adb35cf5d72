use std::ops::BitOr;

use super::EventKind;

/// A set of event kinds. Make one from a kind, an array of kinds, or with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EventKinds(u64);

impl EventKinds {
    /// No kinds.
    pub const NONE: Self = Self(0);

    /// Every kind, including those that later releases add.
    pub const ALL: Self = Self(u64::MAX);

    /// Whether `kind` is in the set.
    #[inline]
    pub const fn contains(self, kind: EventKind) -> bool {
        self.0 & 1 << kind as u32 != 0
    }

    /// Whether the sets have a kind in common.
    #[inline]
    #[doc(hidden)]
    pub fn intersects(self, other: impl Into<Self>) -> bool {
        self.0 & other.into().0 != 0
    }
}

impl From<EventKind> for EventKinds {
    #[inline]
    fn from(kind: EventKind) -> Self {
        Self(1 << kind as u32)
    }
}

impl<const N: usize> From<[EventKind; N]> for EventKinds {
    #[inline]
    fn from(kinds: [EventKind; N]) -> Self {
        kinds.into_iter().collect()
    }
}

impl FromIterator<EventKind> for EventKinds {
    #[inline]
    fn from_iter<I: IntoIterator<Item = EventKind>>(kinds: I) -> Self {
        kinds.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}

impl<Other: Into<EventKinds>> BitOr<Other> for EventKinds {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Other) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<Other: Into<EventKinds>> BitOr<Other> for EventKind {
    type Output = EventKinds;

    #[inline]
    fn bitor(self, other: Other) -> EventKinds {
        EventKinds::from(self) | other
    }
}
