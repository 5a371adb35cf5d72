//! Whose turn falls in a tick.
//!
//! Units that arrive together and have turns of one length always act in the same order. They form
//! a ring, and a tick takes the next few from each ring, so it never looks at a unit that is not due.
//! Units whose turns can change in length wait in a heap. A unit can also ask to be recalled before its next turn.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Mutex, PoisonError};

use maniple_core::Entity;
use maniple_core::time::NEVER;

use super::plan::Pace;

/// What a turn needs to know of the unit that last had an entity index.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    /// In nanoseconds from the start, and `NEVER` once the unit is out of the fight.
    next_turn: u64,
    /// A place in the plan's squads.
    squad: u32,
    /// That of its handle.
    serial: u32,
}

const VACANT: Slot = Slot { next_turn: NEVER, squad: 0, serial: 0 };

/// A visit to a unit between its turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Recall {
    /// It comes in the tick whose end reaches this time.
    pub time: u64,
    pub unit: Entity,
    /// Whether the unit has kept its last turn for it.
    pub has_turn: bool,
}

struct Ring {
    turn_nanoseconds: u64,
    /// Entity indexes. Those before `kept` have had their turn in this lap, those from `next` have
    /// not, and the gap between was left by units that are out of the fight.
    units: Vec<u32>,
    kept: usize,
    next: usize,
}

impl Ring {
    /// Gives each unit whose turn comes before `end` one turn, and adds it to `due`.
    fn take_due(&mut self, slots: &mut [Slot], end: u64, due: &mut Vec<u32>) {
        let (earlier, first) = (self.kept, due.len());
        self.take_up_to(self.units.len(), slots, end, due);
        if self.next == self.units.len() {
            self.units.truncate(self.kept);
            (self.kept, self.next) = (0, 0);
            let of_old_lap = due.len() - first;
            self.take_up_to(earlier, slots, end, due);
            // A ring starts with its lowest index.
            due[first..].rotate_left(of_old_lap);
        }
    }

    fn take_up_to(&mut self, limit: usize, slots: &mut [Slot], end: u64, due: &mut Vec<u32>) {
        let (units, first) = (&mut self.units[..limit], self.kept);
        let (mut kept, mut next, turn) = (self.kept, self.next, self.turn_nanoseconds);
        while let Some(&index) = units.get(next) {
            let slot = &mut slots[index as usize];
            if slot.next_turn < end {
                slot.next_turn += turn;
                units[kept] = index;
                kept += 1;
            } else if slot.next_turn != NEVER {
                break;
            }
            next += 1;
        }
        due.extend_from_slice(&units[first..kept]);
        (self.kept, self.next) = (kept, next);
    }
}

#[derive(Default)]
pub(super) struct Schedule {
    /// By entity index.
    slots: Vec<Slot>,
    /// Wave by wave, and within a wave by the length of a turn.
    rings: Vec<Ring>,
    first_of_wave: usize,
    /// The next turns of the units that are in no ring.
    loose: BinaryHeap<Reverse<(u64, Entity)>>,
    /// The entity indexes of the units that are due, ascending.
    due: Vec<u32>,
    /// Turns add to it in any order, which a heap does not show.
    recalls: Mutex<BinaryHeap<Reverse<Recall>>>,
    /// Those of the due units that are recalled, by entity index.
    recalled: Vec<Recall>,
    /// Working space: a bit for each slot, all clear.
    marks: Vec<u64>,
}

impl Schedule {
    /// Prepares for `count` more units, which may take the slots of those that are out of the fight.
    pub(super) fn begin_wave(&mut self, count: usize) {
        for ring in &mut self.rings {
            let (waiting, kept) = (ring.units.split_off(ring.next), ring.kept);
            let is_fighting = |index: &u32| self.slots[*index as usize].next_turn != NEVER;
            ring.units.truncate(kept);
            ring.units.retain(is_fighting);
            (ring.kept, ring.next) = (ring.units.len(), ring.units.len());
            ring.units.extend(waiting.into_iter().filter(is_fighting));
        }
        self.rings.retain(|ring| !ring.units.is_empty());
        self.first_of_wave = self.rings.len();
        self.slots.reserve(count);
        self.due.reserve(self.slots.len() + count - self.due.len());
    }

    /// Adds a unit of the wave. Those with turns of one length come in the order of their first turns,
    /// which lie within one such length.
    pub(super) fn add(&mut self, unit: Entity, squad: u32, first_turn: u64, pace: &Pace) {
        let index = unit.index();
        if index as usize >= self.slots.len() {
            self.slots.resize(index as usize + 1, VACANT);
        }
        self.slots[index as usize] = Slot { next_turn: first_turn, squad, serial: unit.serial() };
        let &Pace::Fixed(turn_nanoseconds) = pace else {
            return self.loose.push(Reverse((first_turn, unit)));
        };
        let found = self.rings[self.first_of_wave..]
            .binary_search_by_key(&turn_nanoseconds, |ring| ring.turn_nanoseconds);
        let ring = self.first_of_wave + found.unwrap_or_else(|place| place);
        if found.is_err() {
            self.rings.insert(ring, Ring { turn_nanoseconds, units: Vec::new(), kept: 0, next: 0 });
        }
        self.rings[ring].units.push(index);
    }

