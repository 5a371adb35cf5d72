//! Times a whole game.

use std::io::{Write, stdout};
use std::process::ExitCode;

use clap::{Parser, value_parser};
use maniple::HostError;
use maniple_bench::{CountingAllocator, exit_code, play, play_small};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// Times a whole game at 60 Hz on one thread and on two, then a world of 100 with and without a pool.
#[derive(Parser)]
#[command(name = "game")]
struct Arguments {
    /// The number of units
    #[arg(long, default_value_t = 500_000, value_parser = value_parser!(u32).range(2..=5_000_000))]
    units: u32,
    /// The simulated seconds to time, after 8 to warm up
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u16).range(1..=3600))]
    seconds: u16,
    /// Print one JSON object instead of a table
    #[arg(long)]
    json: bool,
}

fn run(Arguments { units, seconds, json }: Arguments) -> Result<(), HostError> {
    let (game, small) = (play(units as usize, seconds.into())?, play_small()?);
    if json {
        writeln!(stdout(), "{}", serde_json::json!({ "game": game, "small_world": small }))?;
    } else {
        writeln!(stdout(), "{game}\n{small}")?;
    }
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Arguments::parse()))
}
