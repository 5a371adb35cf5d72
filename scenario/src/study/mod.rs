//! Studies: many seeded fights of a battle, run in parallel and summed, and the questions they answer.

mod attempts;
mod bisection;
mod comparison;
mod deeds;
mod differences;
mod encoding;
mod farm;
mod gate;
mod headline;
mod ledger;
mod matrix;
mod matrix_change;
mod pairs;
mod part;
mod patterns;
mod rating;
mod result;
mod runs;
mod solve;
mod spread;
mod standings;
mod statistics;
mod sweep;
mod tally;
mod words;

pub use comparison::{ArmyChange, Comparison};
pub use deeds::DeedCounter;
pub use gate::{Gate, GateCheck, GateVerdict};
pub use matrix_change::{MatchupChange, MatrixComparison};
pub use result::{
    AbilityDamage, ArmyStudy, Deeds, DurationBin, Durations, Outlier, Refusal, StudyResult,
    TemplateStudy, UnusedAbility,
};
pub use runs::{Batch, Farm, Study, StudyError};
pub use standings::{Cycle, Dominated, Matchup, Matrix, Misfit, Rating, Standing};
pub use statistics::{Mean, Rate};
pub use sweep::{EvenPoint, Sweep, SweepPoint};
pub use words::percent;
