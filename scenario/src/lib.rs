//! The files of Maniple: definitions, scenarios and their traces.
//!
//! This crate is internal and has no stable API. Depend on `maniple`.

mod battle;
mod document;
mod roster;
mod ruleset;
mod runner;
mod script;
mod story;
mod study;
mod trace;
mod warnings;

pub use battle::{
    ArmyResult, Battle, BattleOptions, BattleResult, Ending, Fight, TemplateResult, Unit,
};
pub use document::{Document, FileError, FileProblem, Format};
pub use ruleset::{Ruleset, load_definitions, parse_definitions};
pub use runner::{Progress, RunOptions, Runner, Tracing};
pub use script::Scenario;
pub use story::{HitStep, HitStory, Story, Watch};
pub use study::{
    AbilityDamage, ArmyStudy, DurationBin, Durations, Mean, Outlier, Rate, Refusal, Study,
    StudyError, StudyResult, TemplateStudy, UnusedAbility,
};
pub use warnings::{Warning, WarningKind};
