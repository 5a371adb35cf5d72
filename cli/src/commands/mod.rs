//! One module for each command. They print with `writeln!`, since `println!` panics on a closed pipe.

mod check;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a file without running it
    Check(check::Check),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Check(command) => command.run(),
        }
    }
}
