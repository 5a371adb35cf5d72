//! Checkpoints, saves, the state hash, diffs and replays.
//!
//! One walk over logical state feeds the hash, the diff and saves. State that belongs to an entity is
//! a field of [`entity::SavedEntity`], and any other is listed in [`walk`]. [`load`] puts both back.

#[macro_use]
mod field;

mod catalog;
mod checkpoint;
mod diff;
mod entity;
mod envelope;
mod error;
mod hash;
mod load;
mod names;
mod reader;
mod replay;
mod requests;
mod save;
mod walk;
mod writer;

pub use checkpoint::Checkpoint;
pub use diff::Difference;
pub use error::SaveError;
pub(crate) use replay::Recorder;
pub use replay::{Divergence, Playback, Replay};
pub use save::Save;
