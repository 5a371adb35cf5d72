//! What another machine does with a batch of a study.

use std::ops::Range;

use serde::Serialize;

use super::farm::{Assignment, Part, Work};
use super::pairs::Entrants;
use super::runs::{Study, StudyError};
use crate::Battle;
use crate::battle::Recipe;

impl Study {
    /// Does some of the jobs of a [`Batch`](super::Batch) with this `text`.
    ///
    /// # Errors
    /// A fight stopped, or the text is no batch's.
    #[doc(hidden)]
    pub fn run_part(text: &str, jobs: Range<u64>) -> Result<String, StudyError> {
        let Assignment { runs, seed, work } =
            serde_json::from_str(text).map_err(|error| Self::new(1, 0).refused(error))?;
        let (study, own) = (Self::new(runs, seed), jobs.clone());
        let make = |recipe: &Recipe| Battle::from_recipe(recipe).map_err(|own| study.refused(own));
        match work {
            Work::Runs(battle) => study.part(jobs, study.tally(&make(&battle)?, own)?),
            Work::Comparison([before, after]) => {
                study.part(jobs, study.fight_both([&make(&before)?, &make(&after)?], own)?)
            }
            Work::Matrix(battle, size) => {
                let battle = make(&battle)?;
                study.part(jobs, study.fight_pairs(&Entrants::new(&study, &battle, size)?, own)?)
            }
            Work::MatrixComparison([before, after], size) => {
                let (before, after) = (make(&before)?, make(&after)?);
                let both =
                    [Entrants::new(&study, &before, size)?, Entrants::new(&study, &after, size)?];
                study.part(jobs, study.fight_pairs_of_both(&both, own)?)
            }
        }
    }

    fn part(&self, jobs: Range<u64>, total: impl Serialize) -> Result<String, StudyError> {
        serde_json::to_string(&Part { jobs, total }).map_err(|error| self.refused(error))
    }
}
