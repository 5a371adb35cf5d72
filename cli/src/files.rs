//! Files that a command writes. None is left half-written, and none replaces an input.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use crate::failure::Failure;

/// Refuses a path that could not be written or that would cost a file, before any work is done.
/// Each output comes with its option.
pub fn check_outputs<'a>(
    outputs: &[(&str, Option<&Path>)],
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), Failure> {
    let inputs = inputs.into_iter().filter_map(|input| resolve(input).ok());
    let mut taken: Vec<_> =
        inputs.map(|input| (input, "this command reads it".to_owned())).collect();
    for &(option, path) in outputs {
        let Some(path) = path else { continue };
        let refuse = |cause: &str| {
            Failure::Call(format!("{option}: cannot write {}: {cause}", path.display()))
        };
        let full = resolve(path).map_err(|_| refuse("there is no such folder"))?;
        if full.is_dir() {
            return Err(refuse("it is a folder; name a file in it"));
        }
        if let Some((_, cause)) = taken.iter().find(|(other, _)| *other == full) {
            return Err(refuse(cause));
        }
        if !is_stream(path) {
            taken.push((full, format!("{option} writes it too")));
        }
    }
    Ok(())
}

/// The one spelling of a path whose folder exists.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    if path.exists() {
        return path.canonicalize().or_else(|_| std::path::absolute(path));
    }
    let path = std::path::absolute(path)?;
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::NotFound)?;
    Ok(folder.canonicalize()?.join(name))
}

/// A pipe or a device, in whose place a rename would put a file.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file())
}

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::Call(format!("cannot write {}: {error}", path.display()))
}

/// Writes all of `bytes` to `path`, or leaves it as it was.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    if is_stream(path) { fs::write(path, bytes) } else { replace(path, bytes) }
        .map_err(|error| cannot_write(path, &error))
}

fn draft_of(path: &Path) -> PathBuf {
    path.with_added_extension(format!("{}.part", std::process::id()))
}

fn replace(path: &Path, mut contents: impl Read) -> io::Result<()> {
    let path = resolve(path)?;
    let draft = draft_of(&path);
    let mut file = File::create_new(&draft)?;
    let written = io::copy(&mut contents, &mut file).and_then(|_| file.sync_all());
    drop(file);
    written.and_then(|()| fs::rename(&draft, &path)).inspect_err(|_| _ = fs::remove_file(&draft))
}

/// Output that is too long for memory. It gathers in a file with no name, which an interrupted run
/// cannot leave behind.
pub struct Spool<'a> {
    path: &'a Path,
    file: File,
}

impl<'a> Spool<'a> {
    pub fn new(path: &'a Path) -> Result<Self, Failure> {
        let nameless = || {
            let draft = draft_of(&resolve(path)?).with_added_extension("spool");
            File::create_new(&draft).and_then(|file| fs::remove_file(&draft).map(|()| file))
        };
        let file = if is_stream(path) { File::create(path) } else { nameless() };
        Ok(Self { path, file: file.map_err(|error| cannot_write(path, &error))? })
    }

    pub fn writer(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// Puts what was written at the path.
    pub fn finish(&self) -> Result<(), Failure> {
        if is_stream(self.path) {
            return Ok(());
        }
        ((&self.file).rewind().and_then(|()| replace(self.path, &self.file)))
            .map_err(|error| cannot_write(self.path, &error))
    }
}
