//! Copies between triples and the first three words of quads.
//!
//! The compiler moves each triple with two stores. Shuffles move eight with three or four, which
//! the `steering` benchmark shows.
#![allow(unsafe_code)]

type Triple = [f32; 3];
/// The fourth word is only ever moved, so it may hold any bits.
type Quad = [f32; 4];

/// Sets each of `triples` to the start of its quad. Both lists have one length.
#[inline]
pub fn read_triples(quads: &[Quad], triples: &mut [Triple]) {
    let done = wide_length(quads.len());
    #[cfg(target_arch = "x86_64")]
    if done > 0 {
        // SAFETY: `wide_length` found AVX2.
        unsafe { avx2::read(quads.as_chunks().0, triples.as_chunks_mut().0) };
    }
    for (&[x, y, z, _], triple) in quads[done..].iter().zip(&mut triples[done..]) {
        *triple = [x, y, z];
    }
}

/// Sets the start of each of `quads` to its triple. Both lists have one length.
#[inline]
pub fn write_triples(quads: &mut [Quad], triples: &[Triple]) {
    let done = wide_length(quads.len());
    #[cfg(target_arch = "x86_64")]
    if done > 0 {
        // SAFETY: `wide_length` found AVX2.
        unsafe { avx2::write(quads.as_chunks_mut().0, triples.as_chunks().0) };
    }
    for (quad, triple) in quads[done..].iter_mut().zip(&triples[done..]) {
        quad[..3].copy_from_slice(triple);
    }
}

/// How many of `length` items can be moved eight at a time. Without AVX2, none can.
#[inline]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn wide_length(length: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    if length >= 8 && std::arch::is_x86_feature_detected!("avx2") {
        return length / 8 * 8;
    }
    0
}

/// A set bit in the mask of a blend takes that word from the second vector.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256, _mm256_blend_ps as blend, _mm256_permutevar8x32_ps};

    use bytemuck::cast;

    use super::{Quad, Triple};

    #[inline]
    #[target_feature(enable = "avx2")]
    fn pick(vector: __m256, words: [i32; 8]) -> __m256 {
        _mm256_permutevar8x32_ps(vector, cast(words))
    }

    #[target_feature(enable = "avx2")]
    pub fn read(quads: &[[Quad; 8]], triples: &mut [[Triple; 8]]) {
        for (quads, triples) in quads.iter().zip(triples) {
            let [a, b, c, d]: [__m256; 4] = cast(*quads);
            let (a, b) = (pick(a, [0, 1, 2, 4, 5, 6, 0, 0]), pick(b, [2, 4, 5, 6, 0, 0, 0, 1]));
            let (c, d) = (pick(c, [5, 6, 0, 0, 0, 1, 2, 4]), pick(d, [0, 0, 0, 1, 2, 4, 5, 6]));
            *triples = cast([blend::<0xc0>(a, b), blend::<0xf0>(b, c), blend::<0xfc>(c, d)]);
        }
    }

    #[target_feature(enable = "avx2")]
    pub fn write(quads: &mut [[Quad; 8]], triples: &[[Triple; 8]]) {
        for (quads, triples) in quads.iter_mut().zip(triples) {
            let [a, b, c, d]: [__m256; 4] = cast(*quads);
            let [first, second, third]: [__m256; 3] = cast(*triples);
            *quads = cast([
                blend::<0x88>(pick(first, [0, 1, 2, 0, 3, 4, 5, 0]), a),
                blend::<0x88>(pick(blend::<0x0f>(first, second), [6, 7, 0, 0, 1, 2, 3, 0]), b),
                blend::<0x88>(pick(blend::<0x03>(second, third), [4, 5, 6, 0, 7, 0, 1, 0]), c),
                blend::<0x88>(pick(third, [2, 3, 4, 0, 5, 6, 7, 0]), d),
            ]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triples_move_and_fourth_words_keep_their_bits() {
        // The fourth words are signalling NaNs, which arithmetic would change.
        let quad = |row: u32, from: u32| [from, from + 1, from + 2, 0x7f80_0001 + row];
        for length in 0..20 {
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
