//! Where Maniple keeps entities: slots, tables, columns, tag sets and pools.
//!
//! This crate is internal and has no stable API. Depend on `maniple`.

mod memory;
mod pools;
mod spatial;
mod tables;

pub use memory::{
    Aligned, FloatMode, Growth, Large, add_with, lengthen, pack_flags, prefetch, prefetch_beyond,
    prefetch_to_write, prefetch_whole, set_flush_to_zero, with_widest_vectors,
};
pub use pools::{Lists, Slab, TagCount, TagSets};
pub use spatial::{Member, PointTree, Positions, TreeKey, TreeSearch};
pub use tables::{Address, CHUNK_ROWS, Glance, Group, Row, Signature, Storage, Stride, TableId};
