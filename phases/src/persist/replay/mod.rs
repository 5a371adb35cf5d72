//! Replays: all that a host did to a world, and the hash after each tick.

mod entry;
mod player;
mod recorder;

use std::path::Path;

use maniple_core::Definitions;
use maniple_core::archive::{Archive, Kind};
use xxhash_rust::xxh3::xxh3_64;

pub use player::{Divergence, Playback};
pub(crate) use recorder::{Recorder, ToCommand};

use super::envelope::{Envelope, HEADER, replace_file};
use super::error::SaveError;
use super::reader::Reader;

const ENVELOPE: Envelope = Envelope { magic: b"MNPLPLAY", kind: "replay" };

/// A recording from [`World::finish_recording`](crate::World::finish_recording). It holds the
/// definitions, the state at the start and every input, so it plays without the host's code.
#[derive(Clone, PartialEq, Eq)]
pub struct Replay(Vec<u8>);

impl std::fmt::Debug for Replay {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Replay").field("bytes", &self.0.len()).finish()
    }
}

impl Replay {
    /// The replay that [`as_bytes`](Self::as_bytes) gave these bytes.
    ///
    /// # Errors
    /// They are no replay, or one that is newer, too large, truncated or corrupted.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, SaveError> {
        ENVELOPE.check(bytes.into()).map(Self)
    }

    /// The replay as a file holds it.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Reads a file.
    ///
    /// # Errors
    /// It cannot be read, or as for [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        ENVELOPE.read(path.as_ref()).map(Self)
    }

    /// Writes a file. One that is already there is replaced whole or not at all.
    ///
    /// # Errors
    /// The file or its folder cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        replace_file(path.as_ref(), &self.0)
    }

    /// Overwrites the header with a sound one, so that a fuzzer gets past the checksum.
    #[doc(hidden)]
    pub fn reseal(bytes: impl Into<Vec<u8>>) -> Result<Self, SaveError> {
        ENVELOPE.seal(bytes.into()).map(Self)
    }

    /// Whether the recording began with these definitions and limits, in any order. It compares
    /// fingerprints, and plays nothing.
    pub fn began_with(&self, definitions: &Definitions) -> bool {
        Reader::new(&self.0[HEADER..]).number().is_ok_and(|own| own == fingerprint(definitions))
    }
}

/// A hash of the limits and of what is loaded, whatever its order.
fn fingerprint(definitions: &Definitions) -> u64 {
    let archive = Archive(definitions);
    let mut lines = vec![serde_json::to_string(definitions.limits()).unwrap_or_default()];
    for &kind in [Kind::Attribute, Kind::Tag].iter().chain(Kind::VERSIONED) {
        lines.extend((0..archive.name_count(kind)).filter_map(|place| {
            let text = match kind {
                Kind::Tag => String::new(),
                Kind::Attribute => {
                    let id = maniple_core::AttributeId::from_bits(place);
                    serde_json::to_string(definitions.get::<maniple_core::AttributeDefinition>(id)?)
                        .ok()?
                }
                _ => archive.text(kind, archive.current(kind, place)?)?,
            };
            Some(format!("{kind} {:?} {text}", archive.name(kind, place)?).to_ascii_lowercase())
        }));
    }
    lines.extend(archive.tables().map(|(name, table)| {
        format!("table {name} {}", serde_json::to_string(table).unwrap_or_default())
            .to_ascii_lowercase()
    }));
    lines.sort_unstable();
    xxh3_64(lines.join("\n").as_bytes())
}
