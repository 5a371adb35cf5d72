//! One output, and the writing of it.

use std::io::{self, Cursor, Read, Seek, Write};
use std::path::PathBuf;

use super::error::{Cause, OutputError};
use super::file::{Draft, Kind};
use super::stream::Stream;

pub(super) enum Destination {
    File(PathBuf, &'static Kind),
    Stream(Stream),
}

/// A place that was tried, and can be written to.
pub struct Output {
    pub(super) destination: Destination,
    /// The start of a message about it.
    pub(super) heading: String,
}

impl Output {
    /// Standard output.
    pub fn standard() -> Self {
        let destination = Destination::Stream(Stream::StandardOutput);
        Self { destination, heading: "cannot write the output".to_owned() }
    }

    pub fn is_standard(&self) -> bool {
        matches!(self.destination, Destination::Stream(Stream::StandardOutput))
    }

    /// If this fails, a file stays as it was, and the error names a temporary one that has `bytes`.
    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Result<(), OutputError> {
        self.deliver(Cursor::new(bytes))
    }

    pub(super) fn deliver(&self, mut contents: impl Read + Seek) -> Result<(), OutputError> {
        match self.copy(&mut contents) {
            Err(cause) if !cause.is_harmless() => {
                Err(OutputError { rescued: rescue(contents).ok(), ..self.error(cause) })
            }
            _ => Ok(()),
        }
    }

    fn copy(&self, contents: &mut (impl Read + Seek)) -> Result<(), Cause> {
        contents.rewind()?;
        match &self.destination {
            // The file is looked at again, since another may have taken its place during the work.
            Destination::File(path, kind) => Draft::new(path, kind)?.commit(contents)?,
            Destination::Stream(stream) => {
                let mut writer = stream.open()?;
                io::copy(contents, &mut writer)?;
                writer.flush()?;
            }
        }
        Ok(())
    }

    pub(super) fn error(&self, cause: Cause) -> OutputError {
        OutputError { heading: self.heading.clone(), cause, rescued: None }
    }
}

fn rescue(mut contents: impl Read + Seek) -> io::Result<PathBuf> {
    let mut file = tempfile::NamedTempFile::with_prefix("maniple-")?;
    contents.rewind()?;
    io::copy(&mut contents, &mut file)?;
    Ok(file.keep()?.1)
}
