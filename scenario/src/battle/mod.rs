//! Battles: armies that pick targets with seeded rolls and fight to the end.

mod aim;
mod answers;
mod cells;
mod conduct;
mod cost;
mod duel;
mod duel_size;
mod expect;
mod expectation;
mod field;
mod fight;
mod file;
mod formation;
mod inspect;
mod losses;
mod measure;
mod muster;
mod named_files;
mod obedience;
mod opponents;
mod options;
mod order;
mod orders;
mod outline;
mod plan;
mod pulses;
mod ranges;
mod ranking;
mod recipe;
mod register;
mod result;
mod rolls;
mod rosters;
mod row;
mod scale;
mod schedule;
mod scope;
mod search;
mod setup;
mod starts;
mod summons;
mod suspects;
mod targets;
mod timing;
mod tolls;
mod turn;
mod value;
mod walk;

pub use aim::Aim;
pub(crate) use cost::as_written;
pub use duel_size::{DuelError, DuelSize};
pub(crate) use expectation::{Claim, Expectation};
pub use fight::{Fight, Unit};
pub use measure::Measure;
pub use options::BattleOptions;
pub use order::Order;
pub(crate) use plan::Squad;
pub(crate) use recipe::Recipe;
pub use result::{ArmyResult, BattleResult, Ending, TemplateResult};
pub(crate) use rolls::mix;
pub use setup::Battle;
pub use turn::Turn;

/// The schema of the `[battle]` table.
#[cfg(feature = "schema")]
pub(crate) fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    generator.subschema_for::<file::BattleTable>()
}
