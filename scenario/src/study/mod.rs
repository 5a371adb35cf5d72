//! Studies: many seeded fights of a battle, run in parallel and summed.

mod comparison;
mod differences;
mod encoding;
mod fallen;
mod ledger;
mod matrix;
mod part;
mod result;
mod runs;
mod spread;
mod statistics;
mod tally;

pub use comparison::{ArmyChange, Comparison};
pub use matrix::{Matchup, Matrix, Standing};
pub use part::StudyPart;
pub use result::{
    AbilityDamage, ArmyStudy, DurationBin, Durations, Outlier, Refusal, StudyResult, TemplateStudy,
    UnusedAbility,
};
pub use runs::{Study, StudyError};
pub use statistics::{Mean, Rate};
