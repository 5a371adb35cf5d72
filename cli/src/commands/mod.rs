//! One module for each command. They print with `writeln!`, since `println!` panics on a closed pipe.

pub mod battle;
mod check;
mod completions;
mod explain;
mod init;
mod printing;
mod replay;
mod run;
mod schema;

use clap::{CommandFactory, Parser};

use crate::failure::Failure;

const FIRST_STEPS: &str = "First steps:
  maniple demo           Watch 200,000 units fight
  maniple init my-game   Write a battle file and a roster to start from";

/// A deterministic combat engine for hundreds of thousands of entities.
#[derive(Parser)]
#[command(name = "maniple", version, after_help = FIRST_STEPS)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Fight a built-in battle of 200,000 units
    Demo(battle::Demo),
    /// Write a battle file and a roster to start from
    Init(init::Init),
    /// Fight the battle in a file
    Battle(battle::BattleCommand),
    /// Show how one unit of one run lost its health, hit by hit
    Explain(explain::Explain),
    /// Run the script of a scenario
    Run(run::Run),
    /// Check a file without running it, and warn of likely mistakes
    Check(check::Check),
    /// Play a replay, and name the first tick that diverges
    Replay(replay::Play),
    /// Print a JSON Schema of the files, for editors
    Schema,
    /// Print a script that completes these commands in a shell
    Completions(completions::Completions),
}

impl Arguments {
    pub fn run(self) -> Result<(), Failure> {
        match self.command {
            Command::Demo(command) => command.run(),
            Command::Battle(command) => command.run(),
            Command::Init(command) => command.run(),
            Command::Explain(command) => command.run(),
            Command::Schema => schema::run(),
            Command::Run(command) => command.run(),
            Command::Check(command) => command.run(),
            Command::Replay(command) => command.run(),
            Command::Completions(command) => command.run(Self::command()),
        }
    }
}
