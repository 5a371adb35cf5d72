//! Buffers, cache hints and CPU features. All of the crate's `unsafe` is here.

mod aligned;
mod clone;
mod float_mode;
mod growth;
mod large;
mod prefetch;
mod triples;
mod wide;

pub use aligned::Aligned;
pub use float_mode::{FloatMode, set_flush_to_zero};
pub use growth::Growth;
pub use large::{Large, add_with, lengthen};
pub(crate) use prefetch::prefetch_end;
pub use prefetch::{prefetch, prefetch_beyond, prefetch_to_write, prefetch_whole};
pub(crate) use triples::{read_triples, write_triples};
pub use wide::{pack_flags, with_widest_vectors};
