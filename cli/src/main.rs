//! The `maniple` command.

mod commands;
mod failure;
mod threads;
mod wording;

use std::process::ExitCode;

use clap::Parser;

/// A deterministic combat engine for hundreds of thousands of entities.
#[derive(Parser)]
#[command(name = "maniple", version)]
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
