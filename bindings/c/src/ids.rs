//! Ids as C has them. They count from 1, so that a field which is left at 0 names nothing.

use maniple::{
    AbilityId, AttributeId, DamageId, EffectId, ParamId, ProjectileId, TagId, TemplateId,
};

use crate::numbers::MANIPLE_NONE;

/// C's id for the engine's number. The largest number, which nothing has, becomes 0.
#[inline]
pub fn id_of_bits(bits: u32) -> u32 {
    bits.wrapping_add(1)
}

/// The engine's number for C's id.
#[inline]
pub fn bits_of_id(id: u32) -> u32 {
    id.wrapping_sub(1)
}

/// An id of the engine's that crosses the boundary.
pub(crate) trait Id: Sized {
    /// Both 0 and MANIPLE_NONE give an id that nothing has.
    fn from_c(id: u32) -> Self;

    fn to_c(self) -> u32;

    #[inline]
    fn optional(id: u32) -> Option<Self> {
        (id != 0 && id != MANIPLE_NONE).then(|| Self::from_c(id))
    }
}

/// C's id, or MANIPLE_NONE.
#[inline]
pub(crate) fn id_or_none(id: Option<impl Id>) -> u32 {
    id.map_or(MANIPLE_NONE, Id::to_c)
}

macro_rules! ids {
    ($($type:ty),+) => {$(
        impl Id for $type {
            #[inline]
            fn from_c(id: u32) -> Self {
                Self::from_bits(bits_of_id(id))
            }

            #[inline]
            fn to_c(self) -> u32 {
                id_of_bits(self.to_bits())
            }
        }
    )+};
}

ids!(AbilityId, AttributeId, DamageId, EffectId, ParamId, ProjectileId, TagId, TemplateId);
