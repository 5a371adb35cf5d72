//! Puts due entries in the order in which they commit.

use maniple_archetypes::lengthen;
use maniple_core::formula::rare;

use super::timed::Timed;

/// The entries that are due, and working space to order them in.
pub(crate) struct DueList<T> {
    pub entries: Vec<T>,
    spare: Vec<T>,
    bins: Vec<u32>,
}

impl<T> Default for DueList<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), spare: Vec::new(), bins: Vec::new() }
    }
}

impl<T: Timed> DueList<T> {
    #[inline(never)]
    pub fn sort(&mut self) {
        let Self { entries, spare, bins } = self;
        if entries.is_sorted_by_key(T::order) {
            return;
        }
        let used_bits = entries.iter().fold(0, |bits, entry| bits | entry.index());
        let mut bins = Bins::new(bins, (0, used_bits), entries.len());
        entries.iter().for_each(|entry| bins.count(entry.index()));
        bins.close(spare, entries[0]);
        let sorted = &mut spare[..];
        entries.iter().for_each(|entry| sorted[bins.take_place(entry.index())] = *entry);
        sort_within_bins(sorted);
        std::mem::swap(entries, spare);
    }
}

/// If an entry is further than this from its place, the bins are too crowded for insertion.
const FEW: usize = 32;

/// A sort that deals entries into more bins than there are entries, by index, which leaves little to
/// compare. Its methods are called in the order in which they stand.
pub(crate) struct Bins<'a> {
    bins: &'a mut [u32],
    first_index: u32,
    shift: u32,
}

impl<'a> Bins<'a> {
    /// Makes bins for about `count` entries with indexes from `first` to `last`.
    #[inline(always)]
    pub fn new(bins: &'a mut Vec<u32>, (first, last): (u32, u32), count: usize) -> Self {
        let shift = ((last - first) as usize / (count.max(1) * 2)).checked_ilog2();
        let shift = shift.map_or(0, |bits| bits + 1);
        bins.clear();
        lengthen(bins, ((last - first) >> shift) as usize + 1, 0);
        Self { bins, first_index: first, shift }
    }

    #[inline(always)]
    fn bin(&mut self, index: u32) -> &mut u32 {
        &mut self.bins[((index - self.first_index) >> self.shift) as usize]
    }

    #[inline(always)]
    pub fn count(&mut self, index: u32) {
        *self.bin(index) += 1;
    }

    /// Ends the counting, and gives `sorted` a place for each entry.
    #[inline(always)]
    pub fn close<T: Copy>(&mut self, sorted: &mut Vec<T>, filler: T) {
        let mut total = 0;
        for bin in &mut *self.bins {
            total += std::mem::replace(bin, total);
        }
        sorted.truncate(total as usize);
        lengthen(sorted, total as usize, filler);
    }

    #[inline(always)]
    pub fn take_place(&mut self, index: u32) -> usize {
        let bin = self.bin(index);
        std::mem::replace(bin, *bin + 1) as usize
    }
}

/// Orders entries that [`Bins`] has placed.
#[inline(never)]
pub(crate) fn sort_within_bins<T: Timed>(entries: &mut [T]) {
    for sorted in 1..entries.len() {
        let (last, next) = (&entries[sorted - 1], &entries[sorted]);
        if next.order() >= last.order() {
            continue;
        }
        let (entry, mut place) = (rare(*next), sorted);
        loop {
            entries[place] = entries[place - 1];
            place -= 1;
            if place == 0 || entries[place - 1].order() < entry.order() {
                break;
            }
        }
        entries[place] = entry;
        if sorted - place > FEW {
            return entries.sort_unstable_by_key(T::order);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_that_crowd_into_one_bin_are_sorted() {
        let outlier = (u64::from(u32::MAX) << 32, 0);
        let crowd = (0..500_u64).map(|number| ((number * 7 % 5) << 32 | (number * 101 % 500), 0));
        let mut due = DueList::default();
        due.entries.extend([outlier].into_iter().chain(crowd));
        let mut expected = due.entries.clone();
        expected.sort_unstable();
        due.sort();
        assert_eq!(due.entries, expected);
    }
}
