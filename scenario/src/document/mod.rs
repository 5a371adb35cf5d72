//! TOML and JSON as one tree that remembers where each value was written.
//!
//! A kind of file starts from [`Document::root`], takes its own keys from that [`Table`], and leaves
//! the rest to [`Ruleset::read`](crate::Ruleset::read).

mod bytes;
mod deserializer;
mod edit;
mod error;
mod json;
mod mismatch;
mod node;
mod parsed;
mod setting;
mod table;
mod toml;

pub(crate) use bytes::{as_text, check_size, read_bytes};
pub(crate) use edit::after_name;
pub use error::{FileError, FileProblem};
pub use parsed::{Document, Format};
pub(crate) use setting::{Edit, Replacement, Unit};
pub use setting::{Setting, SettingError};
pub(crate) use table::Table;
