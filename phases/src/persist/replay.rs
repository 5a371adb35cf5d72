//! Replays: all that a host did to a world, and the hash after each tick.

use maniple_archetypes::FloatMode;
use maniple_core::Definitions;
use maniple_core::archive::{Changes, migrate_limits};

use crate::codec::entry::{Entry, from_json};
use crate::codec::envelope::enveloped;
use crate::codec::error::{Loaded, invalid};
use crate::codec::field::Field;
use crate::codec::reader::Reader;

/// A recording from [`World::finish_recording`](crate::World::finish_recording). It holds the
/// definitions, the state at the start and every input, so it plays without the host's code.
#[derive(Clone, PartialEq, Eq)]
pub struct Replay(Vec<u8>);

enveloped!(Replay, "replay", b"MNPLPLAY");

impl Replay {
    /// Whether the recording began with definitions of this [fingerprint](Definitions::fingerprint).
    /// It plays nothing. A default that has changed since the recording counts as no difference.
    pub fn began_with(&self, definitions: &Definitions) -> bool {
        let _mode = FloatMode::standard();
        self.first_definitions(definitions)
            .is_ok_and(|own| own.fingerprint() == definitions.fingerprint())
    }

    /// Whether the recording stopped early, because it had reached its
    /// [capacity](crate::World::set_recording_capacity). It then ends with the last tick that fitted.
    pub fn is_cut_short(&self) -> bool {
        self.open().is_ok_and(|(is_cut_short, _)| is_cut_short)
    }

    /// Whether it is cut short, and its entries.
    pub(crate) fn open(&self) -> Loaded<(bool, Reader<'_>)> {
        let mut reader = Reader::new(&self.0);
        // Format 1 has a fingerprint of its own kind here.
        let is_cut_short = reader.number()? != 0 && reader.format > 1;
        Ok((is_cut_short, reader))
    }

    fn first_definitions(&self, today: &Definitions) -> Loaded<Definitions> {
        let (_, mut reader) = self.open()?;
        let (Entry::Start(limits), Entry::Define(changes)) = Field::read(&mut reader)? else {
            return Err(invalid("it does not begin with its definitions"));
        };
        let limits = migrate_limits(from_json(&limits)?, reader.format, today.limits());
        let (mut definitions, mut changes) =
            (Definitions::with_limits(limits)?, from_json::<Changes>(&changes)?);
        changes.migrate(reader.format, Some(today))?;
        changes.apply(&mut definitions)?;
        Ok(definitions)
    }
}
