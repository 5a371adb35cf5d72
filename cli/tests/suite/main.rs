//! The integration tests of the command, as one binary.

mod battles;
mod caps;
mod designing;
mod files;
mod guide;
mod names;
#[cfg(unix)]
mod outputs;
mod questions;
mod reference;
mod replays;
mod sheets;
mod studies;
mod support;
mod warnings;
