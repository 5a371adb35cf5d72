//! The integration tests of the command, as one binary.

mod files;
mod support;
