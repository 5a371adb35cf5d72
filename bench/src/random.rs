//! SplitMix64, spelled out so that no dependency's update can change a checksum.

const SEED: u64 = 0x4d61_6e69_706c_6521;

pub struct Random(u64);

impl Random {
    /// Each stream gives its own sequence.
    pub fn new(stream: u64) -> Self {
        Self(scramble(SEED ^ stream))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        scramble(self.0)
    }

    pub fn below(&mut self, bound: usize) -> u32 {
        (((self.next() >> 32) * bound as u64) >> 32) as u32
    }

    /// A number in [0, 1).
    pub fn fraction(&mut self) -> f32 {
        (self.next() >> 40) as f32 / (1 << 24) as f32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.fraction()
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1) as usize);
        }
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.fraction() < probability
    }
}

/// A bijection in which every input bit affects every output bit.
pub fn scramble(mut word: u64) -> u64 {
    word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}
