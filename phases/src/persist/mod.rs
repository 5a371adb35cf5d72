//! The state as a whole: what saves hold, the hash and the diff.
//!
//! One walk over logical state feeds the diff and saves. State that belongs to an entity is a field of
//! [`entity::SavedEntity`], and any other is listed in [`walk`]. [`load`] puts both back, and [`hash`]
//! sums the same parts in a quicker order.

mod adoption;
mod attributes;
pub(crate) mod catalog;
pub(crate) mod diff;
mod edits;
mod entity;
pub(crate) mod first_hash;
pub(crate) mod hash;
pub(crate) mod in_use;
mod instances;
pub(crate) mod load;
pub(crate) mod migrate;
pub(crate) mod names;
pub(crate) mod replay;
mod walk;
