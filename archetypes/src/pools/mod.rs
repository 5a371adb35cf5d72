//! Values that live outside the tables: slabs, linked lists and tag sets.

mod free;
mod lists;
mod slab;
mod tags;

pub use lists::Lists;
pub use slab::Slab;
pub use tags::{TagCount, TagSets};
