use serde::{Deserialize, Serialize};

use super::Magnitude;

named_enum! {
    /// One of the two parties of an effect.
    #[derive(Default)]
    Around {
        /// The effect's target.
        #[default]
        Target = "target",
        /// The effect's source.
        Source = "source",
    }
}

named_enum! {
    /// How an entity's team must compare with the source's.
    #[derive(Default)]
    Relation {
        /// It differs: enemies.
        #[default]
        Other = "other",
        /// It is equal: allies.
        Same = "same",
    }
}

/// A step of an effect's body: it selects entities, nearest first, and each gets effects in a
/// transaction of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Area {
    /// What each selected entity gets.
    pub effects: Vec<String>,
    /// The radius of a sphere or a cone.
    pub radius: Option<Magnitude>,
    /// The whole opening, in degrees, of a cone from the source toward the effect's target.
    pub angle: Option<Magnitude>,
    /// The edges of a box, in place of a radius.
    pub size: Option<[Magnitude; 3]>,
    /// How many are selected at most.
    pub nearest: Option<Magnitude>,
    /// The centre. A cone's is always the source.
    pub around: Around,
    /// Tags that an entity must all have.
    pub requires: Vec<String>,
    /// Tags of which it must have one.
    pub requires_any: Vec<String>,
    /// Tags of which it must have none.
    pub blocks: Vec<String>,
    /// The attribute that `relation` compares.
    pub team: Option<String>,
    /// Whether enemies or allies are selected, if there is a `team`.
    pub relation: Relation,
    /// Whether the source can be selected.
    pub include_source: bool,
    /// Whether the effect's target is left out, as for a splash around it.
    pub exclude_target: bool,
    /// Whether the dead can be selected.
    pub include_dead: bool,
    /// An entity is selected only if this is above 0, with the entity as its target. It cannot roll.
    pub when: Option<Magnitude>,
    /// Sorts the selected by this, the lowest first, in place of by distance.
    pub order: Option<Magnitude>,
    /// How many of them are kept, from the first in order.
    pub limit: Option<Magnitude>,
    /// Makes it a chain: after the target, it takes the first in order around the last one taken, up to this
    /// many times, and no one twice.
    pub jumps: Option<Magnitude>,
}

impl Area {
    /// An area that gives `effect`. It needs a radius, a size or a number of nearest entities.
    pub fn new(effect: impl Into<String>) -> Self {
        Self::default().with_effect(effect)
    }

    /// Sets [`size`](field@Self::size).
    #[must_use]
    pub fn with_size(self, edges: [impl Into<Magnitude>; 3]) -> Self {
        Self { size: Some(edges.map(Into::into)), ..self }
    }

    /// Selects only enemies or only allies, by the attribute `team`.
    #[must_use]
    pub fn with_team(self, team: impl Into<String>, relation: Relation) -> Self {
        Self { team: Some(team.into()), relation, ..self }
    }
}

builders!(Area {
    with_effect: push effects(impl Into<String>),
    with_radius: some radius(impl Into<Magnitude>),
    with_angle: some angle(impl Into<Magnitude>),
    with_nearest: some nearest(impl Into<Magnitude>),
    with_around: set around(Around),
    with_required_tag: push requires(impl Into<String>),
    with_requires_any: push requires_any(impl Into<String>),
    with_blocking_tag: push blocks(impl Into<String>),
    with_include_source: set include_source(bool),
    with_exclude_target: set exclude_target(bool),
    with_include_dead: set include_dead(bool),
    with_when: some when(impl Into<Magnitude>),
    with_order: some order(impl Into<Magnitude>),
    with_limit: some limit(impl Into<Magnitude>),
    with_jumps: some jumps(impl Into<Magnitude>),
});
