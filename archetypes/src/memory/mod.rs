//! Buffers, cache hints and CPU features. All of the crate's `unsafe` is here.

mod aligned;
mod clone;
mod large;
mod prefetch;
mod wide;

pub use aligned::Aligned;
pub use large::{Large, add_with, lengthen};
pub(crate) use prefetch::prefetch_end;
pub use prefetch::{prefetch, prefetch_whole};
pub use wide::with_widest_vectors;
