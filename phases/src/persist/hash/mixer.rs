//! The arithmetic of the state hash. All of it is part of the stored format, because replays hold hashes.

use xxhash_rust::xxh3::xxh3_64;

use crate::codec::field::{Field, Label, Sink};
use crate::codec::names::Space;
use crate::persist::names::Keys;

/// The first digits of pi's fraction, made odd. They only need to be unlike any number of a game.
pub(super) const SALTS: [u64; 8] = [
    0x243f_6a88_85a3_08d3,
    0x1319_8a2e_0370_7345,
    0xa409_3822_299f_31d1,
    0x082e_fa98_ec4e_6c89,
    0x4528_21e6_38d0_1377,
    0xbe54_66cf_34e9_0c6d,
    0xc0ac_29b7_c97c_50dd,
    0x3f84_d5b5_b547_0917,
];

/// Both halves of the product, as in XXH3: each bit of either factor reaches most bits of the result.
#[inline(always)]
pub(super) fn fold(left: u64, right: u64) -> u64 {
    let product = u128::from(left) * u128::from(right);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
pub(super) fn mix(state: u64, word: u64) -> u64 {
    fold(state ^ word, SALTS[0])
}

/// What a part with this digest adds to a sum, if the entity in slot `index` has it. 0 stays 0.
#[inline(always)]
pub(super) fn bind(index: u32, digest: u64) -> u64 {
    fold(digest, (u64::from(index) + 1).wrapping_mul(SALTS[2]))
}

/// Two numbers as one word.
#[inline(always)]
pub(super) fn pair(low: f32, high: f32) -> u64 {
    u64::from(low.to_bits()) | u64::from(high.to_bits()) << 32
}

/// The digest of `part`. `salt` tells it from other kinds of part.
#[inline(always)]
pub(super) fn digest(keys: &Keys, salt: u64, part: &impl Field) -> u64 {
    let mut mixer = Mixer::new(keys, salt);
    part.write("", &mut mixer);
    mixer.finish()
}

/// Digests values in order, with each name replaced by its key.
pub(super) struct Mixer<'a> {
    keys: &'a Keys<'a>,
    state: u64,
}

impl<'a> Mixer<'a> {
    #[inline(always)]
    pub fn new(keys: &'a Keys<'a>, salt: u64) -> Self {
        Self { keys, state: mix(SALTS[1], salt) }
    }

    #[inline(always)]
    pub fn add(&mut self, word: u64) {
        self.state = mix(self.state, word);
    }

    #[inline(always)]
    pub fn finish(self) -> u64 {
        mix(self.state, SALTS[1])
    }
}

impl Sink for Mixer<'_> {
    #[inline(always)]
    fn number(&mut self, _: Label, value: u64) {
        self.add(value);
    }

    #[inline(always)]
    fn float(&mut self, _: Label, bits: u32) {
        self.add(bits.into());
    }

    fn bytes(&mut self, _: Label, value: &[u8]) {
        self.add(xxh3_64(value));
    }

    #[inline(always)]
    fn name(&mut self, _: Label, space: Space, number: u32) {
        self.add(self.keys.of(space, number));
    }
}

/// What is worked out once for each version of a kind, by its index.
pub(super) struct Memo<T, F> {
    known: Vec<Option<T>>,
    work_out: F,
}

impl<T: Copy, F: Fn(u16) -> T> Memo<T, F> {
    pub fn new(count: usize, work_out: F) -> Self {
        Self { known: vec![None; count], work_out }
    }

    #[inline(always)]
    pub fn get(&mut self, index: u16) -> T {
        match self.known.get(usize::from(index)) {
            Some(&Some(known)) => known,
            _ => self.fill(index),
        }
    }

    #[cold]
    #[inline(never)]
    fn fill(&mut self, index: u16) -> T {
        *self.known[usize::from(index)].insert((self.work_out)(index))
    }
}
