//! A range of the grid's cells, which one thread fills by a counting sort.

use std::ops::Range;

use super::point::{Point, Position};
use crate::memory::{lengthen, prefetch};

const PLACES_AHEAD: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct Band {
    pub cells: Range<usize>,
    /// Each of its slots, with that slot's cell in the band and then its place. Those past `count`
    /// are left over.
    members: Vec<(u32, u32)>,
    pub count: usize,
}

impl Band {
    /// Finds its slots, given the cell of each.
    #[inline(never)]
    pub fn gather(&mut self, cells: &[u32]) {
        lengthen(&mut self.members, cells.len(), (0, 0));
        let (members, mut count) = (&mut self.members[..], 0);
        let (first, width) = (self.cells.start as u32, self.cells.len() as u32);
        // No branch, because slots belong to bands at random.
        for (index, cell) in (0..).zip(cells) {
            members[count] = (index, cell.wrapping_sub(first));
            count += usize::from(cell.wrapping_sub(first) < width);
        }
        self.count = count;
    }

    /// Puts its slots in `points`, in order of cell, and makes `ends` say where each cell ends.
    /// `earlier` points are in earlier bands.
    #[inline(never)]
    pub fn fill(
        &mut self,
        slots: &[Position],
        earlier: u32,
        ends: &mut [u32],
        points: &mut [Point],
    ) {
        let members = &mut self.members[..self.count];
        ends.fill(0);
        members.iter().for_each(|&(_, cell)| ends[cell as usize] += 1);
        ends.iter_mut().fold(earlier, |total, end| total + std::mem::replace(end, total));
        for (_, cell) in &mut *members {
            let next = &mut ends[*cell as usize];
            *cell = std::mem::replace(next, *next + 1) - earlier;
        }
        for (turn, &(index, place)) in members.iter().enumerate() {
            if let Some(&(_, later)) = members.get(turn + PLACES_AHEAD) {
                prefetch(points, later as usize);
            }
            if let Some(point) = slots[index as usize].occupant(index) {
                points[place as usize] = point;
            }
        }
    }
}
