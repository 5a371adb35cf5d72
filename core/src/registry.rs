mod shelf;

use std::sync::{Arc, OnceLock};

pub(crate) use shelf::Shelf;

use crate::DefinitionProblem;
use crate::definition_error::Checked;
use crate::names::Names;

/// How many versions of one kind of definition there can be. Entities store theirs in 16 bits.
const MOST_VERSIONS: usize = u16::MAX as usize;

/// A definition's name as a number. It outlasts replacement, so definitions refer to each other by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NameSlot(pub u16);

#[derive(Clone, Debug)]
struct Version<Rule> {
    rule: Rule,
    slot: NameSlot,
    current: bool,
}

/// A version as it was written. Clones of the definitions share it.
#[derive(Debug)]
struct Written<Authored> {
    definition: Authored,
    /// The hash of its canonical form, once that has been needed.
    digest: OnceLock<u64>,
}

/// An append-only arena of one kind of definition, with a table from name to current version.
#[derive(Clone, Debug)]
pub struct Registry<Authored, Rule> {
    names: Names,
    current: Vec<Option<u32>>,
    /// The slots whose current version has changed, in order.
    changed: Vec<NameSlot>,
    versions: Vec<Version<Rule>>,
    authored: Vec<Arc<Written<Authored>>>,
}

impl<Authored, Rule> Registry<Authored, Rule> {
    pub(crate) fn new(kind: &'static str) -> Self {
        Self {
            names: Names::new(kind),
            current: Vec::new(),
            changed: Vec::new(),
            versions: Vec::new(),
            authored: Vec::new(),
        }
    }

    /// The rule of a version that this registry issued, current or retired.
    #[inline]
    pub fn rule(&self, version: u32) -> &Rule {
        &self.versions[version as usize].rule
    }

    /// The rule of `version`, if that is still its name's current version.
    #[inline]
    pub fn current_rule(&self, version: u32) -> Option<&Rule> {
        self.versions
            .get(version as usize)
            .filter(|version| version.current)
            .map(|version| &version.rule)
    }

    /// The current version of the name in `slot`, unless it is unloaded.
    #[inline]
    pub fn resolve(&self, slot: NameSlot) -> Option<u32> {
        self.current[slot.0 as usize]
    }

    /// The current version of the name in `slot`, or else its last, or else one that was never issued.
    pub fn latest(&self, slot: NameSlot) -> u32 {
        let last = || self.versions.iter().rposition(|version| version.slot == slot);
        self.resolve(slot).unwrap_or_else(|| last().map_or(u32::MAX, |version| version as u32))
    }

    /// The name slot of `version`.
    #[inline]
    pub fn slot(&self, version: u32) -> Option<NameSlot> {
        self.versions.get(version as usize).map(|version| version.slot)
    }

    /// The slot of `name`, loaded or not.
    pub fn slot_named(&self, name: &str) -> Option<NameSlot> {
        self.names.get(name).map(|place| NameSlot(place as u16))
    }

    /// The name in `slot`.
    pub fn slot_name(&self, slot: NameSlot) -> Option<&Arc<str>> {
        self.names.name(slot.0.into())
    }

    /// The rule of every version, in order of id.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = &Rule> {
        self.versions.iter().map(|version| &version.rule)
    }

    pub(crate) fn rules_mut(&mut self) -> impl Iterator<Item = &mut Rule> {
        self.versions.iter_mut().map(|version| &mut version.rule)
    }

    pub(crate) fn authored(&self, version: u32) -> Option<&Authored> {
        self.authored.get(version as usize).map(|written| &written.definition)
    }

    pub(crate) fn current_versions(&self) -> impl Iterator<Item = u32> {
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

    /// Makes this the current version of `name`, and retires the one before.
    pub(crate) fn push(&mut self, name: &str, authored: Authored, rule: Rule) -> Checked<u32> {
        if self.versions.len() == MOST_VERSIONS {
            return Err(DefinitionProblem::too_many(
                "versions of one kind of definition",
                MOST_VERSIONS,
            )
            .into());
        }
        let slot = NameSlot(self.names.intern(name)? as u16);
        self.current.resize(self.names.len(), None);
        self.retire(slot);
        let version = self.versions.len() as u32;
        self.current[slot.0 as usize] = Some(version);
        self.versions.push(Version { rule, slot, current: true });
        self.authored.push(Arc::new(Written { definition: authored, digest: OnceLock::new() }));
        Ok(version)
    }

    /// Every change of a current version begins here.
    pub(crate) fn retire(&mut self, slot: NameSlot) {
        self.changed.push(slot);
        if let Some(version) = self.current[slot.0 as usize].take() {
            self.versions[version as usize].current = false;
        }
    }
}
