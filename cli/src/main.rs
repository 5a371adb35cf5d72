//! The `maniple` command.

mod commands;
mod failure;
mod files;
mod threads;
mod wording;

use std::process::ExitCode;

use clap::Parser;

const FIRST_STEPS: &str = "First steps:
  maniple demo           Watch 200,000 units fight
  maniple init my-game   Write a battle file and a roster to start from";

/// A deterministic combat engine for hundreds of thousands of entities.
#[derive(Parser)]
#[command(name = "maniple", version, after_help = FIRST_STEPS)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match Arguments::parse().command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
