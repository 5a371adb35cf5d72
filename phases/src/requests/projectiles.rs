//! Requests about projectiles.

use std::sync::Arc;

use maniple_core::formula::damage::NO_ROLL;
use maniple_core::{Context, Entity, FlightId, Impact, ProjectileId};

use super::builders::{aimed, roll_and_context};
use super::handles::NOBODY;

/// Launches a projectile, and captures the source for its damage. Of a fan it returns the first flight.
///
/// Faults: `definition_changed`, `stale_target`, `stale_source`, `non_finite`, `out_of_range` (the
/// roll), `missing_position`, those of its magnitudes and the capture, `out_of_range` (a ballistic
/// one's speed is not above 0), `projectile_capacity`.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub(crate) projectile: ProjectileId,
    pub(crate) source: Entity,
    pub(crate) target: Entity,
    pub(crate) crit_roll: f32,
    pub(crate) context: Option<Arc<Context>>,
}

impl Launch {
    /// Launches `projectile` from `source` at `target`.
    #[inline]
    pub fn new(projectile: ProjectileId, source: Entity, target: Entity) -> Self {
        Self { projectile, source, target, crit_roll: NO_ROLL, context: None }
    }

    /// Launches `projectile` from `source` at a point.
    pub fn at_point(projectile: ProjectileId, source: Entity, point: [f32; 3]) -> Self {
        Self { context: aimed(None, Some(point), None), ..Self::new(projectile, source, NOBODY) }
    }

    /// Launches `projectile` at the point that is `direction` from `source`.
    pub fn toward(projectile: ProjectileId, source: Entity, direction: [f32; 3]) -> Self {
        Self {
            context: aimed(None, None, Some(direction)),
            ..Self::new(projectile, source, NOBODY)
        }
    }
}

roll_and_context!(Launch, crit_roll, context);

/// Tells the engine that the host's physics saw a projectile strike an entity, which need not be its
/// target. The flight ends with a hit in the next Projectile Impacts phase.
///
/// Faults: `not_found` (the flight has ended, or is about to), `stale_target`, `non_finite`.
#[derive(Clone, Debug, PartialEq)]
pub struct ReportImpact {
    pub(crate) flight: FlightId,
    pub(crate) target: Entity,
    pub(crate) impact: Option<Impact>,
}

impl ReportImpact {
    /// Reports that `flight` struck `target`.
    pub fn new(flight: FlightId, target: Entity) -> Self {
        Self { flight, target, impact: None }
    }

    /// Reports that `flight` came down at `point` and struck no one, so that its effects land there.
    pub fn on_ground(flight: FlightId, point: [f32; 3]) -> Self {
        Self { flight, target: NOBODY, impact: Some(Impact::new(point, [0.0; 3], 0)) }
    }

    /// Sets where it struck. The hit's context gets it, and the projectile is put at its point.
    #[must_use]
    pub fn with_impact(self, impact: Impact) -> Self {
        Self { impact: Some(impact), ..self }
    }
}

/// Ends a flight without a hit, in the next Projectile Impacts phase.
///
/// Fault: `not_found` if the flight has ended, or is about to.
#[derive(Clone, Debug, PartialEq)]
pub struct CancelFlight {
    pub(crate) flight: FlightId,
}

impl CancelFlight {
    /// Cancels `flight`.
    pub fn new(flight: FlightId) -> Self {
        Self { flight }
    }
}
