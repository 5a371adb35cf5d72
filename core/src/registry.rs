//! The versions of one kind of definition.
//!
//! A version lies at an *index*, which fits in 16 bits. Its id is that index, and above it how many
//! versions lay there before. Once a retired version is released, a new one can take its index. So a
//! registry does not grow with the number of replacements, and no id is ever issued twice.

mod index;
mod shelf;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

pub use index::VersionIndex;
pub(crate) use shelf::Shelf;

use crate::DefinitionProblem;
use crate::definition_error::{Checked, require};
use crate::names::Names;

/// How many versions of one kind can be held at once. No version has the last index.
const MOST_INDEXES: usize = u16::MAX as usize;
/// What the id at an index rises by.
const NEXT_AT_INDEX: u32 = 1 << u16::BITS;
/// An index is given up before its ids would need the highest bit.
const LAST_ID: u32 = u32::MAX >> 1;
/// Stands for any version that was issued and is no longer held.
pub const FORGOTTEN: u32 = LAST_ID;

/// A release looks through a whole world, so it waits for at least this many new versions.
const LEAST_RELEASED: usize = 64;
/// This many released indexes are kept for their own names, so that old ids keep those names.
const MOST_RESERVED: usize = 1024;

/// A definition's name as a number. It outlasts replacement, so definitions refer to each other by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NameSlot(pub u16);

/// The index of the version with this id.
#[inline(always)]
pub fn index_of(version: u32) -> usize {
    usize::from(version as u16)
}

/// The id of the next version at the index of `version`.
pub(crate) fn next_at_index(version: u32) -> u32 {
    version + NEXT_AT_INDEX
}

#[derive(Clone, Debug)]
struct Version<Rule> {
    rule: Rule,
    /// Its id while it is current, and then [`FORGOTTEN`]. So one comparison checks a request.
    current_id: u32,
    id: u32,
    /// All the ids at this index from this one on were versions of the same name.
    first_of_name: u32,
    slot: NameSlot,
}

/// A version as it was written. Clones of the definitions share it.
#[derive(Debug)]
struct Written<Authored> {
    definition: Authored,
    /// The hash of its canonical form, once that has been needed.
    digest: OnceLock<u64>,
}

/// The versions of one kind of definition, with a table from name to current version.
#[derive(Clone, Debug)]
pub struct Registry<Authored, Rule> {
    names: Names,
    /// By name slot.
    current: Vec<Option<u32>>,
    /// By name slot, the version that was retired last.
    last_retired: Vec<u32>,
    /// By index.
    versions: Vec<Version<Rule>>,
    authored: Vec<Arc<Written<Authored>>>,
    /// The indexes of the retired versions that nothing uses. Each stays whole until its index is taken.
    released: VecDeque<u16>,
    /// How many more new versions the next release waits for.
    patience: usize,
    /// The name whose next version is being compiled. That version may name it, loaded or not.
    pub(crate) defining: Option<NameSlot>,
}

impl<Authored, Rule> Registry<Authored, Rule> {
    pub(crate) fn new(kind: &'static str) -> Self {
        Self {
            names: Names::new(kind),
            current: Vec::new(),
            last_retired: Vec::new(),
            versions: Vec::new(),
            authored: Vec::new(),
            released: VecDeque::new(),
            patience: LEAST_RELEASED,
            defining: None,
        }
    }

    /// The rule of a version that is held, current or retired.
    #[inline]
    pub fn rule(&self, version: u32) -> &Rule {
        &self.versions[index_of(version)].rule
    }

    /// The id of the version at `index`, which must have one.
    #[inline]
    pub fn id_at(&self, index: u16) -> u32 {
        self.versions[usize::from(index)].id
    }

    /// The rule of `version`, if that is still its name's current version.
    #[inline]
    pub fn current_rule(&self, version: u32) -> Option<&Rule> {
        let found = self.versions.get(index_of(version));
        found.filter(|found| found.current_id == version).map(|found| &found.rule)
    }

    /// The rule at the index of `version`, which may be a later version's, if `version` was ever issued.
    #[inline]
    pub fn rule_or_successor(&self, version: u32) -> Option<&Rule> {
        let found = self.versions.get(index_of(version));
        found.filter(|found| version <= found.id).map(|found| &found.rule)
    }

    /// Whether `version` was ever issued.
    pub fn was_issued(&self, version: u32) -> bool {
        version == FORGOTTEN || self.rule_or_successor(version).is_some()
    }

    /// The current version of the name in `slot`, unless it is unloaded.
    #[inline]
    pub fn resolve(&self, slot: NameSlot) -> Option<u32> {
        self.current[slot.0 as usize]
    }

    /// The current version of the name in `slot`, or else its last, or else one that was never issued.
    pub fn latest(&self, slot: NameSlot) -> u32 {
        self.resolve(slot).unwrap_or(self.last_retired[usize::from(slot.0)])
    }

    /// The name slot of `version`, unless another name has taken its index since.
    #[inline]
    pub fn slot(&self, version: u32) -> Option<NameSlot> {
        let found = self.versions.get(index_of(version))?;
        (found.first_of_name..=found.id).contains(&version).then_some(found.slot)
    }

    /// The name slot of `version`, if that is held, current or retired.
    #[inline]
    pub fn held_slot(&self, version: u32) -> Option<NameSlot> {
        let found = self.versions.get(index_of(version))?;
        (found.id == version).then_some(found.slot)
    }

