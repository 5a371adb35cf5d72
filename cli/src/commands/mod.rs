//! One module for each command. They print with `writeln!`, since `println!` panics on a closed pipe.

mod battle;
mod check;
mod completions;
mod explain;
mod init;
mod replay;
mod run;
mod schema;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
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

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Demo(command) => command.run(),
            Self::Battle(command) => command.run(),
            Self::Init(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Schema => schema::run(),
            Self::Run(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
