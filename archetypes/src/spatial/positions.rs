use std::ops::Range;

use maniple_core::Entity;
use maniple_core::formula::motion::offset;

use super::grid::Grid;
use super::index::Index;
use super::point::{Point, Position};
use super::segment::Segment;
use crate::memory::Growth;
use crate::memory::{Aligned, prefetch, read_triples, write_triples};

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

impl Positions {
    /// The position of `entity`, unless it has none or the handle is stale.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<[f32; 3]> {
        self.point_of(entity).copied()
    }

    /// The same, where it lies.
    #[inline(always)]
    pub fn point_of(&self, entity: Entity) -> Option<&[f32; 3]> {
        let position = self.by_index.get(entity.index() as usize)?;
        (position.serial == entity.serial()).then_some(&position.point)
    }

    /// Gives a living entity a finite position, or moves it.
    #[inline(always)]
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

    /// How many entities have a position.
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    /// By entity index, the bits of a position and then its owner's serial, or 0 for none.
    #[inline]
    pub fn words(&self) -> &[[u32; 4]] {
        bytemuck::cast_slice(&self.by_index)
    }

    /// Whether every slot at `indexes` has a position.
    #[inline]
    pub fn fills(&self, indexes: Range<u32>) -> bool {
        let run = self.by_index.get(indexes.start as usize..indexes.end as usize);
        run.is_some_and(|run| run.iter().all(|position| position.serial != 0))
    }

    /// Copies out the positions in the slots from `first` on, which must all have one.
    #[inline]
    pub fn read_run(&self, first: u32, points: &mut [[f32; 3]]) {
        let run = &self.by_index[first as usize..][..points.len()];
        read_triples(bytemuck::cast_slice(run), points);
    }

    /// Moves the entities in the slots from `first` on, which must all have a position, to finite
    /// `points`.
    #[inline]
    pub fn shift_run(&mut self, first: u32, points: &[[f32; 3]]) {
        let slots = self.by_index.len();
        let run = &mut self.by_index[first as usize..][..points.len()];
        debug_assert!(run.iter().all(|position| position.serial != 0));
        for (index, (position, point)) in (first..).zip(run.iter().zip(points)) {
            if !self.index.is_in_use() {
                break;
            }
            if position.point != *point {
                self.index.note_move(index, slots);
            }
        }
        write_triples(bytemuck::cast_slice_mut(run), points);
    }

    /// The point in each slot from the first on, without end. A slot that has none is at the origin.
    #[inline]
    pub fn points(&self) -> impl Iterator<Item = [f32; 3]> {
        let mut positions = self.by_index.iter();
        std::iter::repeat_with(move || positions.next().map_or([0.0; 3], |own| own.point))
    }

    /// Makes room for more of the like.
    pub fn expect(&mut self, growth: &mut Growth) {
        growth.of_aligned(&mut self.by_index);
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
        if self.index.is_in_use() {
            self.index.note_move(index, self.by_index.len());
        }
    }

    #[inline(always)]
    fn occupant(&self, index: u32) -> Option<Point> {
        self.by_index.get(index as usize)?.occupant(index)
    }

    /// A search builds on its own thread, because the pool's others may be waiting for that very grid.
    #[inline]
    fn grid(&self) -> &Grid {
        self.index.grid(&self.by_index, self.count, 1)
    }

    /// Builds the index now, unless it stands, on up to `threads` threads of the pool.
    pub fn index(&mut self, threads: usize) {
        self.index.grid(&self.by_index, self.count, threads);
    }

    /// Counts a search, and says whether it should [`scan`](Self::scan) and leave the index unbuilt.
    #[inline]
    pub fn begin_search(&self) -> bool {
        self.index.begin_search()
    }

    /// Visits every entity within `reach` of `centre` once, and some others, with no index. Each
    /// visit gives the reach from then on.
    #[inline]
    pub fn scan(&self, centre: [f32; 3], mut reach: f32, mut visit: impl FnMut(Point) -> f32) {
        for (index, position) in (0..).zip(&self.by_index[..]) {
            let [x, y, z] = offset(centre, position.point);
            if (x * x + y * y) + z * z <= reach * reach
                && let Some(point) = position.occupant(index)
            {
                reach = visit(point);
            }
        }
    }

    /// A distance within which an entity usually has a few neighbours. It is above 0.
    pub fn spacing(&self) -> f32 {
        self.grid().spacing.max(f32::MIN_POSITIVE)
    }

    /// Visits every entity within `reach` of a finite segment, and some others, in no stated order
    /// and perhaps more than once.
    #[inline]
    pub fn search_along(&self, ends: [[f32; 3]; 2], reach: f32, mut visit: impl FnMut(Point)) {
        let segment = Segment::new(ends, reach);
        if self.begin_search() {
            let [low, high] = segment.corners([0.0, 1.0]).0;
            for (index, position) in (0..).zip(&self.by_index[..]) {
                let is_between = |axis: usize| {
                    (low[axis] <= position.point[axis]) & (position.point[axis] <= high[axis])
                };
                if is_between(0) & is_between(1) & is_between(2) {
                    position.occupant(index).into_iter().for_each(&mut visit);
                }
            }
            return;
        }
        let grid = self.grid();
        self.visit_moved(&mut visit);
        segment.cover(grid, [0.0, 1.0], &mut |corners| {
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
        for &index in self.index.moved() {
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
        self.grid().visit(
            corners,
            sphere,
            #[inline(always)]
            |point| {
                if !self.index.has_moved(point.0.index()) {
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

    /// Starts to load the index for a search around slot `index`, whose position should be loaded.
    pub fn prefetch_cells(&self, index: u32, reach: f32) {
        if let Some((grid, slot)) = self.index.built_grid().zip(self.by_index.get(index as usize)) {
            grid.prefetch_cells(slot.point, reach);
        }
    }

    /// Starts to load what [`prefetch_cells`](Self::prefetch_cells) leads to.
    pub fn prefetch_neighbours(&self, index: u32, reach: f32) {
        if let Some((grid, slot)) = self.index.built_grid().zip(self.by_index.get(index as usize)) {
            grid.prefetch_points(slot.point, reach);
        }
    }

    /// Frees spare capacity, and the index.
    pub fn shrink(&mut self) {
        self.by_index.shrink_to_fit();
        *self.index = Index::default();
    }
}
