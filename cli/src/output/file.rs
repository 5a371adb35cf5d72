//! Regular files, which are replaced in one step.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{self, Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use super::error::Cause;

/// The bytes at the start of a file by which its kind is told.
const HEAD_BYTES: u64 = 1024;
/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// What one option writes.
pub struct Kind {
    pub option: &'static str,
    /// What a message calls such a file, with its article.
    pub name: &'static str,
    /// Whether a file that starts with these bytes is one.
    pub recognizes: fn(&[u8]) -> bool,
}

/// The one spelling of the file that `path` leads to, which need not exist.
pub(super) fn resolve(path: &Path) -> Result<PathBuf, Cause> {
    let mut path = path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { break };
        path.pop();
        path.push(target);
    }
    match path.canonicalize() {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        found => return Ok(found?),
    }
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(Cause::NoFolder)?;
    // `file_name` overlooks the separator that ends `results/`.
    if !path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes()) {
        return Err(Cause::NoFolder);
    }
    Ok(folder.canonicalize().map_err(|_| Cause::NoFolder)?.join(name))
}

/// The next contents of a file, beside it. A draft that is dropped leaves nothing behind.
pub(super) struct Draft {
    path: PathBuf,
    file: NamedTempFile,
}

impl Draft {
    /// Fails unless the file is new, or can be written and is empty or of this kind.
    pub(super) fn new(path: &Path, kind: &Kind) -> Result<Self, Cause> {
        let path = resolve(path)?;
        let old = match File::options().read(true).write(true).open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            opened => Some(opened?),
        };
        let mut head = Vec::new();
        old.iter().try_for_each(|old| old.take(HEAD_BYTES).read_to_end(&mut head).map(drop))?;
        if !head.is_empty() && !(kind.recognizes)(&head) {
            return Err(Cause::OtherKind(kind.name));
        }
        // `tempfile_in` would make a new file private, whatever the umask.
        let file = Builder::new().make_in(folder_of(&path), |draft| File::create_new(draft))?;
        old.iter().try_for_each(|old| copy_access(&old.metadata()?, file.as_file()))?;
        Ok(Self { path, file })
    }

    /// A file on the same disk that has no name, so an interrupted run cannot leave it behind.
    pub(super) fn scratch(&self) -> io::Result<File> {
        tempfile::tempfile_in(folder_of(&self.path))
    }

    pub(super) fn commit(mut self, contents: &mut impl Read) -> io::Result<()> {
        io::copy(contents, self.file.as_file_mut())?;
        self.file.as_file().sync_all()?;
        self.file.persist(&self.path).map(drop).map_err(|failed| failed.error)
    }
}

fn folder_of(resolved: &Path) -> &Path {
    resolved.parent().unwrap_or(resolved)
}

fn copy_access(old: &fs::Metadata, new: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, but any member of the group may keep that.
        _ = fchown(new, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(new, None, Some(old.gid())));
    }
    new.set_permissions(old.permissions())
}
