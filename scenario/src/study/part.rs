//! A study in parts that travel between machines, for the Python package's clusters.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::result::StudyResult;
use super::runs::{Study, StudyError};
use super::tally::Tally;
use crate::Battle;

/// The sums over a range of a study's runs. Only the release that serialized it can read it.
#[doc(hidden)]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StudyPart {
    runs: Range<u64>,
    tally: Tally,
}

impl Study {
    /// Fights those of `runs` that the study has.
    #[doc(hidden)]
    pub fn run_part(&self, battle: &Battle, runs: Range<u64>) -> Result<StudyPart, StudyError> {
        let runs = runs.start.min(self.runs)..runs.end.min(self.runs);
        Ok(StudyPart { tally: self.tally(battle, runs.clone())?, runs })
    }

    /// What [`run`](Self::run) gives, from parts of this study of this battle in any order. `None`
    /// unless they have each run exactly once.
    #[doc(hidden)]
    pub fn combine(&self, battle: &Battle, mut parts: Vec<StudyPart>) -> Option<StudyResult> {
        parts.retain(|part| !part.runs.is_empty());
        parts.sort_by_key(|part| part.runs.start);
        let (mut total, mut next) = (Tally::new(battle), 0);
        for part in parts {
            next = (part.runs.start == next).then_some(part.runs.end)?;
            total.merge(part.tally);
        }
        (next == self.runs).then(|| total.result(battle, self))
    }
}
