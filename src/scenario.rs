//! Files: definitions, scenarios and battles in TOML or JSON.

#[cfg(feature = "schema")]
pub use maniple_scenario::json_schema;
pub use maniple_scenario::{
    AbilityDamage, ArmyStudy, DurationBin, Durations, Mean, Outlier, Rate, Refusal, Study,
    StudyError, StudyResult, TemplateStudy, UnusedAbility,
};
pub use maniple_scenario::{Aim, Order, Turn};
pub use maniple_scenario::{ArmyChange, Comparison, Matchup, Matrix, Standing};
pub use maniple_scenario::{
    ArmyResult, Battle, BattleOptions, BattleResult, Ending, Fight, Measure, TemplateResult, Unit,
};
#[doc(hidden)]
pub use maniple_scenario::{Batch, Farm, percent};
pub use maniple_scenario::{Cycle, Dominated, MatchupChange, MatrixComparison, Misfit, Rating};
pub use maniple_scenario::{DeedCounter, Deeds, DuelError, DuelSize};
pub use maniple_scenario::{Document, FileError, FileProblem, Format, Ruleset, parse_definitions};
pub use maniple_scenario::{DrainStory, HitStep, HitStory, Story, Watch};
pub use maniple_scenario::{EvenPoint, Gate, GateCheck, GateVerdict, Sweep, SweepPoint};
pub use maniple_scenario::{Progress, RunOptions, Runner, Scenario, Tracing};
pub use maniple_scenario::{Setting, SettingError};
pub use maniple_scenario::{Warning, WarningKind};
