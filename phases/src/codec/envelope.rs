//! What saves and replays have in common: a header, a checksum, and how they reach the disk.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::error::{Loaded, SaveError};

/// The format that is written. Every earlier one is read.
pub(crate) const FORMAT: u32 = 2;
/// The magic bytes, the format, the length of the whole file and the checksum of the format and body.
pub(crate) const HEADER: usize = 8 + 4 + 8 + 8;
pub(crate) const MOST_BYTES: u64 = 1 << 30;

pub(crate) struct Envelope {
    pub magic: &'static [u8; 8],
    pub kind: &'static str,
}

impl Envelope {
    /// Fills in the header, for which `bytes` begins with room.
    pub fn seal(&self, mut bytes: Vec<u8>) -> Loaded<Vec<u8>> {
        bytes.resize(bytes.len().max(HEADER), 0);
        let length = within_limit(bytes.len() as u64)?;
        let checksum = checksum(&bytes, FORMAT);
        let parts = [
            &self.magic[..],
            &FORMAT.to_le_bytes(),
            &length.to_le_bytes(),
            &checksum.to_le_bytes(),
        ];
        bytes[..HEADER].copy_from_slice(&parts.concat());
        Ok(bytes)
    }

    /// The length and the checksum that a header claims.
    fn claims(&self, bytes: &[u8]) -> Loaded<(u64, u64)> {
        if !self.magic.starts_with(&bytes[..bytes.len().min(8)]) {
            return Err(SaveError::WrongKind { expected: self.kind });
        }
        if bytes.len() < HEADER {
            return Err(SaveError::Truncated {
                found: bytes.len() as u64,
                expected: HEADER as u64,
            });
        }
        let number = |at: usize| u64::from_le(bytemuck::pod_read_unaligned(&bytes[at..at + 8]));
        match number(8) as u32 {
            1..=FORMAT => Ok((within_limit(number(12))?, number(20))),
            0 => Err(SaveError::Corrupted),
            found => Err(SaveError::Newer { found, supported: FORMAT }),
        }
    }

    pub fn check(&self, bytes: Vec<u8>) -> Loaded<Vec<u8>> {
        let ((expected, claimed), found) = (self.claims(&bytes)?, bytes.len() as u64);
        if found < expected {
            return Err(SaveError::Truncated { found, expected });
        }
        let intact = found == expected && checksum(&bytes, format_of(&bytes)) == claimed;
        if intact { Ok(bytes) } else { Err(SaveError::Corrupted) }
    }

    /// Reads no further than a sound header says, and one byte to notice more.
    pub fn read(&self, path: &Path) -> Loaded<Vec<u8>> {
        let failed = about(path);
        let (file, mut bytes) = (File::open(path).map_err(&failed)?, Vec::new());
        (&file).take(HEADER as u64).read_to_end(&mut bytes).map_err(&failed)?;
        let (length, _) = self.claims(&bytes)?;
        within_limit(file.metadata().map_err(&failed)?.len())?;
        let rest = length.saturating_sub(HEADER as u64) + 1;
        file.take(rest).read_to_end(&mut bytes).map_err(failed)?;
        self.check(bytes)
    }
}

/// The format of bytes whose header has been checked.
pub(crate) fn format_of(bytes: &[u8]) -> u32 {
    u32::from_le(bytemuck::pod_read_unaligned(&bytes[8..12]))
}

/// The checksum of bytes whose header has been checked.
pub(crate) fn checksum_of(bytes: &[u8]) -> u64 {
    u64::from_le(bytemuck::pod_read_unaligned(&bytes[20..HEADER]))
}

/// The seed covers the format, so that a damaged number cannot pass for another format's.
fn checksum(file: &[u8], format: u32) -> u64 {
    xxh3_64_with_seed(&file[HEADER..], u64::from(format) - 1)
}

fn about(path: &Path) -> impl Fn(std::io::Error) -> SaveError {
    |error| SaveError::Io { path: path.to_owned(), error }
}

fn within_limit(bytes: u64) -> Loaded<u64> {
    if bytes <= MOST_BYTES {
        Ok(bytes)
    } else {
        Err(SaveError::TooLarge { bytes, limit: MOST_BYTES })
    }
}

/// Writes beside the file that `path` leads to and renames, so that a crash leaves the old file or the
/// new one. The file keeps its mode. A pipe or a device is written into.
pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> Loaded<()> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    static WRITES: AtomicU64 = AtomicU64::new(0);
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes).map_err(about(path));
    }
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let links = std::iter::successors(Some(path.to_owned()), follow);
    let end = links.take(MOST_LINKS).last().unwrap_or_default();
    let process = if cfg!(target_family = "wasm") { 0 } else { std::process::id() };
    let mut draft = end.as_os_str().to_owned();
    draft.push(format!(".{process}-{}.tmp", WRITES.fetch_add(1, Ordering::Relaxed)));
    let mut file = File::create(&draft).map_err(about(path))?;
    let kept = old.map_or(Ok(()), |old| file.set_permissions(old.permissions()));
    let written = kept.and_then(|()| file.write_all(bytes)).and_then(|()| file.sync_all());
    drop(file);
    written
        .and_then(|()| fs::rename(&draft, &end))
        .inspect_err(|_| _ = fs::remove_file(&draft))
        .map_err(about(path))
}

/// Gives a wrapper of checked bytes its ways to and from bytes and files, and its `ENVELOPE`.
macro_rules! enveloped {
    ($type:ident, $kind:literal, $magic:literal) => {
        const ENVELOPE: $crate::codec::envelope::Envelope =
            $crate::codec::envelope::Envelope { magic: $magic, kind: $kind };

        impl std::fmt::Debug for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.debug_struct(stringify!($type)).field("bytes", &self.0.len()).finish()
            }
        }

        impl $type {
            #[doc = concat!("The ", $kind, " that [`as_bytes`](Self::as_bytes) gave these bytes.")]
            ///
            /// # Errors
            #[doc = concat!("They are no ", $kind, ", or one that is newer, too large, truncated or corrupted.")]
            pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, $crate::SaveError> {
                ENVELOPE.check(bytes.into()).map(Self)
            }

            #[doc = concat!("The ", $kind, " as a file holds it.")]
            pub fn as_bytes(&self) -> &[u8] {
                &self.0
            }

            /// Reads a file.
            ///
            /// # Errors
            /// It cannot be read, or as for [`from_bytes`](Self::from_bytes).
            pub fn read(path: impl AsRef<std::path::Path>) -> Result<Self, $crate::SaveError> {
                ENVELOPE.read(path.as_ref()).map(Self)
            }

            /// Writes a file. One that is already there is replaced whole or not at all.
            ///
            /// # Errors
            /// The file or its folder cannot be written.
            pub fn write(&self, path: impl AsRef<std::path::Path>) -> Result<(), $crate::SaveError> {
                $crate::codec::envelope::replace_file(path.as_ref(), &self.0)
            }

            /// Overwrites the header with a sound one, so that a fuzzer gets past the checksum.
            #[doc(hidden)]
            pub fn reseal(bytes: impl Into<Vec<u8>>) -> Result<Self, $crate::SaveError> {
                ENVELOPE.seal(bytes.into()).map(Self)
            }
        }
    };
}

pub(crate) use enveloped;
