//! A struct grows at its end, and its size tells which fields it has. So none may end in padding, in
//! which a new field would leave the size as it was.

use std::mem::offset_of;

use crate::*;

const fn size_of_field<T, F>(_: fn(&T) -> &F) -> usize {
    size_of::<F>()
}

macro_rules! ends_with {
    ($($type:ident.$last:ident,)+) => {$(
        const _: () = assert!(
            offset_of!($type, $last) + size_of_field(|own: &$type| &own.$last) == size_of::<$type>()
        );
    )+};
}

ends_with! {
    ManipleAbility.charges,
    ManipleEffect.reserved,
    ManipleEvent.reserved,
    ManipleHit.damage_type,
    ManiplePolicyQuery.shield_bypass,
    ManipleRequest.reserved,
    ManipleSelector.reserved,
}