    pub(super) fn remove(&mut self, index: u32) {
        self.slots.get_mut(index as usize).into_iter().for_each(|slot| slot.next_turn = NEVER);
    }

    pub(super) fn recall(&self, recall: Recall) {
        self.recalls.lock().unwrap_or_else(PoisonError::into_inner).push(Reverse(recall));
    }

    /// Makes due the units that are recalled by `end`, and those whose turn comes before it. Their turns
    /// move on by one. `turn_of` gives the length of a turn that is not fixed, from the unit and its squad.
    pub(super) fn advance(&mut self, end: u64, turn_of: impl Fn(Entity, usize) -> u64) {
        self.due.clear();
        self.take_loose(end, turn_of);
        for ring in &mut self.rings {
            ring.take_due(&mut self.slots, end, &mut self.due);
        }
        // A fold has no early exit, so it runs in vector lanes.
        let pairs = self.due.iter().zip(self.due.iter().skip(1));
        if !pairs.fold(true, |ascends, (left, right)| ascends & (left < right)) {
            self.sort_due();
        }
        self.take_recalls(end);
    }

    fn take_loose(&mut self, end: u64, turn_of: impl Fn(Entity, usize) -> u64) {
        while let Some(&Reverse((time, unit))) = self.loose.peek().filter(|first| first.0.0 < end) {
            self.loose.pop();
            let slot = &mut self.slots[unit.index() as usize];
            if slot.next_turn == time && slot.serial == unit.serial() {
                // Ticks can differ by a nanosecond, and a unit has at most one turn in each.
                slot.next_turn = end.max(time + turn_of(unit, slot.squad as usize));
                self.loose.push(Reverse((slot.next_turn, unit)));
                self.due.push(unit.index());
            }
        }
    }

    fn take_recalls(&mut self, end: u64) {
        self.recalled.clear();
        let recalls = self.recalls.get_mut().unwrap_or_else(PoisonError::into_inner);
        while let Some(&Reverse(recall)) = recalls.peek().filter(|first| first.0.time <= end) {
            recalls.pop();
            // Since it asked, the unit may have fallen, or even risen to a new turn.
            let (index, slot) = (recall.unit.index(), self.slots[recall.unit.index() as usize]);
            let is_fighting = slot.next_turn != NEVER && slot.serial == recall.unit.serial();
            if is_fighting && self.due.binary_search(&index).is_err() {
                self.recalled.push(recall);
            }
        }
        if !self.recalled.is_empty() {
            self.recalled.sort_by_key(|recall| recall.unit.index());
            self.due.extend(self.recalled.iter().map(|recall| recall.unit.index()));
            self.sort_due();
        }
    }

    fn sort_due(&mut self) {
        self.marks.resize(self.slots.len().div_ceil(64), 0);
        self.due.drain(..).for_each(|index| self.marks[index as usize / 64] |= 1 << (index % 64));
        for (first, word) in (0..).step_by(64).zip(&mut self.marks) {
            while *word != 0 {
                self.due.push(first + word.trailing_zeros());
                *word &= *word - 1;
            }
        }
    }

    /// The entity indexes of the units that are due, ascending.
    pub(super) fn due(&self) -> &[u32] {
        &self.due
    }

    /// The unit that last had `index`.
    #[inline]
    pub(super) fn unit(&self, index: u32) -> Option<Entity> {
        Entity::from_parts(index, self.slots[index as usize].serial)
    }

    /// The squad of the unit that last had `index`.
    #[inline]
    pub(super) fn squad(&self, index: u32) -> usize {
        self.slots[index as usize].squad as usize
    }

    /// Whether a unit that is in the fight has `index`.
    #[inline]
    pub(super) fn is_fighting(&self, index: u32) -> bool {
        self.slots.get(index as usize).is_some_and(|slot| slot.next_turn != NEVER)
    }

    /// In nanoseconds from the start.
    pub(super) fn next_turn(&self, index: u32) -> u64 {
        self.slots[index as usize].next_turn
    }

    /// The recall that has made the unit with `index` due, if one has.
    pub(super) fn recall_of(&self, index: u32) -> Option<&Recall> {
        let place = self.recalled.binary_search_by_key(&index, |recall| recall.unit.index());
        place.ok().map(|place| &self.recalled[place])
    }

    /// Whether the unit with `index` has a turn to take in this tick.
    pub(super) fn has_turn(&self, index: u32) -> bool {
        let is_due = || self.due.binary_search(&index).is_ok();
        self.recall_of(index).map_or_else(is_due, |recall| recall.has_turn)
    }
}
