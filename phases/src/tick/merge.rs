//! Merges the due cohorts and single entries into the order in which they commit.
//!
//! It goes through the entities in stretches whose entries stay in the cache until they have pulsed.

use std::ops::Range;

use maniple_archetypes::prefetch;

use crate::state::cohorts::Cohort;
use crate::state::due::{Due, Member, Pulse, Schedule};
use crate::state::due_list::{Bins, sort_within_bins};
use crate::state::timed::Timed;
use crate::state::view::View;

/// About how many entries a stretch holds.
pub(super) const STRETCH: usize = 768;
/// A visit to a cohort should find about this many members.
const VISIT: usize = 32;

#[derive(Default)]
pub(super) struct Merge {
    /// For each cohort, the places of its members in the last stretch.
    taken: Vec<Range<usize>>,
    /// The indexes that are still to come.
    indexes: Range<u64>,
    width: u64,
    expected: usize,
    bins: Vec<u32>,
    stretch: Vec<Due>,
}

impl Merge {
    /// Starts on `singles`, which are in order, and `cohorts`, with `count` entries in all.
    pub fn begin(
        &mut self,
        state: &View,
        (singles, cohorts): (&[Due], &[Cohort]),
        (count, stretch): (usize, usize),
    ) {
        let members = |cohort: &Cohort| &state.effects.cohorts.members[cohort.places()];
        let ends = (cohorts.iter().map(members))
            .flat_map(|members| [members[0].index, members[members.len() - 1].index])
            .chain(singles.first().into_iter().chain(singles.last()).map(Due::index));
        let (first, last) =
            ends.fold((u32::MAX, 0), |(first, last), index| (index.min(first), index.max(last)));
        let stretches =
            (count / stretch.max(cohorts.len().saturating_mul(VISIT * stretch) / STRETCH)).max(1);
        self.indexes = first.into()..u64::from(last) + 1;
        self.width = u64::from(last.saturating_sub(first)) / stretches as u64 + 1;
        self.expected = count / stretches;
        self.taken.clear();
        self.taken.extend(cohorts.iter().map(|cohort| cohort.places().start).map(|at| at..at));
    }

    /// The next stretch, which may be empty. It starts to load what each pulse needs first.
    #[inline(always)]
    pub fn next<'a, 'b: 'a>(
        &'a mut self,
        state: &View,
        singles: &mut &'b [Due],
        cohorts: &[Cohort],
    ) -> Option<&'a [Due]> {
        if self.indexes.is_empty() {
            return None;
        }
        let end = self.indexes.end.min(self.indexes.start + self.width);
        let (first, last) =
            (std::mem::replace(&mut self.indexes.start, end) as u32, (end - 1) as u32);
        // A binary search would wait for memory at each step, and these entries are read next anyway.
        let count = singles.iter().take_while(|entry| entry.index() <= last).count();
        let own = singles.split_off(..count).expect("they were counted");
        for entry in own.iter().filter(|entry| entry.schedule.pulse != Pulse::None) {
            state.storage.prefetch_slot(entry.member.index);
            if entry.schedule.pulse == Pulse::Varied {
                state.effects.instances.prefetch_node(entry.member.node);
            }
        }
        let Some(cohort) = cohorts.first() else { return Some(own) };

        let members = &state.effects.cohorts.members[..];
        let mut bins = Bins::new(&mut self.bins, (first, last), self.expected);
        own.iter().for_each(|entry| bins.count(entry.index()));
        for (cohort, taken) in cohorts.iter().zip(&mut self.taken) {
            let count = count_up_to(&mut bins, &members[taken.end..cohort.places().end], last);
            *taken = taken.end..taken.end + count;
        }
        bins.close(&mut self.stretch, cohort.entry(members[0]));
        let stretch = &mut self.stretch[..];
        own.iter().for_each(|entry| stretch[bins.take_place(entry.index())] = *entry);
        for (cohort, taken) in cohorts.iter().zip(&self.taken) {
            deal(state, &mut bins, (&members[taken.clone()], &cohort.schedule), stretch);
        }
        sort_within_bins(stretch);
        Some(stretch)
    }
}

/// Counts the members up to index `last` in their bins, and returns how many there are.
#[inline(never)]
fn count_up_to(bins: &mut Bins, members: &[Member], last: u32) -> usize {
    for (place, member) in members.iter().enumerate() {
        if member.index > last {
            return place;
        }
        prefetch(members, place + 2 * VISIT);
        bins.count(member.index);
    }
    members.len()
}

#[inline(never)]
fn deal(
    state: &View,
    bins: &mut Bins,
    (members, schedule): (&[Member], &Schedule),
    stretch: &mut [Due],
) {
    if schedule.pulse == Pulse::Varied {
        members.iter().for_each(|member| state.effects.instances.prefetch_node(member.node));
    }
    for member in members {
        let entry = &mut stretch[bins.take_place(member.index)];
        state.storage.prefetch_slot(member.index);
        entry.member = *member;
        entry.schedule = *schedule;
    }
}
