//! Replays: all that a host did to a world, and the hash after each tick.

use maniple_core::Definitions;
use maniple_core::archive::{Archive, Kind};
use xxhash_rust::xxh3::xxh3_64;

use crate::codec::envelope::enveloped;
use crate::codec::reader::Reader;

/// A recording from [`World::finish_recording`](crate::World::finish_recording). It holds the
/// definitions, the state at the start and every input, so it plays without the host's code.
#[derive(Clone, PartialEq, Eq)]
pub struct Replay(Vec<u8>);

enveloped!(Replay, "replay", b"MNPLPLAY");

impl Replay {
    /// Whether the recording began with these definitions and limits, in any order. It compares
    /// fingerprints, and plays nothing.
    pub fn began_with(&self, definitions: &Definitions) -> bool {
        Reader::new(&self.0).number().is_ok_and(|own| own == fingerprint(definitions))
    }
}

/// A hash of the limits and of what is loaded, whatever its order.
pub(crate) fn fingerprint(definitions: &Definitions) -> u64 {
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
