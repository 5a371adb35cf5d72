//! A position with its owner.

use maniple_core::Entity;

/// An entity and its position.
pub type Point = (Entity, [f32; 3]);

#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Position {
    pub point: [f32; 3],
    /// The owner's serial, or 0.
    pub serial: u32,
}

impl Position {
    #[inline(always)]
    pub fn occupant(&self, index: u32) -> Option<Point> {
        Some((Entity::from_parts(index, self.serial)?, self.point))
    }
}
