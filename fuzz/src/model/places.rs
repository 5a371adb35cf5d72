//! Points, directions and places.

use super::{
    effects::Context,
    fault::{Fault, Outcome},
    numbers::sum,
    world::{GROUND, Handle, World},
};
use crate::scenario::Place;

/// Where a request is aimed.
#[derive(Clone, Copy, Default)]
pub struct Aiming {
    pub point: Option<[f32; 3]>,
    pub direction: Option<[f32; 3]>,
}

impl Aiming {
    pub fn is_given(self) -> bool {
        self.point.or(self.direction).is_some()
    }
}

impl World {
    /// Where an entity is, or last was.
    pub fn position(&self, entity: Handle) -> Outcome<[f32; 3]> {
        self.last_seen(entity).position.ok_or(Fault::MissingPosition)
    }

    pub fn point(&self, source: Option<Handle>, aiming: Aiming) -> Option<[f32; 3]> {
        aiming.point.or_else(|| Some(sum(self.position(source?).ok()?, aiming.direction?)))
    }

    pub fn place(&self, place: Place, target: Handle, context: &Context) -> Outcome<[f32; 3]> {
        match (place, self.point(context.source, context.aiming)) {
            (Place::Target, _) if target != GROUND => self.position(target),
            (Place::Target | Place::Point, Some(point)) => Ok(point),
            _ => self.position(context.source.ok_or(Fault::SourceRequired)?),
        }
    }
}
