//! One module for each command. They print with `writeln!`, since `println!` panics on a closed pipe.

mod battle;
mod check;
mod completions;
mod replay;
mod run;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Fight a built-in battle of 200,000 units
    Demo(battle::Demo),
    /// Fight the battle in a file
    Battle(battle::BattleCommand),
    /// Run the script of a scenario
    Run(run::Run),
    /// Check a file without running it, and warn of likely mistakes
    Check(check::Check),
    /// Play a replay, and name the first tick that diverges
    Replay(replay::Play),
    /// Print a script that completes these commands in a shell
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Demo(command) => command.run(),
            Self::Battle(command) => command.run(),
            Self::Run(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
