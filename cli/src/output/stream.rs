//! Outputs that are written where they are, since a rename would put a file in their place.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::error::Cause;

pub(super) enum Stream {
    StandardOutput,
    StandardError,
    /// A pipe, a device, or an open file that has no name.
    Special(PathBuf),
}

impl Stream {
    /// Gives `None` for a regular file, and where there is nothing yet.
    pub(super) fn at(path: &Path) -> Result<Option<Self>, Cause> {
        let Ok(found) = path.metadata() else { return Ok(None) };
        if found.is_dir() {
            return Err(Cause::Folder);
        }
        if let Some(standard) = standard(&found) {
            return Ok(Some(standard));
        }
        Ok(is_special(path, &found)?.then(|| Self::Special(path.to_owned())))
    }

    pub(super) fn open(&self) -> io::Result<Box<dyn Write + Send>> {
        Ok(match self {
            Self::StandardOutput => Box::new(io::stdout()),
            Self::StandardError => Box::new(io::stderr()),
            Self::Special(path) => Box::new(File::options().append(true).open(path)?),
        })
    }
}

#[cfg(unix)]
fn is_special(path: &Path, found: &Metadata) -> Result<bool, Cause> {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    if found.is_file() {
        // `/dev/fd/3` can lead to a file that is in no folder.
        return Ok(found.nlink() == 0);
    }
    if !found.file_type().is_fifo() && !found.file_type().is_char_device() {
        return Err(Cause::OtherKind("a file or a pipe"));
    }
    // To open a pipe would wait for its reader, and to close it would send that away.
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).map_err(io::Error::from)?;
    Ok(true)
}

#[cfg(not(unix))]
fn is_special(_: &Path, found: &Metadata) -> Result<bool, Cause> {
    Ok(!found.is_file())
}

/// `/dev/stdout` can lead to a log that the shell appends to, or to a socket, which cannot be opened.
#[cfg(unix)]
fn standard(found: &Metadata) -> Option<Stream> {
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::fs::MetadataExt;

    let is_found = |stream: BorrowedFd| {
        let own = stream.try_clone_to_owned().and_then(|own| File::from(own).metadata());
        own.is_ok_and(|own| (own.dev(), own.ino()) == (found.dev(), found.ino()))
    };
    (is_found(io::stdout().as_fd()).then_some(Stream::StandardOutput))
        .or_else(|| is_found(io::stderr().as_fd()).then_some(Stream::StandardError))
}

#[cfg(not(unix))]
fn standard(_: &Metadata) -> Option<Stream> {
    None
}
