//! Who sees which entity, for a group of 64 clients. A set of them is one word, with a bit for each *seat*.

use maniple_core::Entity;
use maniple_phases::{Query, View};

use super::bits::{SlotSet, ones};
use super::spheres::Spheres;
use crate::interest::{Interest, Sphere};

pub(super) const SEATS: usize = 64;

/// A client that is playing, as it stands at an update.
#[derive(Clone, Copy)]
pub(super) struct Viewer<'a> {
    pub interest: &'a Interest,
    /// In order.
    pub owned: &'a [Entity],
    /// Whether it has been sent nothing yet.
    pub is_new: bool,
}

impl Viewer<'_> {
    #[inline]
    pub fn owns(&self, entity: Entity) -> bool {
        self.owned.binary_search(&entity).is_ok()
    }

    /// Whether it owns the living entity in `slot`.
    #[inline]
    pub fn owns_slot(&self, world: &View, slot: u32) -> bool {
        let from = self.owned.partition_point(|entity| entity.index() < slot);
        let mut in_slot = self.owned[from..].iter().take_while(|entity| entity.index() == slot);
        in_slot.any(|&entity| world.contains(entity))
    }

    /// Whether it may know a point of `entity`'s: one in its `sphere`, or any if it would see the
    /// entity there.
    #[inline]
    pub fn sees_point(
        &self,
        sphere: Option<Sphere>,
        entity: Option<Entity>,
        point: [f32; 3],
    ) -> bool {
        let is_named =
            |entity| self.owns(entity) || self.interest.entities().binary_search(&entity).is_ok();
        sphere.is_some_and(|sphere| sphere.holds(point))
            || self.interest.is_everything()
            || entity.is_some_and(is_named)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Seen {
    pub by: u64,
    /// That of the slot's entity, or 0. It is out of date while no one sees the slot.
    serial: u32,
}

/// A slot whose entity or viewers the last update changed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shift {
    pub slot: u32,
    before: Seen,
    after: Seen,
}

impl Shift {
    /// The seats to which the slot now looks different.
    pub fn seats(self) -> u64 {
        let (before, after) = (self.before, self.after);
        if before.serial == after.serial { before.by ^ after.by } else { before.by | after.by }
    }
}

/// The vectors with no comment are by slot.
#[derive(Debug, Default)]
pub(super) struct Sight {
    spheres: Spheres,
    /// As [`View::position_words`] had them at the last update.
    positions: Vec<[u32; 4]>,
    in_sphere: Vec<u64>,
    in_list: Vec<u64>,
    /// By seat, the living entities that it sees wherever they are.
    lists: Vec<Vec<Entity>>,
    seen: Vec<Seen>,
    /// The slots for which `seen` must be worked out again.
    unsure: SlotSet,
    /// The slots that someone sees.
    pub watched: SlotSet,
    /// In order of slot.
    pub shifts: Vec<Shift>,
    /// The slots of those.
    pub shifted: SlotSet,
    /// The seats whose interest has a set, and those whose interest is everything.
    with_sets: u64,
    with_everything: u64,
    spare_list: Vec<Entity>,
}

impl Sight {
    pub fn update(&mut self, world: &View, viewers: &[Option<Viewer>; SEATS]) {
        let seats_where = |test: fn(&Viewer) -> bool| {
            let passes = |seat: usize| u64::from(viewers[seat].as_ref().is_some_and(test)) << seat;
            (0..SEATS).map(passes).sum()
        };
        self.with_sets = seats_where(|viewer| !viewer.interest.entities().is_empty());
        self.with_everything = seats_where(|viewer| viewer.interest.is_everything());
        self.cover(world.slot_count() as usize);
        self.forget(seats_where(|viewer| viewer.is_new));
        self.update_spheres(world, viewers.map(|viewer| viewer?.interest.sphere_in(world)));
        for (seat, &viewer) in viewers.iter().enumerate() {
            self.update_list(world, seat, viewer);
        }
        self.settle(world);
    }

    fn cover(&mut self, slots: usize) {
        // A restore can leave the world with fewer.
        let slots = slots.max(self.seen.len());
        self.positions.resize(slots, [0; 4]);
        self.in_sphere.resize(slots, 0);
        self.in_list.resize(slots, 0);
        self.seen.resize(slots, Seen::default());
        self.lists.resize(SEATS, Vec::new());
        for set in [&mut self.unsure, &mut self.watched, &mut self.shifted] {
            set.cover(slots);
        }
    }

    /// Has all that `seats` see come into view again.
    fn forget(&mut self, seats: u64) {
        if seats == 0 {
            return;
        }
        for (slot, seen) in (0..).zip(&mut self.seen).filter(|(_, seen)| seen.by & seats != 0) {
            seen.by &= !seats;
            self.unsure.set(slot, true);
        }
    }

