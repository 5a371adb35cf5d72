#![doc = include_str!("../README.md")]

mod combat;
mod links;
pub mod messages;
mod places;
mod plugin;
pub mod prelude;
mod replica;
mod requests;
mod rules;
mod spawning;
mod stages;
mod unit;

pub use combat::Combat;
pub use maniple;
pub use plugin::ManiplePlugin;
pub use replica::Replica;
pub use requests::{RequestRefused, Sequence};
pub use rules::{ActiveRules, Rules, RulesError, RulesPatched, RulesRefused};
pub use spawning::{SpawnError, SpawnRefused};
pub use stages::{CombatApp, CombatStage};
pub use unit::{Unit, UnitId};

/// The Rust blocks of the manual's page are compiled as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/hosts/bevy.md")]
struct Manual;
