//! Tries a command's outputs before its work starts.

use std::path::{Path, PathBuf};

use super::destination::{Destination, Output};
use super::error::{Cause, OutputError};
use super::file::{Draft, Kind, resolve};
use super::stream::Stream;

/// The files that a command has a use for already.
pub struct Claims {
    inputs: Vec<PathBuf>,
    /// Each with its option.
    outputs: Vec<(PathBuf, &'static str)>,
}

impl Claims {
    /// `inputs` are the files that the command reads, and those that they name.
    pub fn new(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let inputs = inputs.into_iter().filter_map(|input| resolve(input.as_ref()).ok());
        Self { inputs: inputs.collect(), outputs: Vec::new() }
    }

    /// Refuses a path that cannot be written, or that would cost a file. It changes nothing there.
    pub fn claim(
        &mut self,
        kind: &'static Kind,
        path: Option<&Path>,
    ) -> Result<Option<Output>, OutputError> {
        let Some(path) = path else { return Ok(None) };
        let heading = format!("{}: cannot write {}", kind.option, path.display());
        match self.try_path(kind, path) {
            Ok(destination) => Ok(Some(Output { destination, heading })),
            Err(cause) => Err(OutputError { heading, cause, rescued: None }),
        }
    }

    fn try_path(&mut self, kind: &'static Kind, path: &Path) -> Result<Destination, Cause> {
        if let Some(stream) = Stream::at(path)? {
            return Ok(Destination::Stream(stream));
        }
        let path = resolve(path)?;
        if self.inputs.contains(&path) {
            return Err(Cause::Input);
        }
        if let Some((_, option)) = self.outputs.iter().find(|(other, _)| *other == path) {
            return Err(Cause::Claimed(option));
        }
        Draft::new(&path, kind)?;
        self.outputs.push((path.clone(), kind.option));
        Ok(Destination::File(path, kind))
    }
}
