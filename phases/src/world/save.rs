use maniple_archetypes::FloatMode;

use super::World;
use crate::codec::entry::Entry;
use crate::codec::envelope::{HEADER, MOST_BYTES, checksum_of, enveloped};
use crate::codec::error::{SaveError, ensure};
use crate::codec::field::Field;
use crate::codec::reader::Reader;
use crate::codec::writer::{Writer, plain};
use crate::host::recorder::CopyId;
use crate::persist::catalog::{Catalog, adopt_catalog};
use crate::persist::load::read_state;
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
        let save = self.write_save()?;
        self.parts.host.recorder.copied(save.id(), || Entry::Save);
        Ok(save)
    }

    pub(super) fn write_save(&self) -> Result<Save, SaveError> {
        let _mode = FloatMode::standard();
        let (mut catalog, mut body) = (Catalog::new(self), Vec::new());
        let renumber = |space, number| catalog.place(space, number);
        Keys::new(self).walk(&mut Writer { bytes: &mut body, renumber });
        let mut bytes = vec![0; HEADER];
        catalog.entries.write("", &mut plain(&mut bytes));
        bytes.append(&mut body);
        ENVELOPE.seal(bytes).map(Save)
    }

    /// Takes on the state in `save`, and forgets a failure of host code. No rule runs and no event
    /// is published.
    ///
    /// The world keeps its definitions, listeners, policies, log and parallelism, and its handles to
    /// host columns and resources stay valid. A definition that was edited since the save counts as
    /// [replaced](Self::replace).
    ///
    /// # Errors
    /// The save needs names that are not defined, has host data of other sizes, or holds no valid
    /// state. The world is then as it was.
    pub fn load(&mut self, save: &Save) -> Result<(), SaveError> {
        let _mode = FloatMode::standard();
        let mut state = View::new(self.definitions.clone());
        state.host_data = self.host_data.clone();
        let mut reader = Reader::new(&save.0);
        let names = adopt_catalog(&mut state, &mut reader)?;
        if reader.format == 1 {
            // The reasons that policies had given are no state.
            Vec::<(String, String)>::read(&mut reader)?;
        }
        let mut reader = Reader { names: Some(&names), ..reader };
        read_state(&mut state, &mut reader)?;
        ensure(reader.rest.is_empty(), "more follows its end")?;
        self.replace_state(|own| *own = state);
        self.record_load(save);
        Ok(())
    }
}
