use serde::{Deserialize, Serialize};

use super::Hit;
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
    }
}

/// Something that flies to a target and may deal damage there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProjectileDefinition {
    /// Distance each second.
    pub speed: f32,
    /// How long it flies before it expires.
    pub lifetime: Span,
    /// How near it must come to hit.
    #[serde(default)]
    pub radius: f32,
    /// How it flies.
    #[serde(default)]
    pub motion: Motion,
    /// What a hit deals. The source's values are captured at launch.
    #[serde(default)]
    pub damage: Option<Hit>,
}

impl ProjectileDefinition {
    /// A homing projectile that deals no damage.
    pub fn new(speed: f32, lifetime: impl Into<Span>) -> Self {
        Self { speed, lifetime: lifetime.into(), radius: 0.0, motion: Motion::Homing, damage: None }
    }
}

builders!(ProjectileDefinition {
    with_radius: set radius(f32),
    with_motion: set motion(Motion),
    with_damage: some damage(Hit),
});
