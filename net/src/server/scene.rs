//! The world as one client may see it at an update.

use maniple_core::{Entity, ParamId};
use maniple_phases::View;

use super::secrets::Secrets;
use super::shadows::Shadows;
use super::sight::{Sight, Viewer};
use crate::wire::audience::Audience;
use crate::wire::book::Book;

#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub world: &'a View,
    pub book: &'a Book,
    pub secrets: &'a Secrets,
    pub shadows: &'a Shadows,
    pub update: u32,
    pub sight: &'a Sight,
    pub seat: usize,
    pub viewer: Viewer<'a>,
}

impl Scene<'_> {
    #[inline]
    pub fn sees_slot(&self, slot: u32) -> bool {
        self.sight.viewers_of_slot(slot) >> self.seat & 1 != 0
    }

    /// Whether the client owns the living entity in `slot`.
    #[inline]
    pub fn owns_slot(&self, slot: u32) -> bool {
        self.viewer.owns_slot(self.world, slot)
    }
}

impl Audience for Scene<'_> {
    #[inline]
    fn sees(&self, entity: Entity) -> bool {
        self.sight.sees(self.seat, entity)
    }

    #[inline]
    fn sees_point(&self, entity: Option<Entity>, point: [f32; 3]) -> bool {
        self.viewer.sees_point(self.sight.sphere(self.seat), entity, point)
    }

    fn may_know(&self, param: ParamId) -> bool {
        !self.secrets.hides(param)
    }
}
