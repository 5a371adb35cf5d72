//! Copies between triples and the first three words of quads.
//!
//! The compiler moves each triple with two stores. With shuffles it takes at most one, and the
//! `steering` benchmark about a tenth less time.
#![allow(unsafe_code)]

type Triple = [f32; 3];
/// The fourth word is only ever moved, so it may hold any bits.
type Quad = [f32; 4];

/// Sets each of `triples` to the start of its quad. Both lists have one length.
#[inline]
pub fn read_triples(quads: &[Quad], triples: &mut [Triple]) {
    let ((quads, last_quads), (triples, last_triples)) =
        (quads.as_chunks(), triples.as_chunks_mut());
    quads.iter().zip(triples).for_each(|(quads, triples)| *triples = narrow_four(quads));
    last_quads.iter().zip(last_triples).for_each(|(quad, triple)| *triple = narrow(quad));
}

/// Sets the start of each of `quads` to its triple. Both lists have one length.
#[inline]
pub fn write_triples(quads: &mut [Quad], triples: &[Triple]) {
    let ((quads, last_quads), (triples, last_triples)) =
        (quads.as_chunks_mut(), triples.as_chunks());
    quads.iter_mut().zip(triples).for_each(|(quads, triples)| widen_four(quads, triples));
    last_quads.iter_mut().zip(last_triples).for_each(|(quad, triple)| widen(quad, triple));
}

#[inline]
fn narrow(&[x, y, z, _]: &Quad) -> Triple {
    [x, y, z]
}

#[inline]
fn widen(quad: &mut Quad, triple: &Triple) {
    quad[..3].copy_from_slice(triple);
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
use portable::{narrow_four, widen_four};
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use sse::{narrow_four, widen_four};

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
mod portable {
    use super::{Quad, Triple, narrow, widen};

    #[inline]
    pub fn narrow_four(quads: &[Quad; 4]) -> [Triple; 4] {
        quads.each_ref().map(narrow)
    }

    #[inline]
    pub fn widen_four(quads: &mut [Quad; 4], triples: &[Triple; 4]) {
        quads.iter_mut().zip(triples).for_each(|(quad, triple)| widen(quad, triple));
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod sse {
    use std::arch::x86_64::{__m128, _mm_shuffle_ps};

    use bytemuck::cast;

    use super::{Quad, Triple};

    /// Two words of `low` and then two of `high`. `WORDS` numbers them from its lowest bits up.
    #[inline]
    fn shuffle<const WORDS: i32>(low: __m128, high: __m128) -> __m128 {
        // SAFETY: this module is compiled only for targets that have SSE2.
        unsafe { _mm_shuffle_ps::<WORDS>(low, high) }
    }

    #[inline]
    pub fn narrow_four(quads: &[Quad; 4]) -> [Triple; 4] {
        let [a, b, c, d]: [__m128; 4] = cast(*quads);
        cast([
            shuffle::<0b10_00_01_00>(a, shuffle::<0b00_00_10_10>(a, b)),
            shuffle::<0b01_00_10_01>(b, c),
            shuffle::<0b10_01_10_00>(shuffle::<0b00_00_10_10>(c, d), d),
        ])
    }

    #[inline]
    pub fn widen_four(quads: &mut [Quad; 4], triples: &[Triple; 4]) {
        let [a, b, c, d]: [__m128; 4] = cast(*quads);
        let [first, second, third]: [__m128; 3] = cast(*triples);
        let across = shuffle::<0b00_00_11_11>(first, second);
        *quads = cast([
            shuffle::<0b10_00_01_00>(first, shuffle::<0b11_11_10_10>(first, a)),
            shuffle::<0b10_00_10_00>(across, shuffle::<0b11_11_01_01>(second, b)),
            shuffle::<0b10_00_11_10>(second, shuffle::<0b11_11_00_00>(third, c)),
            shuffle::<0b10_00_10_01>(third, shuffle::<0b11_11_11_11>(third, d)),
        ]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triples_move_and_fourth_words_keep_their_bits() {
        // The fourth words are signalling NaNs, which arithmetic would change.
        let quad = |row: u32, from: u32| [from, from + 1, from + 2, 0x7f80_0001 + row];
        for length in 0..10 {
            let mut quads: Vec<_> = (0..length).map(|row| quad(row, 3 * row)).collect();
            let mut triples = vec![[0.0; 3]; quads.len()];
            read_triples(bytemuck::cast_slice(&quads), &mut triples);
            let words: &mut [u32] = bytemuck::cast_slice_mut(&mut triples);
            assert!(words.iter().copied().eq(0..3 * length));
            words.iter_mut().for_each(|word| *word += 100);
            write_triples(bytemuck::cast_slice_mut(&mut quads), &triples);
            assert!(quads.into_iter().eq((0..length).map(|row| quad(row, 3 * row + 100))));
        }
    }
}
