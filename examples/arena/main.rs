//! A dedicated server and two players, as three processes that talk over UDP with `renet`. Run it with
//! `cargo run --example arena --features net`.
//!
//! This process is the server. It listens on a free port of the loopback address, and hands each
//! player its connect token on standard input, as a matchmaker would over HTTPS.

mod player;
mod server;

use std::process::Command;
use std::time::{Duration, SystemTime};

use maniple::scenario::{Format, parse_definitions};
use maniple::{Definitions, HostError};
use renet::DefaultChannel;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// Either side gives up after a minute.
const MOST_FRAMES: u32 = 3600;
/// Maniple repeats what is lost, so the transport need not.
const CHANNEL: DefaultChannel = DefaultChannel::Unreliable;

fn rules() -> Result<Definitions, HostError> {
    Ok(parse_definitions(include_str!("rules.toml"), Format::Toml)?)
}

fn now() -> Result<Duration, HostError> {
    Ok(SystemTime::now().duration_since(SystemTime::UNIX_EPOCH)?)
}

/// Set in the environment of a player's process.
const PLAYER: &str = "MANIPLE_ARENA_PLAYER";

/// Serves two copies of this program, or is one of them.
fn main() -> Result<(), HostError> {
    if std::env::var_os(PLAYER).is_some() {
        return player::run(std::io::stdin());
    }
    let program = std::env::current_exe()?;
    server::run(|| {
        let mut command = Command::new(&program);
        command.env(PLAYER, "1");
        command
    })
}

#[test]
fn two_players_in_their_own_processes_kill_every_wolf() {
    assert_eq!(main().map_err(|error| error.to_string()), Ok(()));
}
