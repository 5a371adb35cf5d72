//! The state hash as format 1 had it, only to verify that format's replays.

use xxhash_rust::xxh3::Xxh3Default;

use super::names::{FirstTexts, Keys};
use crate::codec::field::{Label, Sink};
use crate::codec::names::Space;
use crate::state::view::View;

const BUFFER: usize = 8192;

/// Gathers small values, because the hasher is only fast on long ones.
struct Hasher<'a> {
    keys: &'a Keys<'a>,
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
        1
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

/// The hash of the walk, with each name replaced by its key.
pub(crate) fn first_state_hash(state: &View, texts: &FirstTexts) -> u64 {
    let mut keys = Keys::new(state);
    keys.first_texts = Some(texts);
    let mut sink =
        Hasher { keys: &keys, hasher: Xxh3Default::new(), buffer: [0; BUFFER], length: 0 };
    keys.walk(&mut sink);
    sink.flush();
    sink.hasher.digest()
}
