use serde::{Deserialize, Serialize};

use super::{Area, Hit, Magnitude, Place, Relation};
use crate::Span;

named_enum! {
    /// How a projectile flies.
    #[derive(Default)]
    Motion {
        /// Straight at wherever its target is in each tick.
        #[default]
        Homing = "homing",
        /// As the host's physics says. The engine only counts its lifetime and waits for a report.
        Host = "host",
        /// In a line through where its target was at launch. It strikes whatever is in its way.
        Straight = "straight",
        /// The same in an arc, under `gravity`.
        Ballistic = "ballistic",
    }
}

named_enum! {
    /// When a straight or ballistic projectile that has not been stopped lands its effects on the ground.
    Burst {
        /// Where it was aimed, or where its lifetime ends if that is sooner.
        Arrival = "arrival",
        /// Where its lifetime ends.
        Expiry = "expiry",
        /// It does not.
        Never = "never",
    }
}

/// Several shots from one launch, evenly spread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Fan {
    /// How many, up to 1,024.
    pub count: Magnitude,
    /// The degrees between the first and the last. With 360 they make a ring.
    pub angle: Magnitude,
    /// Which way is up. They are turned about it: `[0, 0, 1]` by default.
    pub up: Option<[f32; 3]>,
}

impl Fan {
    /// A fan in the plane of x and y.
    pub fn new(count: impl Into<Magnitude>, angle: impl Into<Magnitude>) -> Self {
        Self { count: count.into(), angle: angle.into(), up: None }
    }
}

builders!(Fan {
    with_up: some up([f32; 3]),
});

/// Something that flies to a target and may deal damage there. Its magnitudes are sampled at launch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProjectileDefinition {
    /// Distance each second.
    pub speed: Magnitude,
    /// How long it flies before it expires.
    pub lifetime: Span,
    /// How near it must come to hit.
    #[serde(default)]
    pub radius: Magnitude,
    /// How it flies.
    #[serde(default)]
    pub motion: Motion,
    /// What a hit deals. The source's values are captured at launch.
    #[serde(default)]
    pub damage: Option<Hit>,
    /// What each entity that it strikes gets. If the damage is refused, only their areas land.
    #[serde(default)]
    pub effects: Vec<String>,
    /// The acceleration of a ballistic one. This key and those below are for straight and ballistic ones.
    pub gravity: Option<[f32; 3]>,
    /// How many entities it passes through, up to 1,024.
    #[serde(default)]
    pub pierce: Magnitude,
    /// Tags that an entity must all have to be struck.
    #[serde(default)]
    pub requires: Vec<String>,
    /// Tags of which it must have one.
    #[serde(default)]
    pub requires_any: Vec<String>,
    /// Tags of which it must have none.
    #[serde(default)]
    pub blocks: Vec<String>,
    /// The attribute that `relation` compares.
    pub team: Option<String>,
    /// Whether it strikes enemies or allies, if there is a `team`.
    #[serde(default)]
    pub relation: Relation,
    /// Whether it strikes the dead.
    #[serde(default)]
    pub include_dead: bool,
    /// When it bursts. By default, one that is aimed at a point does on arrival, if an effect can land there.
    pub burst: Option<Burst>,
    /// Makes each launch several shots.
    pub fan: Option<Fan>,
    /// Where a projectile of any motion starts: at the source by default.
    pub origin: Option<Place>,
    /// What is added to that position.
    pub offset: Option<[f32; 3]>,
    /// Has one that homes, or that the host flies, go on from each victim to the next. It needs `jumps`,
    /// and has no `effects` of its own.
    pub chain: Option<Area>,
}

impl ProjectileDefinition {
    /// A homing projectile that deals no damage.
    pub fn new(speed: impl Into<Magnitude>, lifetime: impl Into<Span>) -> Self {
        Self {
            speed: speed.into(),
            lifetime: lifetime.into(),
            radius: Magnitude::default(),
            motion: Motion::Homing,
            damage: None,
            effects: Vec::new(),
            gravity: None,
            pierce: Magnitude::default(),
            requires: Vec::new(),
            requires_any: Vec::new(),
            blocks: Vec::new(),
            team: None,
            relation: Relation::Other,
            include_dead: false,
            burst: None,
            fan: None,
            origin: None,
            offset: None,
            chain: None,
        }
    }

    /// Strikes only enemies or only allies, by the attribute `team`.
    #[must_use]
    pub fn with_team(self, team: impl Into<String>, relation: Relation) -> Self {
        Self { team: Some(team.into()), relation, ..self }
    }
}

builders!(ProjectileDefinition {
    with_radius: set radius(impl Into<Magnitude>),
    with_motion: set motion(Motion),
    with_damage: some damage(Hit),
    with_effect: push effects(impl Into<String>),
    with_gravity: some gravity([f32; 3]),
    with_pierce: set pierce(impl Into<Magnitude>),
    with_required_tag: push requires(impl Into<String>),
    with_requires_any: push requires_any(impl Into<String>),
    with_blocking_tag: push blocks(impl Into<String>),
    with_include_dead: set include_dead(bool),
    with_burst: some burst(Burst),
    with_fan: some fan(Fan),
    with_origin: some origin(Place),
    with_offset: some offset([f32; 3]),
    with_chain: some chain(Area),
});
