//! Timeline entries that differ only in their instance, kept as one.
//!
//! The instances of one effect that begin in one tick pulse together until they end. Their cohort
//! has one deadline and one count of pulses, so it coasts without a write to any member.

use std::cmp::Ordering;
use std::collections::binary_heap::PeekMut;
use std::collections::{BinaryHeap, HashMap};
use std::ops::Range;

use maniple_archetypes::{Aligned, Large, prefetch};

use super::due::{Due, Member, Schedule};
use super::timed::Timed;
use super::timeline::Timeline;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cohort {
    pub schedule: Schedule,
    /// Its members are in the order in which they commit, in a block of `1 << class` places.
    start: usize,
    count: usize,
    class: u32,
}

impl Cohort {
    #[inline(always)]
    pub fn places(&self) -> Range<usize> {
        self.start..self.start + self.count
    }

    #[inline(always)]
    pub fn entry(&self, member: Member) -> Due {
        Due { member, schedule: self.schedule }
    }
}

/// The earliest is the greatest.
impl Ord for Cohort {
    fn cmp(&self, other: &Self) -> Ordering {
        other.schedule.deadline.cmp(&self.schedule.deadline)
    }
}

impl PartialOrd for Cohort {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cohort {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Cohort {}

/// Working space for [`Cohorts::form`].
#[derive(Default)]
pub(crate) struct Grouping {
    numbers: HashMap<(u64, u64), u32, maniple_core::LookupHasher>,
    groups: Vec<Cohort>,
    /// The group of each entry.
    chosen: Vec<u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Cohorts {
    waiting: BinaryHeap<Cohort>,
    pub members: Aligned<Member>,
    /// The start of the first free block of each class, whose first member leads to the next.
    free: [Option<usize>; 32],
}

maniple_archetypes::clone_in_place!(Cohorts { waiting, members, free });

impl Cohorts {
    /// Makes a cohort of every `least` or more entries that are alike. The rest go to `timeline`.
    pub fn form(
        &mut self,
        (entries, least): (&[Due], usize),
        Grouping { numbers, groups, chosen }: &mut Grouping,
        timeline: &mut Timeline<Due>,
    ) {
        debug_assert!(least > 1, "class 0 marks a group that is no cohort");
        if entries.len() < least {
            return entries.iter().for_each(|&entry| timeline.push(entry));
        }
        groups.clear();
        chosen.clear();
        // The last group of each of a few effects spares most look-ups.
        let mut recent = [u32::MAX; 32];
        chosen.extend(entries.iter().map(|&Due { schedule, .. }| {
            let number = &mut recent[usize::from(schedule.effect.number()) % 32];
            if groups
                .get(*number as usize)
                .is_none_or(|group| grouping_key(&group.schedule) != grouping_key(&schedule))
            {
                *number = *numbers.entry(grouping_key(&schedule)).or_insert_with(|| {
                    groups.push(Cohort { schedule, start: 0, count: 0, class: 0 });
                    groups.len() as u32 - 1
                });
            }
            groups[*number as usize].count += 1;
            *number
        }));
        numbers.clear();
        for group in &mut *groups {
            if group.count >= least {
                group.class = group.count.next_power_of_two().ilog2();
                group.start = self.take_block(group.class, entries[0].member);
            }
            group.count = 0;
        }
        for (entry, &number) in entries.iter().zip(&*chosen) {
            match &mut groups[number as usize] {
                Cohort { class: 0, .. } => timeline.push(*entry),
                Cohort { start, count, .. } => {
                    prefetch(&self.members, *start + *count + 16);
                    self.members[*start + *count] = entry.member;
                    *count += 1;
                }
            }
        }
        for group in groups.iter().filter(|group| group.count > 0) {
            self.members[group.places()]
                .sort_unstable_by_key(|&member| group.entry(member).order());
            self.waiting.push(*group);
        }
    }

