//! Replacing all of a world's rules during play.
//!
//! A patch is a save that is loaded under the new rules, so the two cannot disagree. The result is
//! then moved, by a second save, to a copy of those rules that has the world's ids.

use std::sync::Arc;

use maniple_archetypes::FloatMode;
use maniple_core::archive::{differences, rebase};
use maniple_core::{DefinitionError, Definitions, Error, Migration};

use super::World;
use super::migration::{PatchReport, settle};
use super::save::{Save, write_save};
use crate::codec::error::{SaveError, list};
use crate::persist::load::{Restored, read_save};

/// Why a patch was refused. The world is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PatchError {
    /// Host code has failed.
    #[error(transparent)]
    Refused(Error),
    /// The state uses names that the new rules lack, and that the [`Migration`] does not rename or drop.
    #[error("the world still uses {}, which the new rules lack; rename or drop each in a `Migration`", list(.names))]
    #[non_exhaustive]
    Missing {
        /// The kind and name of each, such as `("effect", "burning")`.
        names: Vec<(&'static str, String)>,
    },
    /// The migration, or an old version that is still in use, does not fit the new rules.
    #[error("the new rules do not fit: {0}")]
    Definition(#[from] DefinitionError),
    /// The state cannot be under the new rules, as when it passes their limits.
    #[error("the world does not fit the new rules: {problem}")]
    #[non_exhaustive]
    Unfit {
        /// What is wrong.
        problem: String,
    },
}

impl From<SaveError> for PatchError {
    fn from(error: SaveError) -> Self {
        match error {
            SaveError::Refused(error) => Self::Refused(error),
            SaveError::Missing { names } => Self::Missing { names },
            SaveError::Definition(error) => Self::Definition(error),
            SaveError::Invalid { problem } => Self::Unfit { problem },
            other => Self::Unfit { problem: other.to_string() },
        }
    }
}

impl World {
    /// Replaces all the rules, whole or not at all. The ids of the names that stay remain valid.
    ///
    /// The living follow their templates, and endless effects take their new numbers. Other effects,
    /// casts and projectiles finish on the version that they began with. A queued request for an edited
    /// definition fails with `definition_changed`. No event is published. It takes about as long as
    /// two saves and two loads.
    ///
    /// # Errors
    /// The state uses a name that `definitions` lack or does not fit them, or host code has failed.
    pub fn patch(
        &mut self,
        definitions: impl Into<Arc<Definitions>>,
    ) -> Result<PatchReport, PatchError> {
        self.patch_with(definitions, &Migration::new())
    }

    /// Like [`patch`](Self::patch), with names that are renamed or dropped.
    ///
    /// # Errors
    /// As for `patch`. Also `definitions` have an old name of `migration`, or lack a new one.
    pub fn patch_with(
        &mut self,
        definitions: impl Into<Arc<Definitions>>,
        migration: &Migration,
    ) -> Result<PatchReport, PatchError> {
        let (_mode, new) = (FloatMode::standard(), definitions.into());
        self.require_sound().map_err(PatchError::Refused)?;
        migration.check(&new)?;
        let names = differences(&self.definitions, &new, migration);
        if names.iter().all(Vec::is_empty) {
            return Ok(PatchReport::default());
        }
        let rebased = Arc::new(rebase(&self.definitions, &new, migration)?);
        let read = |definitions, save: Save, migration| {
            read_save(
                definitions,
                &self.host_data,
                save.as_bytes(),
                migration,
                self.parts.parallelism,
            )
        };
        let Restored { state, migrated, .. } = read(new, write_save(self)?, migration)?;
        let save = write_save(&settle(state, &migrated))?;
        let state = read(rebased, save, &Migration::new())?.state;
        self.replace_state(|own| *own = state);
        self.record_anew();
        Ok(PatchReport::new(names, &migrated))
    }
}
