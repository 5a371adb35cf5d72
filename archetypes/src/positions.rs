use maniple_core::Entity;

use crate::{lengthen, prefetch};

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
struct Position {
    point: [f32; 3],
    /// The owner's serial, or 0.
    serial: u32,
}

/// Positions by entity index. Each carries its owner's serial, so that a projectile finds its target
/// and checks the handle with one load.
#[derive(Debug, Default)]
pub struct Positions(Vec<Position>);

crate::clone_in_place!(Positions(_));

impl Positions {
    /// The position of `entity`, unless it has none or the handle is stale.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<[f32; 3]> {
        let position = self.0.get(entity.index() as usize)?;
        (position.serial == entity.serial()).then_some(position.point)
    }

    /// Gives a living entity a position, or moves it.
    #[inline]
    pub fn set(&mut self, entity: Entity, point: [f32; 3]) {
        let index = entity.index() as usize;
        lengthen(&mut self.0, index + 1, Position::default());
        self.0[index] = Position { point, serial: entity.serial() };
    }

    /// Forgets the position in slot `index`.
    pub fn clear(&mut self, index: u32) {
        if let Some(position) = self.0.get_mut(index as usize) {
            *position = Position::default();
        }
    }

    /// Starts to load the position in slot `index`.
    #[inline(always)]
    pub fn prefetch(&self, index: u32) {
        prefetch(&self.0, index as usize);
    }

    /// Frees spare capacity.
    pub fn shrink(&mut self) {
        self.0.shrink_to_fit();
    }
}
