use std::io::{self, ErrorKind, Write};

use maniple::scenario::{FileError, StudyError};

use crate::output::OutputError;

/// Why a command stopped.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0:#}")]
    File(#[from] FileError),
    /// An argument that parses but cannot be used.
    #[error("{0}")]
    Call(String),
    #[error("the battle stopped: {0}")]
    Fight(#[from] maniple::Error),
    #[error("{0}")]
    Study(#[from] StudyError),
    #[error("{0}")]
    Diverged(maniple::Divergence),
    #[error("the gate failed")]
    GateFailed,
    #[error("the gate is undecided; give it more --runs, or wider bands")]
    TooFewRuns,
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("{0}")]
    Unwritable(#[from] OutputError),
    /// What went wrong with the outputs once the work was done.
    #[error("{}", .0.iter().map(Self::to_string).collect::<Vec<_>>().join("\nerror: "))]
    Late(Vec<Self>),
}

impl Failure {
    /// Gathers how each output ended, so that none is given up because another failed.
    pub fn gather(endings: impl IntoIterator<Item = Result<(), Self>>) -> Result<(), Self> {
        let failures: Vec<_> = endings.into_iter().filter_map(Result::err).collect();
        if failures.is_empty() { Ok(()) } else { Err(Self::Late(failures)) }
    }

    /// Prints the cause on standard error and gives the exit status.
    pub fn report(self) -> u8 {
        let status = match &self {
            // The reader, such as `head`, has all that it wants.
            Self::Output(error) if error.kind() == ErrorKind::BrokenPipe => return 0,
            Self::TooFewRuns => 3,
            Self::Output(_) | Self::Late(_) | Self::Diverged(_) | Self::GateFailed => 1,
            Self::File(_)
            | Self::Call(_)
            | Self::Fight(_)
            | Self::Study(_)
            | Self::Unwritable(_) => 2,
        };
        // If standard error is closed too, the status is all that is left to say it with.
        let _ = writeln!(io::stderr(), "error: {self}");
        status
    }
}
