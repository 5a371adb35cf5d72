use std::io::{self, Write};

use clap_complete::Shell;

use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut program: clap::Command) -> Result<(), Failure> {
        // The generator panics if a write fails, so it is not given the real output.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "maniple", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
