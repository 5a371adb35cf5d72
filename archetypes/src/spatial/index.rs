//! When the grid is built, and which entities have moved since.
//!
//! To build the grid costs as much as several scans of every position. So the first few searches after
//! many entities have moved are scans, and only a later one builds. If the searches went on to build
//! last time, the first one does.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use bitvec::vec::BitVec;

use super::grid::Grid;
use super::point::Position;

const MOST_SCANS: u32 = 16;

#[derive(Debug, Default)]
pub(super) struct Index {
    grid: OnceLock<Grid>,
    /// The buffers of the last grid.
    spare: Mutex<Grid>,
    /// The searches since the last grid was discarded. It stops soon after `MOST_SCANS`.
    searches: AtomicU32,
    /// Whether more than `MOST_SCANS` searches came before the last discard.
    was_busy: bool,
    moved: Vec<u32>,
    has_moved: BitVec,
}

impl Index {
    /// Counts a search, and says whether it should scan.
    #[inline]
    pub fn begin_search(&self) -> bool {
        // Once the count has stopped, threads share its cache line and none writes to it.
        self.searches.load(Ordering::Relaxed) <= MOST_SCANS
            && self.searches.fetch_add(1, Ordering::Relaxed) < MOST_SCANS
            && !self.was_busy
            && self.grid.get().is_none()
    }

    /// The grid, which is built from `count` positions among `slots` unless it stands.
    #[inline]
    pub fn grid(&self, slots: &[Position], count: usize, threads: usize) -> &Grid {
        self.grid.get_or_init(|| {
            let mut grid =
                std::mem::take(&mut *self.spare.lock().unwrap_or_else(PoisonError::into_inner));
            grid.build(slots, count, threads);
            grid
        })
    }

    /// The grid, if it stands.
    #[inline]
    pub fn built_grid(&self) -> Option<&Grid> {
        self.grid.get()
    }

    /// Whether moves must be noted.
    #[inline]
    pub fn is_in_use(&mut self) -> bool {
        *self.searches.get_mut() > 0 || self.grid.get_mut().is_some()
    }

    /// Starts anew, as if every entity had moved.
    pub fn discard(&mut self) {
        if !self.is_in_use() {
            return;
        }
        if let Some(grid) = self.grid.take() {
            self.spare = Mutex::new(grid);
        }
        self.was_busy = std::mem::take(self.searches.get_mut()) > MOST_SCANS;
        self.moved.drain(..).for_each(|index| self.has_moved.set(index as usize, false));
    }

    /// Every search looks at each moved entity, so past a few it is cheaper to build again.
    #[inline(never)]
    pub fn note_move(&mut self, index: u32, slots: usize) {
        self.has_moved.resize(self.has_moved.len().max(slots), false);
        if !self.has_moved.replace(index as usize, true) {
            self.moved.push(index);
        }
        if self.moved.len() > 8 + slots.isqrt() {
            self.discard();
        }
    }

    /// The slots for which the grid may be wrong.
    #[inline]
    pub fn moved(&self) -> &[u32] {
        &self.moved
    }

    #[inline]
    pub fn has_moved(&self, index: u32) -> bool {
        !self.moved.is_empty() && self.has_moved.get(index as usize).is_some_and(|bit| *bit)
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Moves every slot, and returns how many of `searches` then scan.
    fn scans_in_a_tick(index: &mut Index, searches: u32) -> u32 {
        let slots = [Position { point: [0.0; 3], serial: 1 }; 100];
        for slot in 0..100 {
            if index.is_in_use() {
                index.note_move(slot, slots.len());
            }
        }
        let mut scans = 0;
        for _ in 0..searches {
            match index.begin_search() {
                true => scans += 1,
                false => _ = index.grid(&slots, slots.len(), 1),
            }
        }
        scans
    }

    #[test]
    fn a_few_searches_in_each_tick_never_build_the_grid() {
        let mut index = Index::default();
        assert!((0..20).all(|_| scans_in_a_tick(&mut index, MOST_SCANS) == MOST_SCANS));
        assert!(index.grid.get().is_none());
    }

    #[test]
    fn many_searches_scan_only_after_a_quiet_tick() {
        let mut index = Index::default();
        let scans = [50, 50, 3, 3, 50].map(|searches| scans_in_a_tick(&mut index, searches));
        assert_eq!(scans, [MOST_SCANS, 0, 0, 3, MOST_SCANS]);
    }
}
