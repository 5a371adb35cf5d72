//! Random numbers with no state: each is a hash of what it is for.

use maniple_core::Entity;
use maniple_core::formula::rolls;

/// The rolls of one subject in one tick.
///
/// With `mix(a, b)` the SplitMix64 finalizer of `a + (b + 1) * 0x9e3779b97f4a7c15`, roll `n` is
/// `mix(mix(mix(mix(0, seed), tick), subject), n)`. Changing this changes every battle's result.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rolls {
    key: u64,
    taken: u64,
}

/// The part of the key that all subjects of a tick share.
#[derive(Clone, Copy, Debug)]
pub(super) struct TickKey(u64);

impl TickKey {
    /// Tick 0 is the deployment.
    pub(super) fn new(seed: u64, tick: u64) -> Self {
        Self(mix(mix(0, seed), tick))
    }

    pub(super) fn rolls_of(self, entity: Entity) -> Rolls {
        Rolls { key: mix(self.0, entity.to_bits()), taken: 0 }
    }

    /// A second run of a unit's rolls, for the choice of its opponent.
    pub(super) fn choices_of(self, entity: Entity) -> Rolls {
        Rolls { taken: 1 << 32, ..self.rolls_of(entity) }
    }

    /// Rolls that belong to no entity. No handle packs to 0.
    pub(super) fn shared_rolls(self) -> Rolls {
        Rolls { key: mix(self.0, 0), taken: 0 }
    }
}

impl Rolls {
    #[inline]
    fn bits(&mut self) -> u64 {
        self.taken += 1;
        mix(self.key, self.taken - 1)
    }

    /// A number from 0 up to, and without, `bound`.
    pub(super) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    /// Puts `items` in an order of which all are equally likely.
    pub(super) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// Dice for a formula, which take one roll.
    pub(super) fn dice(&mut self, roller: Entity) -> rolls::Dice {
        rolls::Dice::new(self.bits(), roller, 0)
    }

    /// A number from 0 up to, and without, 1.
    pub(super) fn fraction(&mut self) -> f32 {
        rolls::fraction(self.bits())
    }
}

pub(crate) fn mix(key: u64, value: u64) -> u64 {
    rolls::mix(key.wrapping_add(value.wrapping_add(1).wrapping_mul(rolls::GOLDEN)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mixing_gives_the_published_splitmix64_sequence() {
        let sequence = [0, 1, 2].map(|place| mix(0, place));
        assert_eq!(sequence, [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4, 0x06c4_5d18_8009_454f]);
    }

    #[test]
    fn first_rolls_of_neighbouring_seeds_ticks_and_entities_are_even() {
        let mut counts = [0_u32; 8];
        for (seed, tick, index) in (0..8000).map(|case| (case % 20, case / 20 % 20, case / 400)) {
            let entity = Entity::from_parts(index as u32, 1).unwrap();
            counts[TickKey::new(seed, tick).rolls_of(entity).below(8)] += 1;
        }
        // Four standard deviations of a binomial with n = 8000 and p = 1/8.
        assert!(counts.iter().all(|count| count.abs_diff(1000) < 120), "{counts:?}");
    }
}
