//! Measures what replicas cost a whole game.

use std::io::{Write, stdout};
use std::process::ExitCode;

use clap::{Parser, value_parser};
use maniple::HostError;
use maniple_bench::{NetplaySetup, exit_code, netplay};

/// Plays the fight of `game` at 60 Hz, and sends each client 20 updates a second.
#[derive(Parser)]
#[command(name = "netplay")]
struct Arguments {
    /// The number of units
    #[arg(long, default_value_t = 200_000, value_parser = value_parser!(u32).range(100..=2_000_000))]
    units: u32,
    /// The number of clients
    #[arg(long, default_value_t = 64, value_parser = value_parser!(u16).range(1..=1024))]
    clients: u16,
    /// About how many units each client sees: at most a quarter of them
    #[arg(long, default_value_t = 2000)]
    seen: u32,
    /// The simulated seconds to time, after the clients have joined
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u16).range(1..=3600))]
    seconds: u16,
    /// The threads that the game and the server may use
    #[arg(long, default_value_t = 2, value_parser = value_parser!(u16).range(1..=256))]
    threads: u16,
    /// Print one JSON object instead of a table
    #[arg(long)]
    json: bool,
}

fn run(arguments: Arguments) -> Result<(), HostError> {
    let Arguments { units, clients, seen, seconds, threads, json } = arguments;
    let [clients, seconds, threads] = [clients, seconds, threads].map(usize::from);
    let [units, seen] = [units, seen].map(|count| count as usize);
    let report = netplay(NetplaySetup { units, clients, seen, seconds, threads })?;
    let text = if json { serde_json::to_string(&report)? } else { report.to_string() };
    Ok(writeln!(stdout(), "{text}")?)
}

fn main() -> ExitCode {
    exit_code(run(Arguments::parse()))
}
