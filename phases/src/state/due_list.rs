//! Puts due entries in the order in which they commit.

use std::hint::select_unpredictable;

use maniple_archetypes::Large;

use super::timeline::Timed;

/// The entries that are due, and working space to order them in.
pub(crate) struct DueList<T> {
    pub entries: Vec<T>,
    pub sorter: Sorter<T>,
}

impl<T> Default for DueList<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), sorter: Sorter { spare: Vec::new(), runs: Vec::new() } }
    }
}

/// Merges sorted runs. The standard library's stable sort would find them too, but it allocates.
pub(crate) struct Sorter<T> {
    spare: Vec<T>,
    /// Where each sorted run ends.
    runs: Vec<usize>,
}

impl<T: Timed> Sorter<T> {
    const MOST_RUNS: usize = 64;

    /// Sorts `entries`, of which the first `sorted` are in order. Short neighbours merge first.
    #[inline(never)]
    pub fn sort(&mut self, entries: &mut [T], sorted: usize) {
        let Self { spare, runs } = self;
        runs.clear();
        runs.push(0);
        let breaks = (sorted.max(1)..entries.len())
            .filter(|&place| entries[place - 1].order() > entries[place].order());
        runs.extend(breaks.take(Self::MOST_RUNS));
        if runs.len() > Self::MOST_RUNS {
            entries[sorted..].sort_unstable_by_key(T::order);
            return merge(entries, sorted, spare);
        }
        runs.push(entries.len());
        while let Some(middle) =
            (1..runs.len() - 1).min_by_key(|&middle| runs[middle + 1] - runs[middle - 1])
        {
            let (start, end) = (runs[middle - 1], runs[middle + 1]);
            merge(&mut entries[start..end], runs.remove(middle) - start, spare);
        }
    }
}

/// Past this ratio between two runs, a branch on which comes next is predicted well enough to pay.
const LOPSIDED: usize = 6;

/// Merges the sorted halves of `entries` that meet at `middle`, with the shorter one set aside.
#[inline(never)]
fn merge<T: Timed>(entries: &mut [T], middle: usize, spare: &mut Vec<T>) {
    spare.clear();
    spare.make_room(entries.len() / 2);
    if middle * 2 <= entries.len() {
        spare.extend_from_slice(&entries[..middle]);
        merge_forward(entries, spare);
    } else {
        spare.extend_from_slice(&entries[middle..]);
        merge_backward(entries, spare);
    }
}

/// `entries` begins with room for `first`.
fn merge_forward<T: Timed>(entries: &mut [T], first: &[T]) {
    let (middle, mut left, mut right) = (first.len(), 0, first.len());
    if entries.len() > middle * LOPSIDED {
        for (left, entry) in first.iter().enumerate() {
            while right < entries.len() && entries[right].order() < entry.order() {
                entries[left + right - middle] = entries[right];
                right += 1;
            }
            entries[left + right - middle] = *entry;
        }
        return;
    }
    while left < middle && right < entries.len() {
        let from_left = first[left].order() <= entries[right].order();
        entries[left + right - middle] =
            *select_unpredictable(from_left, &first[left], &entries[right]);
        (left, right) = (left + usize::from(from_left), right + usize::from(!from_left));
    }
    entries[left + right - middle..right].copy_from_slice(&first[left..]);
}

/// `entries` ends with room for `last`.
fn merge_backward<T: Timed>(entries: &mut [T], last: &[T]) {
    let (mut left, mut right) = (entries.len() - last.len(), last.len());
    if entries.len() > last.len() * LOPSIDED {
        for (right, entry) in last.iter().enumerate().rev() {
            while left > 0 && entries[left - 1].order() > entry.order() {
                entries[left + right] = entries[left - 1];
                left -= 1;
            }
            entries[left + right] = *entry;
        }
        return;
    }
    while left > 0 && right > 0 {
        let from_left = entries[left - 1].order() > last[right - 1].order();
        entries[left + right - 1] =
            *select_unpredictable(from_left, &entries[left - 1], &last[right - 1]);
        (left, right) = (left - usize::from(from_left), right - usize::from(!from_left));
    }
    entries[left..left + right].copy_from_slice(&last[..right]);
}
