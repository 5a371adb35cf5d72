//! Where Maniple keeps entities: slots, tables, columns, tag sets and pools.
//!
//! This crate is internal and has no stable API. Depend on `maniple`.

mod aligned;
mod axis;
mod band;
mod clone;
mod free;
mod grid;
mod large;
mod layout;
mod lists;
mod positions;
mod prefetch;
mod row;
mod segment;
mod slab;
mod storage;
mod tags;
mod wide;

pub use aligned::Aligned;
pub use large::{Large, add_with, lengthen};
pub use layout::{Address, Group, Lane, Signature};
pub use lists::Lists;
pub use positions::Positions;
pub use prefetch::{prefetch, prefetch_whole};
pub use row::{Glance, Row, TableId};
pub use slab::Slab;
pub use storage::Storage;
pub use tags::{TagCount, TagSets};
pub use wide::with_widest_vectors;
