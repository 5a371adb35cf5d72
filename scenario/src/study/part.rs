//! A study in parts that travel between machines, for the Python package's clusters.

use std::collections::BTreeMap;
use std::ops::Range;

use maniple_core::Fault;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::tally::{OUTLIER_KINDS, Tally};
use super::{Study, StudyError, StudyResult};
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

/// Writes a map as a list of pairs, since JSON has only text for keys.
pub(super) fn write_pairs<S: Serializer>(
    map: &BTreeMap<impl Serialize, impl Serialize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(map)
}

pub(super) fn read_pairs<'de, D: Deserializer<'de>, K, V>(
    deserializer: D,
) -> Result<BTreeMap<K, V>, D::Error>
where
    K: Deserialize<'de> + Ord,
    V: Deserialize<'de>,
{
    Ok(Vec::deserialize(deserializer)?.into_iter().collect())
}

/// The name of a fault or of a kind of outlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Word(pub &'static str);

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let mut known = Fault::CODES.iter().map(|&(_, name)| name).chain(OUTLIER_KINDS);
        let word = known.find(|&word| word == text).map(Self);
        word.ok_or_else(|| D::Error::custom(format_args!("`{text}` is no fault or outlier")))
    }
}
