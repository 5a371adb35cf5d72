use std::path::Path;
use std::sync::Arc;

use super::catalog::Catalog;
use super::envelope::{Envelope, HEADER, MOST_BYTES, replace_file};
use super::error::{SaveError, ensure};
use super::field::Field;
use super::names::Keys;
use super::reader::Reader;
use super::writer::{Writer, plain};
use crate::{View, World};

const ENVELOPE: Envelope = Envelope { magic: b"MNPLSAVE", kind: "save" };

/// All of a world's state as bytes, keyed by name, so that it outlives reordered, added and edited
/// definitions. Its header and checksum have been checked.
#[derive(Clone, PartialEq, Eq)]
pub struct Save(Vec<u8>);

impl std::fmt::Debug for Save {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Save").field("bytes", &self.0.len()).finish()
    }
}

impl Save {
    /// The size of the largest save or replay that is written or read: 1 GiB.
    pub const MOST_BYTES: u64 = MOST_BYTES;

    /// The save that [`as_bytes`](Self::as_bytes) gave these bytes.
    ///
    /// # Errors
    /// They are no save, or one that is newer, too large, truncated or corrupted.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, SaveError> {
        ENVELOPE.check(bytes.into()).map(Self)
    }

    /// The save as a file holds it.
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
}

impl World {
    /// Saves the state.
    ///
    /// # Errors
    /// Host code has failed, or the save would pass [`Save::MOST_BYTES`].
    pub fn save(&self) -> Result<Save, SaveError> {
        self.require_sound()?;
        let (mut catalog, mut body) = (Catalog::new(self), Vec::new());
        let renumber = |space, number| catalog.place(space, number);
        Keys::new(self).walk(&mut Writer { bytes: &mut body, renumber });
        let denials: Vec<_> =
            self.denials.iter().map(|(id, reason)| (id.to_string(), reason.to_string())).collect();
        let mut bytes = vec![0; HEADER];
        catalog.entries.write("", &mut plain(&mut bytes));
        denials.write("", &mut plain(&mut bytes));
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
        let mut state = View::new(self.definitions.clone());
        state.host_data = self.host_data.clone();
        let mut reader = Reader::new(&save.0[HEADER..]);
        let names = state.adopt_catalog(&mut reader)?;
        let denials: Vec<(Arc<str>, Arc<str>)> = (Vec::<(String, String)>::read(&mut reader)?)
            .into_iter()
            .map(|(id, reason)| (id.into(), reason.into()))
            .collect();
        let mut reader = Reader { rest: reader.rest, names: Some(&names) };
        state.read_state(&mut reader)?;
        ensure(reader.rest.is_empty(), "more follows its end")?;
        state.denials.clone_from(&denials);
        self.replace_state(|own| *own = state, &denials);
        Ok(())
    }
}
