use xxhash_rust::xxh3::Xxh3Default;

use super::names::{FirstTexts, Keys};
use crate::codec::envelope::FORMAT;
use crate::codec::field::{Label, Sink};
use crate::codec::names::Space;
use crate::state::view::View;

const BUFFER: usize = 8192;

/// Gathers small values, because the hasher is only fast on long ones.
struct Hasher<'a> {
    keys: &'a Keys<'a>,
    format: u32,
    hasher: Xxh3Default,
    buffer: [u8; BUFFER],
    length: usize,
}

impl Hasher<'_> {
    #[inline(always)]
    fn push<const N: usize>(&mut self, bytes: [u8; N]) {
        if self.length > BUFFER - N {
            self.flush();
        }
        self.buffer[self.length..self.length + N].copy_from_slice(&bytes);
        self.length += N;
    }

    #[cold]
    fn flush(&mut self) {
        self.hasher.update(&self.buffer[..self.length]);
        self.length = 0;
    }
}

impl Sink for Hasher<'_> {
    #[inline(always)]
    fn format(&self) -> u32 {
        self.format
    }

    #[inline(always)]
    fn number(&mut self, _: Label, value: u64) {
        self.push(value.to_le_bytes());
    }

    #[inline(always)]
    fn choice(&mut self, _: Label, case: u8, _: &'static str) {
        self.push([case]);
    }

    #[inline(always)]
    fn float(&mut self, _: Label, bits: u32) {
        self.push(bits.to_le_bytes());
    }

    #[inline]
    fn bytes(&mut self, label: Label, value: &[u8]) {
        self.number(label, value.len() as u64);
        let (words, rest) = value.as_chunks::<4>();
        words.iter().for_each(|&word| self.push(word));
        rest.iter().for_each(|&byte| self.push([byte]));
    }

    #[inline(always)]
    fn name(&mut self, label: Label, space: Space, number: u32) {
        self.number(label, self.keys.of(space, number));
    }
}

/// The hash of the walk, with each name replaced by its key, and of the rules.
pub(crate) fn state_hash(state: &View) -> u64 {
    let mut hasher = hash_walk(&Keys::new(state), FORMAT);
    hasher.update(&state.definitions.fingerprint().to_le_bytes());
    hasher.digest()
}

/// The hash as format 1 had it, only to verify that format's replays.
pub(crate) fn first_state_hash(state: &View, texts: &FirstTexts) -> u64 {
    let mut keys = Keys::new(state);
    keys.first_texts = Some(texts);
    hash_walk(&keys, 1).digest()
}

fn hash_walk(keys: &Keys, format: u32) -> Xxh3Default {
    let mut sink =
        Hasher { keys, format, hasher: Xxh3Default::new(), buffer: [0; BUFFER], length: 0 };
    keys.walk(&mut sink);
    sink.flush();
    sink.hasher
}
