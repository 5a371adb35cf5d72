use std::io;
use std::path::PathBuf;

/// Why an output cannot be written.
#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("there is no such folder")]
    NoFolder,
    #[error("it is a folder; name a file in it")]
    Folder,
    #[error("this command reads it, or a file that it reads names it")]
    Input,
    #[error("{0} writes it too")]
    Claimed(&'static str),
    #[error("it exists and is not {0}; remove it, or choose another name")]
    OtherKind(&'static str),
    #[error(transparent)]
    System(#[from] io::Error),
}

/// An output that was refused, or that failed.
#[derive(Debug, thiserror::Error)]
#[error("{heading}: {cause}{}", rescued.as_ref().map_or_else(String::new, |path| {
    format!("; it is in {} instead", path.display())
}))]
pub struct OutputError {
    /// Names the option and the path.
    pub(super) heading: String,
    pub(super) cause: Cause,
    /// Where its contents went instead.
    pub(super) rescued: Option<PathBuf>,
}

impl Cause {
    /// A reader that leaves, such as `head`, has all that it wants.
    pub(super) fn is_harmless(&self) -> bool {
        matches!(self, Self::System(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}
