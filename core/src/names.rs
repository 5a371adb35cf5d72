use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;

use crate::definition_error::{Checked, require};
use crate::{DefinitionError, DefinitionProblem};

/// How many names of one kind there can be. Per-entity state stores them in 15 bits.
pub(crate) const MOST_NAMES: usize = i16::MAX as usize;

const LONGEST_NAME: usize = 256;

/// Begins the name that holds the place of an attribute or a tag which a patch has removed.
pub(crate) const VACANCY: &str = "(removed) ";

/// Orders names by their lower-cased bytes, which is what "by name" means in every rule.
pub fn compare_names(left: &str, right: &str) -> Ordering {
    left.bytes()
        .map(|byte| byte.to_ascii_lowercase())
        .cmp(right.bytes().map(|byte| byte.to_ascii_lowercase()))
}

/// The candidate that `name` is most likely a misspelling of. With none, it is the shortest that has
/// `name` among its words.
pub fn likely_spelling<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let name = name.to_ascii_lowercase();
    let tolerance = name.len().div_ceil(3);
    let doubt = |candidate: &str| {
        let is_near = candidate.len().abs_diff(name.len()) <= tolerance;
        let slips = is_near.then(|| strsim::osa_distance(&name, &candidate.to_ascii_lowercase()));
        slips.filter(|&slips| slips <= tolerance).or_else(|| {
            let mut words = candidate.split([' ', '_', '-', '.']);
            let has_name = !name.is_empty() && words.any(|word| word.eq_ignore_ascii_case(&name));
            has_name.then_some(tolerance + candidate.len())
        })
    };
    let likely =
        candidates.into_iter().filter_map(|candidate| Some((doubt(candidate)?, candidate)));
    likely.min().map(|(_, candidate)| candidate)
}

/// An append-only list of names that match whatever their ASCII case.
#[derive(Clone, Debug)]
pub struct Names {
    kind: &'static str,
    declared: Vec<Arc<str>>,
    by_lower_case: HashMap<String, u32, crate::LookupHasher>,
}

impl Names {
    pub(crate) fn new(kind: &'static str) -> Self {
        Self { kind, declared: Vec::new(), by_lower_case: HashMap::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.declared.len()
    }

    pub(crate) fn name(&self, place: u32) -> Option<&Arc<str>> {
        self.declared.get(place as usize)
    }

    pub(crate) fn get(&self, name: &str) -> Option<u32> {
        self.by_lower_case.get(&name.to_ascii_lowercase()).copied()
    }

    pub(crate) fn find(&self, name: &str) -> Checked<u32> {
        self.get(name).ok_or_else(|| self.unknown(name))
    }

    pub(crate) fn unknown(&self, name: &str) -> DefinitionError {
        let others = self
            .declared
            .iter()
            .map(|name| &**name)
            .filter(|other| !other.eq_ignore_ascii_case(name) && !other.starts_with(VACANCY));
        let suggestion = likely_spelling(name, others).map(str::to_owned);
        DefinitionProblem::unknown(self.kind, name, suggestion).into()
    }

    pub(crate) fn duplicate(&self, place: u32) -> DefinitionError {
        DefinitionProblem::DuplicateName {
            kind: self.kind,
            name: self.declared[place as usize].to_string(),
        }
        .into()
    }

    pub(crate) fn check(name: &str) -> Checked<()> {
        require(!name.trim().is_empty(), "a name cannot be blank")?;
        if name.len() > LONGEST_NAME {
            return Err(DefinitionProblem::too_many("bytes in a name", LONGEST_NAME).into());
        }
        Ok(())
    }

    /// The place of `name`, which is added if it is new.
    pub(crate) fn intern(&mut self, name: &str) -> Checked<u32> {
        if let Some(place) = self.get(name) {
            return Ok(place);
        }
        Self::check(name)?;
        if self.len() == MOST_NAMES {
            return Err(DefinitionProblem::too_many("names of one kind", MOST_NAMES).into());
        }
        let place = self.len() as u32;
        self.by_lower_case.insert(name.to_ascii_lowercase(), place);
        self.declared.push(name.into());
        Ok(place)
    }

    /// Forgets the names that a refused definition brought.
    pub(crate) fn truncate(&mut self, length: usize) {
        for name in self.declared.drain(length..) {
            self.by_lower_case.remove(&name.to_ascii_lowercase());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_close_spellings_are_suggested() {
        let names = ["health", "Max_Health", "armor"];
        assert_eq!(likely_spelling("helth", names), Some("health"));
        assert_eq!(likely_spelling("maxhealth", names), Some("Max_Health"));
        assert_eq!(likely_spelling("speed", names), None);
    }

    #[test]
    fn one_word_of_a_longer_name_suggests_it_unless_a_spelling_is_close() {
        assert_eq!(likely_spelling("wolf", ["Troll", "Wolf Rider"]), Some("Wolf Rider"));
        assert_eq!(likely_spelling("wolf", ["Wolf Rider", "Wolfs"]), Some("Wolfs"));
        assert_eq!(likely_spelling("ride", ["Wolf Rider"]), None);
    }
}
