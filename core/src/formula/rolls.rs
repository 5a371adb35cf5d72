//! The keyed generator. A roll depends on its key alone, so there is no stream to keep in step.

use crate::Entity;

/// The most dice in one `roll`.
pub const MOST_DICE: u32 = 1024;
/// The most sides of a die.
pub const MOST_SIDES: u32 = 1 << 24;

/// The step between two states of SplitMix64.
pub const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The finaliser of SplitMix64.
#[inline]
pub fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// The rolls that one entity makes under one seed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dice {
    key: u64,
    /// How many it has made.
    pub count: u64,
}

impl Dice {
    /// The dice of `roller` after `count` rolls.
    #[inline]
    pub fn new(seed: u64, roller: Entity, count: u64) -> Self {
        Self { key: mix(mix(seed.wrapping_add(GOLDEN)) ^ roller.to_bits()), count }
    }

    #[inline]
    fn next_bits(&mut self) -> u64 {
        let bits = mix(self.key.wrapping_add(self.count.wrapping_mul(GOLDEN)));
        self.count = self.count.wrapping_add(1);
        bits
    }

    /// Rolls a fraction.
    #[inline]
    pub fn fraction(&mut self) -> f32 {
        fraction(self.next_bits())
    }

    /// Rolls `dice` dice of `sides` sides, and adds them up.
    #[inline(always)]
    pub fn sum(&mut self, dice: f32, sides: f32) -> f32 {
        let mut sum = 0;
        for face in self.faces(dice, sides) {
            // Most rolls are of a few dice, for which a loop in vectors would be far slower.
            sum = std::hint::black_box(sum + face);
        }
        sum as i64 as f32
    }

    /// Rolls `dice` dice of `sides` sides, and gives their faces.
    #[inline]
    pub fn faces(&mut self, dice: f32, sides: f32) -> impl Iterator<Item = u64> {
        let sides = (sides as u32).clamp(1, MOST_SIDES);
        (0..(dice as u32).min(MOST_DICE)).map(move |_| die(self.next_bits(), sides))
    }
}

/// From 0 up to, but not including, 1.
#[inline]
pub fn fraction(bits: u64) -> f32 {
    (bits >> 40) as f32 / (1 << 24) as f32
}

/// From 1 to `sides`.
#[inline]
fn die(bits: u64, sides: u32) -> u64 {
    1 + (((bits >> 32) * u64::from(sides)) >> 32)
}
