//! What a command writes.
//!
//! A command claims each of its outputs before it works, which tries the path. After the work it
//! writes them all, whichever of them fail. No file is left half-written.

mod claims;
mod destination;
mod error;
mod file;
mod spool;
mod stream;

pub use claims::Claims;
pub use destination::Output;
pub use error::OutputError;
pub use file::Kind;
pub use spool::Spool;
