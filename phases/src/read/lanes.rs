//! Columns with a lane for each request of a batch, and sets of lanes.
//!
//! A rule is written once, for any number of lanes. With one lane it compiles to plain scalar code.
//! The helpers here are always inlined, so that they are compiled for their caller's vector
//! instructions and their loops vanish for one lane.

use maniple_archetypes::{pack_flags, with_widest_vectors};

/// A bit for each lane of a batch.
pub(crate) type Mask = u64;

/// The lanes of a full batch.
pub(crate) const WIDE: usize = Mask::BITS as usize;

/// The lanes of a batch for a few requests.
pub(crate) const NARROW: usize = 16;

/// Runs `work`, which must be marked to be inlined, with the widest vectors that this CPU has.
#[inline(always)]
pub(crate) fn in_vectors<const LANES: usize, T>(work: impl FnOnce() -> T) -> T {
    if LANES == 1 { work() } else { with_widest_vectors(work) }
}

/// Calls `work` with the number of each lane in `mask`, in order.
#[inline(always)]
pub(crate) fn each_lane<const LANES: usize>(mut mask: Mask, mut work: impl FnMut(usize)) {
    while mask != 0 {
        work(mask.trailing_zeros() as usize % LANES);
        mask = if LANES == 1 { 0 } else { mask & (mask - 1) };
    }
}

/// The lanes for which `test` holds. It has no branch, so that it runs in vectors.
#[inline(always)]
pub(crate) fn lanes_where<const LANES: usize>(test: impl Fn(usize) -> bool) -> Mask {
    if LANES == 1 {
        return test(0).into();
    }
    let mut flags = [0; LANES];
    for (lane, flag) in flags.iter_mut().enumerate() {
        *flag = if test(lane) { u8::MAX } else { 0 };
    }
    let mut mask = 0;
    for (part, &flags) in flags.as_chunks().0.iter().enumerate() {
        mask |= Mask::from(pack_flags(flags)) << (16 * part);
    }
    mask
}

/// Calls `work` with each value that `column` has in `mask`, and the lanes of `mask` that have it.
#[inline(always)]
pub(crate) fn each_distinct<const LANES: usize>(
    column: &[u32; LANES],
    mut mask: Mask,
    mut work: impl FnMut(u32, Mask),
) {
    while mask != 0 {
        let value = column[mask.trailing_zeros() as usize % LANES];
        let same = if LANES == 1 { 1 } else { lanes_where::<LANES>(|lane| column[lane] == value) };
        work(value, same & mask);
        mask = if LANES == 1 { 0 } else { mask & !same };
    }
}

#[inline(always)]
pub(crate) fn has_lane(mask: Mask, lane: usize) -> bool {
    mask >> lane & 1 != 0
}
