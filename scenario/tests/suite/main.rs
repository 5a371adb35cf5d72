//! The integration tests of this crate, as one binary.

mod conformance;
mod errors;
mod reading;
mod running;
