//! What the writers of packets ask about the client that they write for.

use maniple_core::{Entity, ParamId};

pub(crate) trait Audience {
    fn sees(&self, entity: Entity) -> bool;

    /// Whether it may know a point that `entity` is at, aims at or is moved to.
    fn sees_point(&self, entity: Option<Entity>, point: [f32; 3]) -> bool;

    /// Whether an owner may know this parameter of a grant.
    fn may_know(&self, param: ParamId) -> bool;

    /// `entity`, if it is seen.
    #[inline]
    fn seen(&self, entity: Option<Entity>) -> Option<Entity> {
        entity.filter(|&entity| self.sees(entity))
    }
}
