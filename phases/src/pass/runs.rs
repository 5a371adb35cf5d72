//! Finds the entities of a chunk, as runs.
//!
//! A run is a range of slots whose entities lie in consecutive rows of one archetype, so each column
//! of it is one slice. Where the runs break depends on storage order, and shows only in the speed.

use std::ops::Range;

use crate::read::entity_ref::EntityRef;
use crate::read::query::Coverage;
use crate::read::query::Query;
use crate::state::view::View;

pub type Run = Range<u32>;

/// The entities of one chunk, in handle order.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub(super) state: &'a View,
    pub(super) runs: &'a [Run],
    pub(super) count: usize,
}

/// The entity in slot `index` of a run.
#[inline]
pub(super) fn unit_at(state: &View, index: u32) -> EntityRef<'_> {
    let (entity, row) = state.storage.occupant(index).expect("a run's entities live");
    EntityRef { state, entity, row }
}

/// Adds to `runs` the entities in `slots` that match both queries, and gives them if there are any.
pub(super) fn find<'a>(
    state: &'a View,
    slots: Range<u32>,
    queries: [&Query; 2],
    runs: &'a mut Vec<Run>,
) -> Option<Rows<'a>> {
    // The next chunk starts there, and nothing else in a pass need read the slots.
    state.storage.prefetch_slot(slots.end);
    let (earlier, mut index) = (runs.len(), slots.start);
    while index < slots.end {
        let Some((entity, row)) = state.storage.occupant(index) else {
            index += 1;
            continue;
        };
        let run = index..index + state.storage.run_length(index, slots.end - index);
        index = run.end;
        let first = EntityRef { state, entity, row };
        match [queries[0].coverage(first, run.clone()), queries[1].coverage(first, run.clone())] {
            [Coverage::Everybody, Coverage::Everybody] => runs.push(run),
            [Coverage::Nobody, _] | [_, Coverage::Nobody] => {}
            coverages => add_matching(run, runs, |index| {
                let unit = unit_at(state, index);
                (0..2)
                    .all(|one| coverages[one] == Coverage::Everybody || queries[one].matches(unit))
            }),
        }
    }
    let runs = &runs[earlier..];
    (!runs.is_empty()).then(|| Rows { state, runs, count: runs.iter().map(Run::len).sum() })
}

/// Adds the parts of `run` that match.
fn add_matching(run: Run, runs: &mut Vec<Run>, matches: impl Fn(u32) -> bool) {
    let mut start = run.start;
    for index in run.start..=run.end {
        if index == run.end || !matches(index) {
            runs.extend((start < index).then_some(start..index));
            start = index + 1;
        }
    }
}
