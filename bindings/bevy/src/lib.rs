#![doc = include_str!("../README.md")]

mod combat;
mod links;
pub mod messages;
mod places;
mod plugin;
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

/// What most systems need. No name here is also in Bevy's prelude, and so the engine's own types, such
/// as its `Entity` and its `Query`, stay behind `maniple::`.
pub mod prelude {
    pub use crate::{
        ActiveRules, Combat, CombatApp, CombatStage, ManiplePlugin, Replica, RequestRefused, Rules,
        RulesPatched, RulesRefused, SpawnRefused, Unit, UnitId, maniple, messages,
    };
}

/// The Rust blocks of the manual's page are compiled as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/hosts/bevy.md")]
struct Manual;
