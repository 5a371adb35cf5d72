use serde::{Deserialize, Serialize};

use super::{Around, Magnitude};
use crate::Span;

named_enum! {
    /// A position that an application knows.
    Place {
        /// The source's.
        Source = "source",
        /// The target's. On the ground it is the point.
        Target = "target",
        /// The centre of the area that selected the target, or else where the activation was aimed.
        Point = "point",
    }
}

/// A forced move in a straight line: a teleport, a dash, a push or a pull.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Movement {
    /// Who moves: the target by default.
    pub who: Around,
    /// The place that it moves toward, and never passes.
    pub to: Option<Place>,
    /// The place that it moves away from, in place of `to`.
    pub from: Option<Place>,
    /// How far it moves at most. With `to` it goes all the way by default.
    pub distance: Option<Magnitude>,
    /// How long the move takes: no time by default.
    pub duration: Option<Span>,
    /// Whether the source makes the same move, toward or away from the target.
    pub mutual: bool,
    /// Whether the engine only publishes `move_started`, and leaves the move to the host's physics.
    pub by_host: bool,
}

impl Movement {
    /// Puts the target at `place`.
    pub fn to(place: Place) -> Self {
        Self { to: Some(place), ..Self::default() }
    }

    /// Puts the target `distance` further from `place`.
    pub fn away_from(place: Place, distance: impl Into<Magnitude>) -> Self {
        Self { from: Some(place), distance: Some(distance.into()), ..Self::default() }
    }
}

builders!(Movement {
    with_who: set who(Around),
    with_distance: some distance(impl Into<Magnitude>),
    with_duration: some duration(impl Into<Span>),
    with_mutual: set mutual(bool),
    with_by_host: set by_host(bool),
});
