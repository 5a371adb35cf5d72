use maniple_archetypes::{FloatMode, Large};
use maniple_core::Migration;

use super::World;
use super::migration::{PatchReport, settle};
use crate::codec::entry::Entry;
use crate::codec::envelope::{HEADER, MOST_BYTES, checksum_of, enveloped};
use crate::codec::error::SaveError;
use crate::codec::field::Field;
use crate::codec::writer::{Writer, plain};
use crate::host::recorder::CopyId;
use crate::persist::catalog::Catalog;
use crate::persist::load::{Restored, read_save};
use crate::persist::names::Keys;
use crate::state::view::View;

/// All of a world's state as bytes, keyed by name, so that it outlives reordered, added and edited
/// definitions. Its header and checksum have been checked.
#[derive(Clone, PartialEq, Eq)]
pub struct Save(Vec<u8>);

enveloped!(Save, "save", b"MNPLSAVE");

impl Save {
    /// The size of the largest save or replay that is written or read: 1 GiB.
    pub const MOST_BYTES: u64 = MOST_BYTES;

    pub(super) fn id(&self) -> CopyId {
        CopyId::Save(checksum_of(&self.0))
    }
}

impl World {
    /// Saves the state.
    ///
    /// # Errors
    /// Host code has failed, or the save would pass [`Save::MOST_BYTES`].
    pub fn save(&self) -> Result<Save, SaveError> {
        self.require_sound()?;
        let save = write_save(self)?;
        self.parts.host.recorder.copied(save.id(), || Entry::Save);
        Ok(save)
    }

    /// Takes on the state in `save`, and forgets a failure of host code.
    ///
    /// The world keeps its definitions, listeners, policies, log and parallelism, and its handles to
    /// host columns and resources stay valid. What was edited since the save counts as
    /// [patched](Self::patch). No event is published.
    ///
    /// # Errors
    /// The save needs names that are not defined, has host data of other sizes, or holds no valid
    /// state. The world is then as it was.
    pub fn load(&mut self, save: &Save) -> Result<(), SaveError> {
        self.load_with(save, &Migration::new()).map(drop)
    }

    /// Like [`load`](Self::load), with names that were renamed or dropped since the save.
    ///
    /// # Errors
    /// As for `load`. Also the world has an old name of `migration`, or lacks a new one.
    pub fn load_with(
        &mut self,
        save: &Save,
        migration: &Migration,
    ) -> Result<PatchReport, SaveError> {
        let _mode = FloatMode::standard();
        migration.check(&self.definitions)?;
        let Restored { state, edits, migrated } = read_save(
            self.definitions.clone(),
            &self.host_data,
            &save.0,
            migration,
            self.parts.parallelism,
        )?;
        if edits.needs_migration || migrated.has_clamped {
            let state = settle(state, &migrated);
            self.replace_state(|own| *own = state);
            self.record_anew();
        } else {
            self.replace_state(|own| *own = state);
            self.record_load(save);
        }
        let names = [Vec::new(), Vec::from_iter(edits.changed), Vec::from_iter(edits.removed)];
        Ok(PatchReport::new(names, &migrated))
    }
}

pub(super) fn write_save(state: &View) -> Result<Save, SaveError> {
    let _mode = FloatMode::standard();
    let (mut catalog, mut bytes) = (Catalog::new(state), Vec::new());
    // About what most entities and instances take.
    bytes.make_room(80 * (state.len() + state.effects.count + state.flights.count()));
    let renumber = |space, number| catalog.place(space, number);
    Keys::new(state).walk(&mut Writer { bytes: &mut bytes, renumber });
    let mut front = vec![0; HEADER];
    (catalog.entries, state.definitions.fingerprint()).write("", &mut plain(&mut front));
    bytes.splice(..0, front);
    ENVELOPE.seal(bytes).map(Save)
}
