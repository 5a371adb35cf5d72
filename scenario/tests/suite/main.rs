//! The integration tests of this crate, as one binary.

mod battles;
mod caps;
mod conformance;
mod deeds;
mod errors;
mod falls;
mod inspecting;
mod lanchester;
mod manoeuvres;
mod obedience;
mod orders;
mod parts;
mod questions;
mod reading;
mod rosters;
mod running;
mod stories;
mod studies;
mod summons;
mod targets;
mod timing;
#[cfg(feature = "workbooks")]
mod workbooks;
