//! Puts due entries in the order in which they commit.

use std::hint::select_unpredictable;

use maniple_archetypes::{Large, lengthen};

use super::timeline::Timed;

/// The entries that are due, and working space to order them in.
pub(crate) struct DueList<T> {
    pub entries: Vec<T>,
    pub sorter: Sorter<T>,
}

impl<T> Default for DueList<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), sorter: Sorter { spare: Vec::new(), bins: Vec::new() } }
    }
}

/// The standard library's stable sort would find sorted runs too, but it allocates.
pub(crate) struct Sorter<T> {
    spare: Vec<T>,
    bins: Vec<u32>,
}

/// Up to this many entries are sorted by insertion.
const FEW: u32 = 24;

impl<T: Timed> Sorter<T> {
    /// Sorts `entries`, of which the first `sorted` are in order.
    #[inline(never)]
    pub fn sort(&mut self, entries: &mut Vec<T>, sorted: usize) {
        let rest = &entries[sorted..];
        let mut breaks = (1..rest.len()).filter(|&at| rest[at - 1].order() > rest[at].order());
        match (breaks.next(), breaks.next()) {
            (None, _) => {}
            (Some(middle), None) => merge(&mut entries[sorted..], middle, &mut self.spare),
            _ => {
                self.distribute(rest);
                if sorted == 0 {
                    return std::mem::swap(entries, &mut self.spare);
                }
                entries[sorted..].copy_from_slice(&self.spare);
            }
        }
        merge(entries, sorted, &mut self.spare);
    }

    /// Makes `spare` a sorted copy of `entries`. They are dealt into more bins than there are entries,
    /// by index, which leaves little to compare.
    #[inline(never)]
    fn distribute(&mut self, entries: &[T]) {
        let Self { spare, bins } = self;
        let used_bits = entries.iter().fold(1, |bits, entry| bits | entry.index());
        let shift = used_bits.ilog2().saturating_sub(entries.len().ilog2() + 1);
        bins.clear();
        lengthen(bins, (used_bits >> shift) as usize + 1, 0);
        let bins = &mut bins[..];
        entries.iter().for_each(|entry| bins[(entry.index() >> shift) as usize] += 1);
        let (mut total, mut fullest) = (0, 0);
        for bin in &mut *bins {
            fullest |= *bin;
            total += std::mem::replace(bin, total);
        }
        spare.truncate(entries.len());
        lengthen(spare, entries.len(), entries[0]);
        let spare = &mut spare[..];
        for entry in entries {
            let bin = &mut bins[(entry.index() >> shift) as usize];
            spare[*bin as usize] = *entry;
            *bin += 1;
        }
        if fullest > FEW {
            let mut start = 0;
            for &end in &*bins {
                if end - start > FEW {
                    spare[start as usize..end as usize].sort_unstable_by_key(T::order);
                }
                start = end;
            }
        }
        sort_by_insertion(spare);
    }
}

fn sort_by_insertion<T: Timed>(entries: &mut [T]) {
    for mut place in 1..entries.len() {
        while place > 0 && entries[place - 1].order() > entries[place].order() {
            entries.swap(place - 1, place);
            place -= 1;
        }
    }
}

/// Past this ratio between two runs, a branch on which comes next is predicted well enough to pay.
const LOPSIDED: usize = 6;

/// Merges the sorted halves of `entries` that meet at `middle`, with the shorter one set aside.
#[inline(never)]
fn merge<T: Timed>(entries: &mut [T], middle: usize, spare: &mut Vec<T>) {
    if middle == 0 || middle == entries.len() {
        return;
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_that_crowd_into_one_bin_are_sorted() {
        let outlier = (u64::from(u32::MAX) << 32, 0);
        let crowd = (0..500_u64).map(|number| ((number * 7 % 5) << 32 | (number * 101 % 500), 0));
        for sorted in [0, 1] {
            let mut due = DueList::default();
            due.entries.extend([outlier].into_iter().chain(crowd.clone()));
            let mut expected = due.entries.clone();
            expected.sort_unstable();
            due.sorter.sort(&mut due.entries, sorted);
            assert_eq!(due.entries, expected);
        }
    }
}
