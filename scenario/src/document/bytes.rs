//! From a file to its text, within the limit on size.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;

use encoding_rs::Encoding;

use super::error::{FileError, FileProblem};

pub(super) const MOST_BYTES: usize = 64 << 20;

/// Reads no more than it takes to see that the file is too large.
pub(crate) fn read_bytes(file: File) -> Result<Vec<u8>, FileProblem> {
    let mut bytes = Vec::new();
    (file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| FileProblem::unreadable(&error))?;
    check_size(bytes.len()).map(|()| bytes)
}

pub(crate) fn check_size(bytes: usize) -> Result<(), FileProblem> {
    if bytes > MOST_BYTES {
        return Err(FileProblem::too_many("bytes in a file", MOST_BYTES as u64));
    }
    Ok(())
}

/// A byte order mark, of UTF-8 or UTF-16, comes before `encoding`. The error names the line of the
/// first byte that is no text.
pub(crate) fn as_text<'a>(
    name: &str,
    bytes: &'a [u8],
    encoding: &'static Encoding,
) -> Result<Cow<'a, str>, FileError> {
    let (text, _, is_malformed) = encoding.decode(bytes);
    let malformed = text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed);
    match malformed.or_else(|| text.find('\0')) {
        Some(offset) => Err(FileError::new(name, FileProblem::NotUtf8).at_offset(&text, offset)),
        None => Ok(text),
    }
}
