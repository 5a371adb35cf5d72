use serde::Serialize;

use super::{NameSlot, Registry};
use crate::canonical::Form;
use crate::definition_error::Checked;
use crate::names::Names;

/// Stands in `current` for an unloaded name while it is revealed.
const REVEALED: u32 = u32::MAX;

/// A registry of any kind, for saves and replays.
pub(crate) trait Shelf {
    fn names(&self) -> &Names;
    fn version_count(&self) -> u32;
    fn slot_of(&self, version: u32) -> Option<NameSlot>;
    fn current_in(&self, slot: NameSlot) -> Option<u32>;
    /// The slots whose current version has changed, in order.
    fn changed(&self) -> &[NameSlot];
    /// A version as it was written, in JSON.
    fn text(&self, version: u32) -> Option<String>;
    fn form(&self, version: u32) -> Option<Form>;
    /// The hash of that form.
    fn digest(&self, version: u32) -> Option<u64>;
    /// The slot of `name`, which is added as unloaded if it is new.
    fn reserve(&mut self, name: &str) -> Checked<NameSlot>;
    /// The caller has checked that `version` is one of `slot`.
    fn set_current(&mut self, slot: NameSlot, version: Option<u32>);
    /// Lets definitions name what is unloaded, or stops that. A version that was written while the
    /// name was loaded cannot be compiled again otherwise.
    fn reveal_unloaded(&mut self, revealed: bool);
}

impl<Authored: Serialize, Rule> Shelf for Registry<Authored, Rule> {
    fn names(&self) -> &Names {
        &self.names
    }

    fn version_count(&self) -> u32 {
        self.versions.len() as u32
    }

    fn slot_of(&self, version: u32) -> Option<NameSlot> {
        self.slot(version)
    }

    fn current_in(&self, slot: NameSlot) -> Option<u32> {
        *self.current.get(usize::from(slot.0))?
    }

    fn changed(&self) -> &[NameSlot] {
        &self.changed
    }

    fn text(&self, version: u32) -> Option<String> {
        serde_json::to_string(self.authored(version)?).ok()
    }

    fn form(&self, version: u32) -> Option<Form> {
        self.authored(version).map(Form::of)
    }

    fn digest(&self, version: u32) -> Option<u64> {
        let written = self.authored.get(version as usize)?;
        Some(*written.digest.get_or_init(|| Form::of(&written.definition).digest()))
    }

    fn reserve(&mut self, name: &str) -> Checked<NameSlot> {
        let slot = NameSlot(self.names.intern(name)? as u16);
        self.current.resize(self.names.len(), None);
        Ok(slot)
    }

    fn set_current(&mut self, slot: NameSlot, version: Option<u32>) {
        self.retire(slot);
        self.current[usize::from(slot.0)] = version;
        if let Some(version) = version {
            self.versions[version as usize].current = true;
        }
    }

    fn reveal_unloaded(&mut self, revealed: bool) {
        let (from, to) = if revealed { (None, Some(REVEALED)) } else { (Some(REVEALED), None) };
        self.current.iter_mut().filter(|current| **current == from).for_each(|found| *found = to);
    }
}
