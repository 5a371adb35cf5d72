use std::path::PathBuf;

use maniple_core::{DefinitionError, Error};

/// Why a save or a replay could not be made, read or restored. The world is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The file could not be read or written.
    #[error("{}: {error}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: std::io::Error,
    },
    /// The world refused, because host code has failed.
    #[error(transparent)]
    Refused(#[from] Error),
    /// The bytes are some other kind of file.
    #[error("this is not a Maniple {expected}")]
    #[non_exhaustive]
    WrongKind {
        /// `save` or `replay`.
        expected: &'static str,
    },
    /// A later version of the engine wrote it.
    #[error("the file has format {found}, and this version of Maniple reads up to {supported}")]
    #[non_exhaustive]
    Newer {
        /// The file's format.
        found: u32,
        /// The latest format that can be read.
        supported: u32,
    },
    /// It is past the limit on size.
    #[error("the file has {bytes} bytes, and the limit is {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// Its size, or the size that it claims.
        bytes: u64,
        /// The most that is read.
        limit: u64,
    },
    /// Its end is missing.
    #[error("the file is cut short: it has {found} of {expected} bytes")]
    #[non_exhaustive]
    Truncated {
        /// How many bytes there are.
        found: u64,
        /// How many there should at least be.
        expected: u64,
    },
    /// It was changed after it was written.
    #[error("the file is damaged: its checksum does not match")]
    Corrupted,
    /// It is intact, but holds what no world could be in, or what this world's limits forbid.
    #[error("the file holds no valid state: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// What is wrong.
        problem: String,
    },
    /// It uses names that the world does not define.
    #[error("the save needs definitions that this world lacks: {}", list(.names))]
    #[non_exhaustive]
    Missing {
        /// The kind and name of each, such as `("effect", "burning")`.
        names: Vec<(&'static str, String)>,
    },
    /// It holds a definition that does not fit the world's.
    #[error("a definition in the file does not fit: {0}")]
    Definition(#[from] DefinitionError),
    /// A host column or resource has another size than the world's of that name.
    #[error("`{name}` has {saved} bytes in the save and {registered} in this world")]
    #[non_exhaustive]
    HostData {
        /// The column or resource.
        name: String,
        /// Its size in the save.
        saved: usize,
        /// Its size in the world.
        registered: usize,
    },
}

pub(crate) fn list(missing: &[(&'static str, String)]) -> String {
    const MOST_LISTED: usize = 10;
    let mut names: Vec<_> = missing
        .iter()
        .take(MOST_LISTED)
        .map(
            |(kind, name)| {
                if name.is_empty() { (*kind).to_owned() } else { format!("{kind} {name:?}") }
            },
        )
        .collect();
    if missing.len() > MOST_LISTED {
        names.push(format!("and {} more", missing.len() - MOST_LISTED));
    }
    names.join(", ")
}

pub(crate) type Loaded<T> = Result<T, SaveError>;

#[cold]
pub(crate) fn invalid(problem: impl Into<String>) -> SaveError {
    SaveError::Invalid { problem: problem.into() }
}

/// `problem`, unless `condition` holds.
#[inline]
pub(crate) fn ensure(condition: bool, problem: &'static str) -> Loaded<()> {
    if condition { Ok(()) } else { Err(invalid(problem)) }
}
