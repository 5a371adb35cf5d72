//! The entities that a script spawns, set against those that it names.

use std::collections::BTreeMap;

use maniple_core::likely_spelling;

use super::names::{Mention, as_member};
use super::step::Action;
use super::{Scenario, Script};
use crate::{Document, FileError, FileProblem};

/// The names that `spawn` and `find` give, in lower case.
#[derive(Default)]
struct Spawned {
    singles: Vec<String>,
    /// The greatest `count` under each name.
    groups: BTreeMap<String, u32>,
}

/// The count of a group that a `find` names, which only the run can tell.
const UNKNOWN_COUNT: u32 = u32::MAX;

impl Spawned {
    fn of(script: &Script) -> Self {
        let mut spawned = Self::default();
        let in_reactions = script.reactions.iter().flat_map(|reaction| &reaction.steps);
        for step in script.steps.iter().chain(in_reactions) {
            let (name, count) = match &step.action {
                Action::Spawn { name, count, .. } => (name, *count),
                Action::Find { name, .. } => (name, Some(UNKNOWN_COUNT)),
                _ => continue,
            };
            let name = name.to_ascii_lowercase();
            match count {
                None => spawned.singles.push(name),
                Some(0) => {}
                Some(count) => {
                    let most = spawned.groups.entry(name).or_default();
                    *most = count.max(*most);
                }
            }
        }
        spawned.singles.sort_unstable();
        spawned
    }

    fn has(&self, name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        let is_member = || {
            let (group, index) = as_member(&name)?;
            Some(index < *self.groups.get(group)?)
        };
        self.singles.binary_search(&name).is_ok() || is_member() == Some(true)
    }

    fn refusal(&self, name: &str) -> FileProblem {
        let stem = name.rsplit_once('[').map_or(name, |(stem, _)| stem);
        let singles = self.singles.iter().map(String::as_str);
        let group = likely_spelling(stem, self.groups.keys().map(String::as_str));
        let hint = match (group, likely_spelling(name, singles)) {
            (Some(group), _) if self.groups[group] == UNKNOWN_COUNT => {
                format!("; there are `{group}[0]`, `{group}[1]` and so on")
            }
            (Some(group), _) => {
                format!("; there are `{group}[0]` to `{group}[{}]`", self.groups[group] - 1)
            }
            (None, Some(single)) => format!("; did you mean `{single}`?"),
            (None, None) => String::new(),
        };
        FileProblem::invalid(format!("nothing spawns `{name}`{hint}"))
    }
}

impl Scenario {
    /// Checks that some step, early or late, spawns each entity that the script names. `document`
    /// is the file that this was read from.
    ///
    /// # Errors
    /// The first name that none spawns. The scenario still runs, and that name gives `not_found`.
    #[doc(hidden)]
    pub fn check_names(&self, document: &Document) -> Result<(), FileError> {
        let spawned = Spawned::of(&self.script);
        match self.script.mentions.iter().find(|mention| !spawned.has(&mention.name)) {
            Some(Mention { name, path }) => Err(document.error(path, spawned.refusal(name))),
            None => Ok(()),
        }
    }
}
