//! How the definitions that a save was made with differ from those that load it.

use std::collections::{BTreeMap, BTreeSet};

use maniple_core::archive::{FORGOTTEN, Kind, Named};
use maniple_core::rules::RuleId;
use maniple_core::{DefinitionError, NameSlot};

use super::in_use::VersionsInUse;
use crate::codec::error::Loaded;
use crate::codec::field::Field;
use crate::codec::names::Space;
use crate::codec::reader::Renumbering;

/// The number of an attribute or a tag that is dropped.
pub(super) const DROPPED: u32 = u32::MAX;

/// The current version of a name, for the state to take in place of a saved one.
pub(super) struct Successor {
    pub version: u32,
    /// The saved version, in JSON.
    pub text: String,
    /// Whether the saved version looked up other tables than it does now.
    pub has_new_tables: bool,
}

/// Why a saved version has no place in the world.
pub(super) enum Loss {
    /// It is dropped, or it names what is. What uses it may go too.
    Dropped,
    Unfit(DefinitionError),
}

#[derive(Default)]
pub(crate) struct Edits {
    /// By the id that the saved version has here.
    pub(super) successors: BTreeMap<(Kind, u32), Successor>,
    /// By ids that no world issues.
    lost: BTreeMap<(Kind, u32), Loss>,
    pub(super) dropped_abilities: BTreeSet<NameSlot>,
    /// The names in use that were edited or renamed.
    pub changed: BTreeSet<Named>,
    /// Those that were dropped.
    pub removed: BTreeSet<Named>,
    /// Whether the save was made under rules with another fingerprint.
    pub has_other_rules: bool,
    /// Whether a load without the migration would give another state, or none.
    pub needs_migration: bool,
}

impl Edits {
    /// Returns the id under which a lost version is read.
    pub(super) fn lose(&mut self, kind: Kind, loss: Loss) -> u32 {
        let id = FORGOTTEN - 1 - self.lost.len() as u32;
        self.lost.insert((kind, id), loss);
        id
    }

    pub(super) fn is_lost(&self, kind: Kind, version: u32) -> bool {
        self.lost.contains_key(&(kind, version))
    }

    /// The numbers for queued requests, which must fail as those for any replaced version do.
    pub(super) fn forgetting_the_lost(&self, names: &Renumbering) -> Renumbering {
        let forget = |&(space, number): &(Space, u32)| match space {
            Space::Version(kind) if self.is_lost(kind, number) => (space, FORGOTTEN),
            _ => (space, number),
        };
        Renumbering(names.0.iter().map(forget).collect())
    }

    pub(super) fn successor<I: RuleId>(&self, kind: Kind, id: I) -> Option<(I, &Successor)> {
        let successor = self.successors.get(&(kind, id.version()))?;
        Some((I::from_version(successor.version), successor))
    }

    /// Whether `part` of the state stays, because it uses nothing that is dropped.
    ///
    /// # Errors
    /// It uses a version that does not fit the new rules for another reason.
    pub(super) fn spares(&self, part: &impl Field) -> Loaded<bool> {
        if self.lost.is_empty() {
            return Ok(true);
        }
        let mut in_use = VersionsInUse::default();
        part.write("", &mut in_use);
        let losses = (self.lost.iter()).filter(|&(&(kind, id), _)| in_use.contains(kind, id));
        let mut unfit = None;
        for (_, loss) in losses {
            match loss {
                Loss::Dropped => return Ok(false),
                Loss::Unfit(error) => unfit = unfit.or(Some(error)),
            }
        }
        unfit.map_or(Ok(true), |error| Err(error.clone().into()))
    }
}
