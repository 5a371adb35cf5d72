//! The ways to pick a target.

use serde::Deserialize;

/// Whom to pick among the units that stand. An ally is any unit of the team.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Aim {
    /// Any enemy, all equally likely.
    Enemy,
    /// The nearest enemy in sight.
    NearestEnemy,
    /// The enemy in sight with the least health.
    WeakestEnemy,
    /// Any ally or the unit itself, all equally likely.
    Ally,
    /// The nearest other ally in sight.
    NearestAlly,
    /// The ally in sight with the least health, which may be the unit itself.
    WeakestAlly,
    /// The unit itself.
    #[serde(rename = "self")]
    Itself,
}

impl Aim {
    pub(super) fn is_hostile(self) -> bool {
        matches!(self, Self::Enemy | Self::NearestEnemy | Self::WeakestEnemy)
    }

    pub(super) fn is_nearest(self) -> bool {
        matches!(self, Self::NearestEnemy | Self::NearestAlly)
    }
}
