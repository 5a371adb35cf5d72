//! The entities that a script spawns, set against those that it names.

use std::collections::BTreeMap;

use maniple_core::likely_spelling;

use super::names::Mention;
use super::step::Action;
use super::{Scenario, Script};
use crate::{Document, FileError, FileProblem};

/// The names that spawns give, in lower case.
#[derive(Default)]
struct Spawned {
    singles: Vec<String>,
    /// The greatest `count` under each name.
    groups: BTreeMap<String, u32>,
}

impl Spawned {
    fn of(script: &Script) -> Self {
        let mut spawned = Self::default();
        let in_reactions = script.reactions.iter().flat_map(|reaction| &reaction.steps);
        for step in script.steps.iter().chain(in_reactions) {
            let Action::Spawn { name, count, .. } = &step.action else { continue };
            let name = name.to_ascii_lowercase();
            match *count {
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
            let (group, digits) = name.strip_suffix(']')?.rsplit_once('[')?;
            let index: u32 = digits.parse().ok()?;
            Some(index < *self.groups.get(group)? && index.to_string() == digits)
        };
        self.singles.binary_search(&name).is_ok() || is_member() == Some(true)
    }

    fn refusal(&self, name: &str) -> FileProblem {
        let stem = name.rsplit_once('[').map_or(name, |(stem, _)| stem);
        let singles = self.singles.iter().map(String::as_str);
        let group = likely_spelling(stem, self.groups.keys().map(String::as_str));
        let hint = match (group, likely_spelling(name, singles)) {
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