    /// `class` is above 0.
    fn take_block(&mut self, class: u32, filler: Member) -> usize {
        let Some(start) = self.free[class as usize] else {
            let start = self.members.len();
            self.members.lengthen(start + (1 << class), filler);
            return start;
        };
        let Member { index: high, node: low, .. } = self.members[start];
        let next = (u64::from(high) << 32 | u64::from(low)) as usize;
        self.free[class as usize] = Some(next).filter(|&next| next != start);
        start
    }

    /// Frees the block of a cohort that is not waiting.
    fn disband(&mut self, Cohort { start, class, .. }: Cohort) {
        let next = self.free[class as usize].replace(start).unwrap_or(start) as u64;
        (self.members[start].index, self.members[start].node) = ((next >> 32) as u32, next as u32);
    }

    #[inline]
    pub fn has_due(&self, now: u64) -> bool {
        self.waiting.peek().is_some_and(|first| first.schedule.deadline <= now)
    }

    /// Takes a cohort that is due at `now`. The caller must keep or dissolve it.
    pub fn take_due(&mut self, now: u64) -> Option<Cohort> {
        let cohort = self.waiting.peek_mut().filter(|first| first.schedule.deadline <= now)?;
        (0..12).for_each(|line| prefetch(&self.members, cohort.start + 4 * line));
        Some(PeekMut::pop(cohort))
    }

    pub fn keep(&mut self, cohort: Cohort) {
        self.waiting.push(cohort);
    }

    /// Moves the members that `leaves` picks to `entries`, and the others too if they are under a
    /// quarter of their block. Returns the cohort, unless that was the end of it.
    #[inline]
    pub fn thin(
        &mut self,
        mut cohort: Cohort,
        entries: &mut Vec<Due>,
        leaves: impl Fn(u32) -> bool,
    ) -> Option<Cohort> {
        let members = &mut self.members[cohort.places()];
        let first = members.iter().position(|member| leaves(member.node));
        cohort.count = first.unwrap_or(members.len());
        for place in cohort.count..members.len() {
            if leaves(members[place].node) {
                entries.add(cohort.entry(members[place]));
            } else {
                members[cohort.count] = members[place];
                cohort.count += 1;
            }
        }
        if cohort.count * 4 >= 1 << cohort.class {
            return Some(cohort);
        }
        self.dissolve(cohort, entries);
        None
    }

    /// Ends a cohort that is not waiting, and adds its members to `entries`.
    pub fn dissolve(&mut self, cohort: Cohort, entries: &mut Vec<Due>) {
        entries.make_room(cohort.count);
        let members = &self.members[cohort.places()];
        entries.extend(members.iter().enumerate().map(|(place, &member)| {
            prefetch(members, place + 64);
            cohort.entry(member)
        }));
        self.disband(cohort);
    }

    /// [Thins](Self::thin) every cohort.
    pub fn thin_all(&mut self, entries: &mut Vec<Due>, leaves: impl Fn(u32) -> bool) {
        let mut waiting = std::mem::take(&mut self.waiting).into_vec();
        waiting.retain_mut(|cohort| {
            self.thin(*cohort, entries, &leaves).map(|thinned| *cohort = thinned).is_some()
        });
        self.waiting = waiting.into();
    }

    /// Closes the gaps that free blocks leave.
    pub fn shrink(&mut self) {
        let Self { waiting, members, .. } = std::mem::take(self);
        for cohort in waiting {
            let start = self.take_block(cohort.class, members[cohort.start]);
            self.members[start..][..cohort.count].copy_from_slice(&members[cohort.places()]);
            self.waiting.push(Cohort { start, ..cohort });
        }
        self.members.shrink_to_fit();
        self.waiting.shrink_to_fit();
    }
}

#[inline]
fn grouping_key(schedule: &Schedule) -> (u64, u64) {
    let Schedule { deadline, pulses, effect, pulse, coast } = *schedule;
    let narrow = u64::from(effect.number()) | (pulse as u64) << 16 | u64::from(coast) << 24;
    (deadline, u64::from(pulses) | narrow << 32)
}
