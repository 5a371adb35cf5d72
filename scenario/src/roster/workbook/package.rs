//! The zip archive that holds a workbook's parts.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use zip::ZipArchive;
use zip::result::ZipError;

use crate::FileProblem;

const MOST_UNPACKED_BYTES: u64 = 256 << 20;

pub(super) fn damaged(cause: impl Display) -> FileProblem {
    FileProblem::invalid(format!("the file cannot be read as an .xlsx or .ods workbook: {cause}"))
}

pub(super) struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Package<'a> {
    /// Makes sure of its size, since `calamine` unpacks whatever it is given.
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self, FileProblem> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut left = MOST_UNPACKED_BYTES;
        for index in 0..archive.len() {
            let part = archive.by_index(index).map_err(damaged)?;
            let size = part.size();
            left = left.checked_sub(size).ok_or_else(|| {
                FileProblem::too_many("bytes in an unpacked workbook", MOST_UNPACKED_BYTES)
            })?;
            if io::copy(&mut part.take(size + 1), &mut io::sink()).map_err(damaged)? > size {
                return Err(damaged("a part is larger than it says"));
            }
        }
        Ok(Self(archive))
    }

    pub(super) fn part(&mut self, name: &str) -> Result<Option<String>, FileProblem> {
        match self.0.by_name(name) {
            Ok(part) => io::read_to_string(part).map(Some).map_err(damaged),
            Err(ZipError::FileNotFound) => Ok(None),
            Err(error) => Err(damaged(error)),
        }
    }
}
