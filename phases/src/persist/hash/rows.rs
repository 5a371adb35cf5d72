//! Attributes and host columns, a chunk at a time.

use maniple_archetypes::{Address, CHUNK_ROWS, prefetch_beyond, with_widest_vectors};
use maniple_core::archive::Kind;

use super::mixer::{bind, mix};
use crate::codec::names::Space;
use crate::persist::names::Keys;

/// Asks for the words a few columns on from `words`. Columns are too short for the CPU to guess that.
#[inline(always)]
fn prefetch_later_columns(words: &[u32]) {
    const LINE_WORDS: usize = 16;
    for line in 0..words.len().div_ceil(LINE_WORDS) {
        prefetch_beyond(words, 4 * CHUNK_ROWS as usize + line * LINE_WORDS);
    }
}

/// A row's digest is the sum of its words, each times an odd factor that follows from its name.
#[inline(never)]
pub(super) fn sum(keys: &Keys) -> u64 {
    let (storage, mut sum) = (&keys.state.storage, 0_u64);
    for owners in storage.owners_by_chunk() {
        prefetch_later_columns(owners);
        let (_, first) = storage.occupant(owners[0]).expect("a row has its entity");
        let (mut digests, mut names) = ([0_u64; CHUNK_ROWS as usize], 0_u64);
        let mut add = |key: u64, start: usize, step: usize| {
            let factor = key | 1;
            let words = storage.column(start..start + (owners.len() - 1) * step + 1);
            prefetch_later_columns(words);
            let add = |(digest, &word): (&mut u64, &u32)| {
                *digest = digest.wrapping_add(u64::from(word).wrapping_mul(factor));
            };
            match step {
                1 => with_widest_vectors(
                    #[inline(always)]
                    || digests.iter_mut().zip(words).for_each(add),
                ),
                _ => digests.iter_mut().zip(words.iter().step_by(step)).for_each(add),
            }
            names = names.wrapping_add(mix(key, 0));
        };
        for &attribute in &first.signature().attributes {
            let key = keys.of(Space::Name(Kind::Attribute), attribute.to_bits());
            let step = first.stride(attribute).expect("the row has it").width() as usize;
            let start =
                |address: Option<Address>| address.expect("the row has it").to_bits() as usize;
            let (value, base) = (start(first.value(attribute)), start(first.base(attribute)));
            add(mix(key, 1), value, step);
            if base != value {
                add(mix(key, 2), base, step);
            }
        }
        for &(column, _) in &first.signature().columns {
            let key = keys.of(Space::Column, column.into());
            let words = first.column(column).expect("the row has it");
            for (start, place) in words.clone().zip(3..) {
                add(mix(key, place), start, words.len());
            }
        }
        for (&owner, digest) in owners.iter().zip(&digests) {
            sum = sum.wrapping_add(bind(owner, digest.wrapping_add(names)));
        }
    }
    sum
}
