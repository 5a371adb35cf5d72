//! The plugin, through its public API. Most tests play with `game.toml`.

mod determinism;
mod messages;
mod positions;
mod reloading;
mod replica;
mod requests;
mod support;
mod units;
