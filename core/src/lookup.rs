//! The hasher of the engine's hash maps. They are for look-up alone, so it never reaches a result.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};

/// Seeds that differ from map to map, and with the address of the program.
///
/// `ahash`'s own default does the same, but allocates for that once and never frees it. A host that
/// unloads the library would leak it each time.
#[derive(Clone, Debug)]
pub struct LookupHasher(ahash::RandomState);

impl Default for LookupHasher {
    fn default() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let (address, count) =
            ((&raw const MADE).addr() as u64, MADE.fetch_add(1, Ordering::Relaxed));
        let mixer = ahash::RandomState::with_seeds(0, 0, 0, 0);
        let [a, b, c, d] = [0_u8, 1, 2, 3].map(|part| mixer.hash_one((address, count, part)));
        Self(ahash::RandomState::with_seeds(a, b, c, d))
    }
}

impl BuildHasher for LookupHasher {
    type Hasher = ahash::AHasher;

    #[inline]
    fn build_hasher(&self) -> Self::Hasher {
        self.0.build_hasher()
    }
}
