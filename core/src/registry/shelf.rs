use serde::Serialize;

use super::{LAST_ID, LEAST_RELEASED, MOST_INDEXES, NEXT_AT_INDEX, NameSlot, Registry};
use crate::canonical::Form;
use crate::definition_error::Checked;
use crate::names::Names;

/// Stands in `current` for an unloaded name while it is revealed.
const REVEALED: u32 = u32::MAX;

/// A registry of any kind, for saves and replays.
pub(crate) trait Shelf {
    fn names(&self) -> &Names;
    fn index_count(&self) -> u32;
    /// The id of the version at `index`.
    fn version_at(&self, index: usize) -> Option<u32>;
    fn was_issued(&self, version: u32) -> bool;
    /// The name slot of a version that is held.
    fn slot_of(&self, version: u32) -> Option<NameSlot>;
    fn current_in(&self, slot: NameSlot) -> Option<u32>;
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
    fn is_release_due(&self) -> bool;
    /// Lets new versions take the indexes of the retired ones that are not in use. No release
    /// is due after it.
    fn release(&mut self, is_in_use: &dyn Fn(u32) -> bool);
    /// Whether the index of `version` is released.
    fn is_released(&self, version: u32) -> bool;
    /// Takes that back.
    fn keep(&mut self, version: u32);
}

impl<Authored: Serialize, Rule> Shelf for Registry<Authored, Rule> {
    fn names(&self) -> &Names {
        &self.names
    }

    fn index_count(&self) -> u32 {
        self.versions.len() as u32
    }

    fn version_at(&self, index: usize) -> Option<u32> {
        self.versions.get(index).map(|version| version.id)
    }

    fn was_issued(&self, version: u32) -> bool {
        self.was_issued(version)
    }

    fn slot_of(&self, version: u32) -> Option<NameSlot> {
        self.held_slot(version)
    }

    fn current_in(&self, slot: NameSlot) -> Option<u32> {
        *self.current.get(usize::from(slot.0))?
    }

    fn text(&self, version: u32) -> Option<String> {
        serde_json::to_string(self.authored(version)?).ok()
    }

    fn form(&self, version: u32) -> Option<Form> {
        self.authored(version).map(Form::of)
    }

    fn digest(&self, version: u32) -> Option<u64> {
        let written = self.written(version)?;
        Some(*written.digest.get_or_init(|| Form::of(&written.definition).digest()))
    }

    fn reserve(&mut self, name: &str) -> Checked<NameSlot> {
        self.intern(name)
    }

    fn set_current(&mut self, slot: NameSlot, version: Option<u32>) {
        version.into_iter().for_each(|version| self.keep(version));
        self.make_current(slot, version);
    }

    fn reveal_unloaded(&mut self, revealed: bool) {
        let (from, to) = if revealed { (None, Some(REVEALED)) } else { (Some(REVEALED), None) };
        self.current.iter_mut().filter(|current| **current == from).for_each(|found| *found = to);
    }

    fn is_release_due(&self) -> bool {
        self.patience == 0
    }

    fn release(&mut self, is_in_use: &dyn Fn(u32) -> bool) {
        let retired = self.versions.iter().filter(|version| version.current_id != version.id);
        let unused = retired.map(|version| version.id).filter(|&version| !is_in_use(version));
        let reusable = unused.filter(|version| version + NEXT_AT_INDEX < LAST_ID);
        self.released = reusable.map(|version| version as u16).collect();
        let kept = self.versions.len() - self.released.len();
        self.patience = kept.max(LEAST_RELEASED).min(MOST_INDEXES - kept).max(1);
    }

    fn is_released(&self, version: u32) -> bool {
        self.released.contains(&(version as u16))
    }

    fn keep(&mut self, version: u32) {
        self.keep(version);
    }
}
