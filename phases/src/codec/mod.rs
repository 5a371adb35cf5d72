//! Values as bytes, for saves, replays and the hash.

pub(crate) mod entry;
pub(crate) mod envelope;
pub(crate) mod error;
pub(crate) mod field;
pub(crate) mod names;
pub(crate) mod reader;
pub(crate) mod requests;
pub(crate) mod writer;
