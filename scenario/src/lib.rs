//! The files of Maniple: definitions, scenarios and their traces.
//!
//! This crate is internal and has no stable API. Depend on `maniple`.

mod battle;
mod caps;
mod document;
mod references;
mod roster;
mod ruleset;
mod runner;
#[cfg(feature = "schema")]
mod schema;
mod script;
mod story;
mod study;
mod trace;
mod warnings;

pub use battle::{
    Aim, ArmyResult, Battle, BattleOptions, BattleResult, DuelError, DuelSize, Ending, Fight,
    Measure, Order, TemplateResult, Turn, Unit,
};
pub use document::{Document, FileError, FileProblem, Format, Setting, SettingError};
pub use ruleset::{Ruleset, load_definitions, parse_definitions};
pub use runner::{Progress, RunOptions, Runner, Tracing};
#[cfg(feature = "schema")]
pub use schema::json_schema;
pub use script::Scenario;
pub use story::{DrainStory, HitStep, HitStory, Story, Watch};
pub use study::{
    AbilityDamage, ArmyChange, ArmyStudy, Batch, Comparison, Cycle, DeedCounter, Deeds, Dominated,
    DurationBin, Durations, EvenPoint, Farm, Gate, GateCheck, GateVerdict, Matchup, MatchupChange,
    Matrix, MatrixComparison, Mean, Misfit, Outlier, Rate, Rating, Refusal, Standing, Study,
    StudyError, StudyResult, Sweep, SweepPoint, TemplateStudy, UnusedAbility, percent,
};
pub use warnings::{Warning, WarningKind};
