//! A struct grows at its end, and its size tells which fields it has. So none may end in padding, in
//! which a new field would leave the size as it was.

use std::mem::offset_of;

use crate::*;

/// A struct that can gain fields whose default is 0.
///
/// # Safety
/// Zeros are a valid value of it.
pub(crate) unsafe trait Growing: Copy {
    /// Its size in the earliest header in which its fields mean what they do today. A smaller one is
    /// refused, so a struct must grow whenever the meaning of a field changes.
    const LEAST_SIZE: usize;
}

const fn size_of_field<T, F>(_: fn(&T) -> &F) -> usize {
    size_of::<F>()
}

macro_rules! end_of {
    ($type:ident.$field:ident) => {
        offset_of!($type, $field) + size_of_field(|own: &$type| &own.$field)
    };
}

/// For each struct: the last field that it must have, and the last that it has today.
macro_rules! growing {
    ($($type:ident: $least:ident..=$last:ident,)+) => {$(
        // SAFETY: it has only numbers, flags and raw pointers.
        unsafe impl Growing for $type {
            const LEAST_SIZE: usize = end_of!($type.$least);
        }

        const _: () = assert!(end_of!($type.$last) == size_of::<$type>());
    )+};
}

growing! {
    ManipleAbility: charges..=charges,
    ManipleEffect: reserved..=reserved,
    ManipleEvent: reserved..=reserved,
    ManipleHit: has_roll..=has_roll,
    ManiplePolicyQuery: shield_bypass..=shield_bypass,
    ManipleRequest: has_roll..=has_roll,
    ManipleSelector: reserved..=reserved,
}
