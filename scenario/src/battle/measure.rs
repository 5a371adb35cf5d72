//! What margins are measured in.

use std::fmt;

use serde::Serialize;

/// What an army's `left` and `margin` are shares of. It prints as `cost` or `health`, also in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The cost of its units. That takes a battle in which every army costs something.
    Cost,
    /// Their health.
    Health,
}

impl fmt::Display for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Cost => "cost",
            Self::Health => "health",
        })
    }
}
