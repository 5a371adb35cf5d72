//! Files: definitions, scenarios and battles in TOML or JSON.

pub use maniple_scenario::{
    ArmyResult, Battle, BattleOptions, BattleResult, Ending, Fight, TemplateResult,
};
pub use maniple_scenario::{Document, FileError, FileProblem, Format, Ruleset, parse_definitions};
pub use maniple_scenario::{Progress, RunOptions, Runner, Scenario, Tracing};
