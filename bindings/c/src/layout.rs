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
    ManipleAbility: charges..=recharge_length_nanoseconds,
    ManipleBreakdown: reserved..=reserved,
    ManipleCensus: flights..=flights,
    ManipleClientEvent: reserved..=reserved,
    ManipleContext: reserved..=reserved,
    ManipleEffect: reserved..=reserved_flags,
    ManipleEstimate: greatest..=greatest,
    ManipleEvent: reserved..=reserved,
    ManipleFlight: reserved..=reserved,
    ManipleHit: has_roll..=has_roll,
    ManipleInterest: entity_count..=entity_count,
    ManipleModifier: reserved..=reserved,
    ManipleOutcome: reserved..=reserved,
    ManiplePass: written_count..=written_count,
    ManiplePatchReport: dropped..=dropped,
    ManiplePlayback: reserved..=reserved,
    ManiplePolicyQuery: shield_bypass..=reserved,
    ManiplePreview: reserved..=reserved,
    ManipleQuery: blocked_count..=blocked_count,
    ManipleReceipt: status..=status,
    ManipleReceivedEffect: reserved..=reserved,
    ManipleRequest: has_roll..=reserved_flags,
    ManipleSelector: reserved..=reserved,
    ManipleServerSettings: clients..=clients,
    ManipleStage: after..=after,
    ManipleTickReport: refused..=refused,
    ManipleUnit: reserved..=reserved,
    ManipleZone: reserved..=reserved,
}
