//! One module for each command. They print with `writeln!`, since `println!` panics on a closed pipe.

mod check;
mod run;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the script of a scenario
    Run(run::Run),
    /// Check a file without running it
    Check(check::Check),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Run(command) => command.run(),
            Self::Check(command) => command.run(),
        }
    }
}