    /// The slot of `name`, loaded or not.
    pub fn slot_named(&self, name: &str) -> Option<NameSlot> {
        self.names.get(name).map(|index| NameSlot(index as u16))
    }

    /// The name in `slot`.
    pub fn slot_name(&self, slot: NameSlot) -> Option<&Arc<str>> {
        self.names.name(slot.0.into())
    }

    /// The rule of every version that is held, in order of index.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = &Rule> {
        self.versions.iter().map(|version| &version.rule)
    }

    pub(crate) fn rules_mut(&mut self) -> impl Iterator<Item = &mut Rule> {
        self.versions.iter_mut().map(|version| &mut version.rule)
    }

    fn written(&self, version: u32) -> Option<&Written<Authored>> {
        self.held_slot(version).map(|_| &*self.authored[index_of(version)])
    }

    pub(crate) fn authored(&self, version: u32) -> Option<&Authored> {
        self.written(version).map(|written| &written.definition)
    }

    /// The current versions, in the order in which their names were declared.
    pub fn current_versions(&self) -> impl Iterator<Item = u32> {
        self.current.iter().flatten().copied()
    }

    /// The slot and current version of a loaded `name`.
    pub(crate) fn find(&self, name: &str) -> Checked<(NameSlot, u32)> {
        let slot = self.slot_named(name);
        slot.and_then(|slot| Some((slot, self.resolve(slot)?)))
            .ok_or_else(|| self.names.unknown(name))
    }

    pub(crate) fn check_free(&self, name: &str) -> Checked<()> {
        match self.slot_named(name).filter(|&slot| self.resolve(slot).is_some()) {
            Some(slot) => Err(self.names.duplicate(slot.0.into())),
            None => Ok(()),
        }
    }

    fn intern(&mut self, name: &str) -> Checked<NameSlot> {
        let slot = NameSlot(self.names.intern(name)? as u16);
        self.current.resize(self.names.len(), None);
        self.last_retired.resize(self.names.len(), u32::MAX);
        Ok(slot)
    }

    /// Lets the next version of `name` name itself. Returns how many names there were before.
    pub(crate) fn begin_version(&mut self, name: &str) -> Checked<usize> {
        let names = self.names.len();
        self.defining = Some(self.intern(name)?);
        Ok(names)
    }

    /// Forgets the names after the first `names`, none of which may have a version.
    pub(crate) fn truncate_names(&mut self, names: usize) {
        self.names.truncate(names);
        self.current.truncate(names);
        self.last_retired.truncate(names);
    }

    /// Makes this the current version of `name`, and retires the one before.
    pub(crate) fn push(&mut self, name: &str, authored: Authored, rule: Rule) -> Checked<u32> {
        let version = self.push_retired(name, None, authored, rule)?;
        self.make_current(self.versions[index_of(version)].slot, Some(version));
        Ok(version)
    }

    /// The id for a new version of the name in `slot`.
    fn next_id(&self, slot: Option<NameSlot>) -> Checked<u32> {
        let mut released = self.released.iter().map(|&index| &self.versions[usize::from(index)]);
        let has_room = self.versions.len() < MOST_INDEXES;
        let own = released.clone().take(MOST_RESERVED).find(|old| Some(old.slot) == slot);
        let is_any_due = !has_room || self.released.len() > MOST_RESERVED;
        match own.or(released.next().filter(|_| is_any_due)) {
            Some(old) => Ok(next_at_index(old.id)),
            None if has_room => Ok(self.versions.len() as u32),
            None => {
                Err(DefinitionProblem::too_many("versions of one kind in use", MOST_INDEXES).into())
            }
        }
    }

    /// Adds a retired version of `name`. A replay gives the `id` that it had in the recording.
    pub(crate) fn push_retired(
        &mut self,
        name: &str,
        id: Option<u32>,
        definition: Authored,
        rule: Rule,
    ) -> Checked<u32> {
        self.patience = self.patience.saturating_sub(1);
        let id = id.map_or_else(|| self.next_id(self.slot_named(name)), Ok)?;
        let index = index_of(id);
        let fits = index <= self.versions.len() && index < MOST_INDEXES && id < LAST_ID;
        require(fits, "no version can have this id")?;
        let slot = self.intern(name)?;
        let mut version = Version { rule, current_id: FORGOTTEN, id, first_of_name: id, slot };
        let written = Arc::new(Written { definition, digest: OnceLock::new() });
        let Some(old) = self.versions.get(index) else {
            self.versions.push(version);
            self.authored.push(written);
            return Ok(id);
        };
        if old.slot == slot {
            version.first_of_name = old.first_of_name.min(id);
        }
        if old.current_id == old.id {
            self.retire(old.slot);
        }
        self.keep(id);
        (self.versions[index], self.authored[index]) = (version, written);
        Ok(id)
    }

    /// Takes back the release of the index of `version`.
    fn keep(&mut self, version: u32) {
        let found = self.released.iter().position(|&index| index == version as u16);
        found.and_then(|found| self.released.remove(found));
    }

    /// `version` is held, and is one of `slot`.
    fn make_current(&mut self, slot: NameSlot, version: Option<u32>) {
        self.retire(slot);
        self.current[usize::from(slot.0)] = version;
        if let Some(version) = version {
            self.versions[index_of(version)].current_id = version;
        }
    }

    pub(crate) fn retire(&mut self, slot: NameSlot) {
        if let Some(version) = self.current[usize::from(slot.0)].take() {
            self.versions[index_of(version)].current_id = FORGOTTEN;
            self.last_retired[usize::from(slot.0)] = version;
        }
    }
}
