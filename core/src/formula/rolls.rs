//! The keyed generator. A roll depends on its key alone, so there is no stream to keep in step.

use crate::Entity;

/// The step between two states of SplitMix64.
pub const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The finaliser of SplitMix64.
#[inline]
pub fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// The bits of the roll that `roller` makes after `count` earlier ones.
#[inline]
pub fn bits(seed: u64, roller: Entity, count: u64) -> u64 {
    mix(mix(mix(seed.wrapping_add(GOLDEN)) ^ roller.to_bits())
        .wrapping_add(count.wrapping_mul(GOLDEN)))
}

/// From 0 up to, but not including, 1.
pub fn fraction(bits: u64) -> f32 {
    (bits >> 40) as f32 / (1 << 24) as f32
}

/// From 1 to `sides`.
pub fn die(bits: u64, sides: u32) -> u64 {
    1 + (((bits >> 32) * u64::from(sides)) >> 32)
}
