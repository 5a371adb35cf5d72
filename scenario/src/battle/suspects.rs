//! The units that may have fallen, in the order in which they stand.
//!
//! The order is behaviour: to strike off a unit cancels its cast, and a listener to that can fell
//! another. That one falls at once if it stands later, and after the next tick if it stands earlier.

use std::cmp::Reverse;

/// Where a unit stands. Seats sort as the standing units do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Seat(u64);

impl Seat {
    /// `rank` is the place of the unit's army in the order of teams.
    pub(super) fn new(rank: usize, number: u32) -> Self {
        Self((rank as u64) << 32 | u64::from(number))
    }

    fn rank(self) -> usize {
        (self.0 >> 32) as usize
    }
}

#[derive(Default)]
pub(super) struct Suspects {
    /// With the next one last.
    ahead: Vec<Seat>,
    /// Those that the count had already passed.
    behind: Vec<Seat>,
    reached: Option<Seat>,
}

impl Suspects {
    pub(super) fn is_empty(&self) -> bool {
        self.ahead.is_empty() && self.behind.is_empty()
    }

    pub(super) fn add(&mut self, seats: impl Iterator<Item = Seat>) {
        let before = self.ahead.len();
        for seat in seats {
            if Some(seat) > self.reached { &mut self.ahead } else { &mut self.behind }.push(seat);
        }
        if self.ahead.len() > before {
            self.ahead.sort_unstable_by_key(|&seat| Reverse(seat));
            self.ahead.dedup();
        }
    }

    /// The number of the next suspect of the army at `rank`.
    pub(super) fn next_of(&mut self, rank: usize) -> Option<u32> {
        let seat = self.ahead.pop_if(|seat| seat.rank() == rank);
        self.reached = Some(seat.unwrap_or(Seat::new(rank, u32::MAX)));
        seat.map(|seat| seat.0 as u32)
    }

    /// Ends a count that has been through every army.
    pub(super) fn rewind(&mut self) {
        assert!(self.ahead.is_empty(), "a count takes every suspect that is ahead of it");
        self.reached = None;
        let mut behind = std::mem::take(&mut self.behind);
        self.add(behind.drain(..));
        self.behind = behind;
    }
}
