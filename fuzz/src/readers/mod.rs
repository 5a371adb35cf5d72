//! Any bytes, given to the engine's readers.
//!
//! A reader may refuse them. It may not panic or hang, and what it accepts must run.

pub mod files;
pub mod packets;
pub mod saves;

/// The reader's error, if it refused the input.
pub type Reading = Result<(), Box<dyn std::error::Error>>;
