//! The formats of packets. Each file has the writer and the reader of one.
//!
//! A reader checks all that the engine relies on, and takes time and memory in proportion to its bytes.

pub(crate) mod audience;
pub(crate) mod book;
pub(crate) mod bytes;
pub(crate) mod envelope;
pub(crate) mod events;
pub(crate) mod handshake;
pub(crate) mod input;
pub(crate) mod parts;
pub(crate) mod record;
pub(crate) mod scenery;
pub(crate) mod update;
