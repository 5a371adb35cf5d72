//! The integration tests of the command, as one binary.

mod battles;
mod designing;
mod files;
mod names;
mod replays;
mod studies;
mod support;
mod warnings;