    fn update_spheres(&mut self, world: &View, spheres: [Option<Sphere>; SEATS]) {
        let (moved, current) = (self.spheres.replace(spheres), world.position_words());
        for (slot, known) in self.positions.iter_mut().enumerate() {
            let words @ [x, y, z, serial] = current.get(slot).copied().unwrap_or_default();
            let is_still = *known == words;
            if is_still && moved == 0 {
                continue;
            }
            let (retested, before) =
                (if is_still { moved } else { u64::MAX }, self.in_sphere[slot]);
            let candidates = if serial == 0 { 0 } else { retested };
            let holding = self.spheres.holding([x, y, z].map(f32::from_bits), candidates);
            if before & retested != holding || known[3] != serial {
                self.in_sphere[slot] = before & !retested | holding;
                self.unsure.set(slot as u32, true);
            }
            *known = words;
        }
    }

    fn update_list(&mut self, world: &View, seat: usize, viewer: Option<Viewer>) {
        let list = &mut self.spare_list;
        list.clear();
        match viewer {
            None => {}
            Some(viewer) if viewer.interest.is_everything() => {
                list.extend(world.entities(&Query::new()).map(|unit| unit.entity()))
            }
            Some(Viewer { interest, owned, .. }) => {
                let named = interest.entities().iter().chain(owned).copied();
                list.extend(named.filter(|&entity| world.contains(entity)))
            }
        }
        if *list == self.lists[seat] {
            return;
        }
        for (entities, bit) in [(&self.lists[seat], 0), (&*list, 1 << seat)] {
            for slot in entities.iter().map(|entity| entity.index()) {
                let seats = &mut self.in_list[slot as usize];
                *seats = *seats & !(1 << seat) | bit;
                self.unsure.set(slot, true);
            }
        }
        std::mem::swap(list, &mut self.lists[seat]);
    }

    fn settle(&mut self, world: &View) {
        self.shifts.drain(..).for_each(|shift| self.shifted.set(shift.slot, false));
        for (place, word) in self.unsure.0.iter_mut().enumerate() {
            for index in ones(std::mem::take(word)).map(|bit| place * 64 + bit) {
                let (slot, by) = (index as u32, self.in_sphere[index] | self.in_list[index]);
                let serial = world.occupant(slot).map_or(0, |unit| unit.entity().serial());
                let after = Seen { by, serial };
                let shift =
                    Shift { slot, before: std::mem::replace(&mut self.seen[index], after), after };
                self.watched.set(slot, by != 0);
                if shift.seats() != 0 {
                    self.shifts.push(shift);
                    self.shifted.set(slot, true);
                }
            }
        }
    }

    pub fn sphere(&self, seat: usize) -> Option<Sphere> {
        self.spheres.get(seat)
    }

    /// Where the entity in `slot` was at the last update.
    pub fn position(&self, slot: u32) -> Option<[f32; 3]> {
        let &[x, y, z, serial] = self.positions.get(slot as usize)?;
        (serial != 0).then_some([x, y, z].map(f32::from_bits))
    }

    /// The seats that see whatever is in `slot`.
    #[inline]
    pub fn viewers_of_slot(&self, slot: u32) -> u64 {
        self.seen.get(slot as usize).map_or(0, |seen| seen.by)
    }

    #[inline]
    pub fn prefetch(&self, slot: u32) {
        maniple_archetypes::prefetch(&self.seen, slot as usize);
    }

    /// The seats that see `entity`.
    #[inline]
    pub fn viewers(&self, entity: Entity) -> u64 {
        let seen = self.seen.get(entity.index() as usize).copied().unwrap_or_default();
        if seen.serial == entity.serial() { seen.by } else { 0 }
    }

    #[inline]
    pub fn sees(&self, seat: usize, entity: Entity) -> bool {
        self.viewers(entity) >> seat & 1 != 0
    }

    #[inline]
    pub fn shift(&self, slot: u32) -> Option<Shift> {
        if !self.shifted.contains(slot) {
            return None;
        }
        Some(self.shifts[self.shifts.binary_search_by_key(&slot, |shift| shift.slot).ok()?])
    }

    /// The seats that saw `entity` at the update before, and until now or until it was destroyed.
    #[inline]
    pub fn witnesses(&self, entity: Entity) -> u64 {
        match self.shift(entity.index()) {
            None => self.viewers(entity),
            Some(Shift { before, .. }) if before.serial != entity.serial() => 0,
            Some(Shift { before, after, .. }) if after.serial != entity.serial() => before.by,
            Some(Shift { before, after, .. }) => before.by & after.by,
        }
    }

    /// The seats that see a piece of scenery: those whose sphere holds it, and those with a set that
    /// see all of its living parties. Its path would give away one that they did not see.
    #[inline(always)]
    pub fn viewers_of_prop(&self, world: &View, at: [f32; 3], parties: [Option<Entity>; 2]) -> u64 {
        let near = self.spheres.holding(at, u64::MAX) | self.with_everything;
        if self.with_sets & !near == 0 {
            return near;
        }
        let living = parties.into_iter().flatten().filter(|&party| world.contains(party));
        let seeing_all = living.map(|party| self.viewers(party)).reduce(|all, next| all & next);
        near | self.with_sets & seeing_all.unwrap_or(0)
    }
}
