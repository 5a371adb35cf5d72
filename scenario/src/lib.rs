//! The files of Maniple: definitions, scenarios and their traces.
//!
//! This crate is internal and has no stable API. Depend on `maniple`.

mod document;
mod ruleset;

pub use document::{Document, FileError, FileProblem, Format};
pub use ruleset::{Ruleset, load_definitions, parse_definitions};
