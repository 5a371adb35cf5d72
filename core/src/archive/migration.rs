//! What a host says about the names that new rules no longer have.

use std::collections::BTreeMap;

use super::{Archive, Kind};
use crate::definition_error::{At, Checked, require};
use crate::{DefinitionProblem, Definitions, NamedId};

/// How a state that was made under other rules comes under today's, in a patch or a load.
///
/// It can list every rename and drop in a game's history: those that a state does not need are ignored.
#[derive(Clone, Debug)]
pub struct Migration {
    /// By kind and name in lower case: the new name, or `None` for one that is dropped.
    fates: BTreeMap<(Kind, String), Option<String>>,
    follows: bool,
}

impl Default for Migration {
    fn default() -> Self {
        Self::new()
    }
}

impl Migration {
    /// Renames and drops nothing. The living and their endless effects follow what was edited.
    pub fn new() -> Self {
        Self { fates: BTreeMap::new(), follows: true }
    }

    /// Says that what was called `old` is now `new`. `I` gives the kind, as in
    /// `with_rename::<AttributeId>("hp", "health")`. `new` may be renamed or dropped in its turn.
    #[must_use]
    pub fn with_rename<I: NamedId>(mut self, old: &str, new: &str) -> Self {
        self.fates.insert((I::KIND, old.to_ascii_lowercase()), Some(new.to_owned()));
        self
    }

    /// Says that `name` is gone, and that all which uses it in the state may go too.
    #[must_use]
    pub fn with_drop<I: NamedId>(mut self, name: &str) -> Self {
        self.fates.insert((I::KIND, name.to_ascii_lowercase()), None);
        self
    }

    /// With `false`, the living and their endless effects stay on the versions that they have, as they
    /// do after [`Definitions::replace`].
    #[must_use]
    pub fn with_following(mut self, follows: bool) -> Self {
        self.follows = follows;
        self
    }

    #[doc(hidden)]
    pub fn follows(&self) -> bool {
        self.follows
    }

    /// Whether it renames or drops anything.
    #[doc(hidden)]
    pub fn has_names(&self) -> bool {
        !self.fates.is_empty()
    }

    /// What `name` is called today, unless it is dropped.
    #[doc(hidden)]
    pub fn resolve<'a>(&'a self, kind: Kind, mut name: &'a str) -> Option<&'a str> {
        // A circle ends on a name that is renamed, which `check` refuses.
        for _ in 0..self.fates.len() {
            let Some(fate) = self.fates.get(&(kind, name.to_ascii_lowercase())) else { break };
            name = fate.as_deref()?;
        }
        Some(name)
    }

    /// Requires that `definitions` have each new name, and no old one.
    #[doc(hidden)]
    pub fn check(&self, definitions: &Definitions) -> Checked<()> {
        self.fates.keys().try_for_each(|&(kind, ref old)| {
            let checked = (|| {
                let is_declared_by_use = matches!(kind, Kind::Param | Kind::Group);
                require(!is_declared_by_use, &format!("a {kind} cannot be renamed or dropped"))?;
                let is_defined = |name| Archive(definitions).loaded_place(kind, name).is_some();
                require(!is_defined(old), &format!("the new rules still have this {kind}"))?;
                let Some(new) = self.resolve(kind, old).filter(|new| !is_defined(new)) else {
                    return Ok(());
                };
                let (kind, name) = (kind.name(), new.to_owned());
                Err(DefinitionProblem::unknown(kind, &name, None).into())
            })();
            checked.at(old).at("migration")
        })
    }
}
