//! Sends a study's fights to other machines, for the Python package's clusters.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::runs::{Batch, Farm, Study, StudyError};
use crate::DuelSize;
use crate::battle::Recipe;

/// Numbered jobs that can be done anywhere and in any order.
#[derive(Serialize, Deserialize)]
pub(super) enum Work {
    /// A job is a run.
    Runs(Recipe),
    /// A job is a run of both battles.
    Comparison([Recipe; 2]),
    /// A job is all runs of a pair of kinds.
    Matrix(Recipe, #[serde(with = "Size")] DuelSize),
    /// A job is all runs of a pair of kinds, in both battles.
    MatrixComparison([Recipe; 2], #[serde(with = "Size")] DuelSize),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "DuelSize")]
enum Size {
    Count(u32),
    Budget(f64),
}

/// What the text of a [`Batch`] holds.
#[derive(Serialize, Deserialize)]
pub(super) struct Assignment {
    pub runs: u64,
    pub seed: u64,
    pub work: Work,
}

/// The sums over a range of a batch's jobs.
#[derive(Serialize, Deserialize)]
pub(super) struct Part<Total> {
    pub jobs: Range<u64>,
    pub total: Total,
}

impl Study {
    /// Does the `jobs` of some work: with `here`, or on the study's farm if it has one.
    pub(super) fn share<Total: DeserializeOwned>(
        &self,
        work: impl FnOnce() -> Option<Work>,
        jobs: Range<u64>,
        here: impl FnOnce(Range<u64>) -> Result<Total, StudyError>,
        merge: impl Fn(&mut Total, Total),
    ) -> Result<Total, StudyError> {
        match &self.farm {
            None => here(jobs),
            Some(farm) => Ok(self.send(&**farm, vec![work()], jobs, merge)?.remove(0)),
        }
    }

    /// A total for each of `works`, which is `None` if it has a battle with no recipe.
    pub(super) fn send<Total: DeserializeOwned>(
        &self,
        farm: &dyn Farm,
        works: Vec<Option<Work>>,
        jobs: Range<u64>,
        merge: impl Fn(&mut Total, Total),
    ) -> Result<Vec<Total>, StudyError> {
        let count = works.len();
        let batches = works.into_iter().map(|work| {
            let work = work.ok_or_else(|| self.refused("a battle with tactics cannot travel"))?;
            let text =
                serde_json::to_string(&Assignment { runs: self.runs, seed: self.seed(), work });
            Ok(Batch { text: text.map_err(|error| self.refused(error))?, jobs: jobs.clone() })
        });
        let done = farm.run(batches.collect::<Result<_, StudyError>>()?);
        let done = done.ok_or_else(|| self.refused("the study was stopped"))?;
        let total = |parts: Vec<String>| {
            let (mut total, mut next) = (None, jobs.start);
            for part in parts {
                let part: Part<Total> = serde_json::from_str(&part).ok()?;
                next = (part.jobs.start == next).then_some(part.jobs.end)?;
                match &mut total {
                    Some(total) => merge(total, part.total),
                    None => total = Some(part.total),
                }
            }
            total.filter(|_| next == jobs.end)
        };
        let totals = done.into_iter().map(total).collect::<Option<Vec<_>>>();
        (totals.filter(|totals| totals.len() == count))
            .ok_or_else(|| self.refused("the parts of the study do not have each job exactly once"))
    }
}
