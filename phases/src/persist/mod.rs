//! Checkpoints, saves, the state hash, diffs and replays.
//!
//! One walk over logical state feeds the hash, the diff and saves. State that belongs to an entity is
//! a field of [`entity::SavedEntity`], and any other is listed in [`walk`]. Both files also put it back.

#[macro_use]
mod field;

mod diff;
mod entity;
mod error;
mod hash;
mod names;
mod reader;
mod requests;
mod walk;

pub use diff::Difference;
pub use error::SaveError;
