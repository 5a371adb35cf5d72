use std::sync::{Mutex, OnceLock, PoisonError};

use bitvec::vec::BitVec;
use maniple_core::Entity;

use super::grid::Grid;
use super::point::{Point, Position};
use super::segment::Segment;
use crate::memory::{Aligned, prefetch};

/// Positions by entity index. Each carries its owner's serial, so that a projectile finds its target
/// and checks the handle with one load.
#[derive(Debug, Default)]
pub struct Positions {
    by_index: Aligned<Position>,
    count: usize,
    /// Boxed, because a lock in line would stop the compiler from trusting any `&` to the whole state.
    index: Box<Index>,
}

crate::clone_in_place!(Positions { by_index, count, index });

/// A grid that the first search builds, and the few entities that have changed since.
#[derive(Debug, Default)]
struct Index {
    grid: OnceLock<Grid>,
    /// The buffers of the last grid.
    spare: Mutex<Grid>,
    moved: Vec<u32>,
    has_moved: BitVec,
}

impl Index {
    fn discard(&mut self) {
        if let Some(grid) = self.grid.take() {
            self.spare = Mutex::new(grid);
        }
        self.moved.drain(..).for_each(|index| self.has_moved.set(index as usize, false));
    }

    /// Every search looks at each moved entity, so past a few it is cheaper to build again.
    #[inline(never)]
    fn note_move(&mut self, index: u32, slots: usize) {
        self.has_moved.resize(self.has_moved.len().max(slots), false);
        if !self.has_moved.replace(index as usize, true) {
            self.moved.push(index);
        }
        if self.moved.len() > 8 + slots.isqrt() {
            self.discard();
        }
    }
}

/// It is derived, so a copy starts without one.
impl Clone for Index {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {
        self.discard();
    }
}

impl Positions {
    /// The position of `entity`, unless it has none or the handle is stale.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<[f32; 3]> {
        let position = self.by_index.get(entity.index() as usize)?;
        (position.serial == entity.serial()).then_some(position.point)
    }

    /// Gives a living entity a finite position, or moves it.
    #[inline]
    pub fn set(&mut self, entity: Entity, point: [f32; 3]) {
        if self.occupant(entity.index()).is_none() {
            self.by_index.lengthen(entity.index() as usize + 1, Position::default());
            self.count += 1;
        }
        self.write(entity.index(), Position { point, serial: entity.serial() });
    }

    /// Moves `entity` to a finite position, and returns true, if it has a position.
    #[inline(always)]
    pub fn shift(&mut self, entity: Entity, point: [f32; 3]) -> bool {
        let has_position = self.get(entity).is_some();
        if has_position {
            self.write(entity.index(), Position { point, serial: entity.serial() });
        }
        has_position
    }

    /// Forgets the position in slot `index`.
    pub fn clear(&mut self, index: u32) {
        if self.occupant(index).is_some() {
            self.write(index, Position::default());
            self.count -= 1;
        }
    }

    #[inline(always)]
    fn write(&mut self, index: u32, position: Position) {
        self.by_index[index as usize] = position;
        if self.index.grid.get_mut().is_some() {
            self.index.note_move(index, self.by_index.len());
        }
    }

    #[inline(always)]
    fn occupant(&self, index: u32) -> Option<Point> {
        self.by_index.get(index as usize)?.occupant(index)
    }

    fn build(&self, threads: usize) -> Grid {
        let mut grid =
            std::mem::take(&mut *self.index.spare.lock().unwrap_or_else(PoisonError::into_inner));
        grid.build(&self.by_index, self.count, threads);
        grid
    }

    /// A search builds on its own thread, because the pool's others may be waiting for that very grid.
    #[inline]
    fn grid(&self) -> &Grid {
        self.index.grid.get_or_init(|| self.build(1))
    }

    /// Builds the index now, unless it stands, on up to `threads` threads of the pool.
    pub fn index(&mut self, threads: usize) {
        self.index.grid.get_or_init(|| self.build(threads));
    }

    /// A distance within which an entity usually has a few neighbours. It is above 0.
    pub fn spacing(&self) -> f32 {
        self.grid().spacing.max(f32::MIN_POSITIVE)
    }

    /// Visits every entity within `reach` of a finite segment, and some others, in no stated order
    /// and perhaps more than once.
    #[inline]
    pub fn search_along(&self, ends: [[f32; 3]; 2], reach: f32, mut visit: impl FnMut(Point)) {
        let grid = self.grid();
        self.visit_moved(&mut visit);
        Segment::new(ends, reach).cover(grid, [0.0, 1.0], &mut |corners| {
            self.visit_unmoved(corners, ([0.0; 3], f32::INFINITY), &mut visit);
        });
    }

    /// Visits every entity between the two corners once, and some others, in no stated order. It
    /// may leave out those beyond a sphere, given by its centre and radius. Returns whether the
    /// corners took in every entity with a position.
    #[inline(always)]
    pub fn search_near(
        &self,
        corners: [[f32; 3]; 2],
        sphere: ([f32; 3], f32),
        mut visit: impl FnMut(Point),
    ) -> bool {
        self.visit_moved(&mut visit);
        self.visit_unmoved(corners, sphere, visit)
    }

    #[inline(always)]
    fn visit_moved(&self, visit: &mut impl FnMut(Point)) {
        for &index in &self.index.moved {
            if let Some(point) = self.occupant(index) {
                visit(point);
            }
        }
    }

    #[inline(always)]
    fn visit_unmoved(
        &self,
        corners: [[f32; 3]; 2],
        sphere: ([f32; 3], f32),
        mut visit: impl FnMut(Point),
    ) -> bool {
        let Index { moved, has_moved, .. } = &*self.index;
        let has_moved = |entity: Entity| {
            !moved.is_empty() && has_moved.get(entity.index() as usize).is_some_and(|bit| *bit)
        };
        self.grid().visit(
            corners,
            sphere,
            #[inline(always)]
            |point| {
                if !has_moved(point.0) {
                    visit(point);
                }
            },
        )
    }

    /// Starts to load the position in slot `index`.
    #[inline(always)]
    pub fn prefetch(&self, index: u32) {
        prefetch(&self.by_index, index as usize);
    }

    /// Frees spare capacity, and the index.
    pub fn shrink(&mut self) {
        self.by_index.shrink_to_fit();
        *self.index = Index::default();
    }
}
