//! What most systems need. The engine's own types stay behind `maniple::`, because Bevy's prelude has
//! an `Entity`, a `World` and a `Query` too.

pub use maniple;

pub use crate::{
    ActiveRules, Combat, CombatApp, CombatStage, ManiplePlugin, Replica, RequestRefused, Rules,
    RulesPatched, RulesRefused, SpawnRefused, Unit, UnitId, messages,
};
