//! Projectiles, in order of id. What motion needs is apart from what only an impact does.

use std::sync::Arc;

use maniple_core::formula::motion::canonical;
use maniple_core::rules::Rules;
use maniple_core::{
    AbilityId, Context, Entity, Flight, FlightId, FlightResult, ProjectileId, VersionIndex,
};

use super::captures::Block;
use crate::requests::handles::NOBODY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Flying,
    /// It waits for its commit.
    Finished(FlightResult),
    /// It has committed, and waits for compaction.
    Gone,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    pub position: [f32; 3],
    /// `NOBODY` if it is aimed at a point.
    pub target: Entity,
    pub lifetime: u64,
    pub projectile: VersionIndex<ProjectileId>,
    pub status: Status,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    pub id: FlightId,
    pub source: Entity,
    pub captured: Block,
    /// The effect that launched it, or `NO_VERSION`.
    pub effect: u32,
}

/// What a shot, or a projectile with effects, needs besides.
#[derive(Clone, Debug)]
pub(crate) struct Cargo {
    pub id: FlightId,
    /// Its position and velocity at launch.
    pub start: [f32; 3],
    pub velocity: [f32; 3],
    /// The nanoseconds that it has flown, if its body alone does not say how it moves.
    pub age: u64,
    /// Whom it has passed through or, in a chain, come from.
    pub pierced: Vec<Entity>,
    pub crit_roll: f32,
    pub ability: Option<AbilityId>,
    pub context: Option<Arc<Context>>,
    pub course: Option<Course>,
}

/// For a flight that is aimed at a point, or that ends on the ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Course {
    pub goal: [f32; 3],
    /// Whether its effects land where its lifetime ends.
    pub lands: bool,
    /// Whether that lifetime is the time to its goal.
    pub arrives: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Flights {
    pub bodies: Vec<Body>,
    pub origins: Vec<Origin>,
    /// In order of id too, but only for the flights that have any.
    pub cargo: Vec<Cargo>,
    pub gone: usize,
}

maniple_archetypes::clone_in_place!(Flights { bodies, origins, cargo, gone });

impl Flights {
    pub fn count(&self) -> usize {
        self.bodies.len() - self.gone
    }

    /// The place of a flight that has not finished.
    pub fn find(&self, id: FlightId) -> Option<usize> {
        let place = self.origins.binary_search_by_key(&id, |origin| origin.id).ok()?;
        (self.bodies[place].status == Status::Flying).then_some(place)
    }

    #[inline]
    pub fn cargo_of(&self, id: FlightId) -> Option<&Cargo> {
        self.cargo.get(self.cargo.binary_search_by_key(&id, |cargo| cargo.id).ok()?)
    }

    #[inline(always)]
    pub fn describe(&self, rules: &Rules, place: usize) -> Flight {
        let (body, origin) = (&self.bodies[place], &self.origins[place]);
        let (target, point) = if body.target == NOBODY {
            (origin.source, self.goal_of(origin.id))
        } else {
            (body.target, None)
        };
        Flight::internal_new(
            origin.id,
            rules.id(body.projectile),
            origin.source,
            target,
            canonical(body.position),
            point,
        )
    }

    #[cold]
    pub fn goal_of(&self, id: FlightId) -> Option<[f32; 3]> {
        Some(canonical(self.cargo_of(id)?.course?.goal))
    }

    /// Closes the gaps once they are a fifth of all places.
    pub fn compact(&mut self) {
        if self.gone * 5 < self.bodies.len() {
            return;
        }
        let mut kept = 0;
        for place in 0..self.bodies.len() {
            let body = self.bodies[place];
            (self.bodies[kept], self.origins[kept]) = (body, self.origins[place]);
            kept += usize::from(body.status != Status::Gone);
        }
        self.bodies.truncate(kept);
        self.origins.truncate(kept);
        self.cargo.retain(|cargo| {
            self.origins.binary_search_by_key(&cargo.id, |origin| origin.id).is_ok()
        });
        self.gone = 0;
    }

    pub fn shrink(&mut self) {
        self.bodies.shrink_to_fit();
        self.origins.shrink_to_fit();
        self.cargo.shrink_to_fit();
    }
}
