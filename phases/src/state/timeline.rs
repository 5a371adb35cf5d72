//! Finds what is due, at a cost that follows the work. It is derived state: no rule can tell in
//! which order or how early entries were pushed.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use maniple_archetypes::{Large, lengthen, prefetch};

/// A bucket spans about a millisecond.
const BUCKET_BITS: u32 = 20;
const PAGE: u32 = 64;
const NO_PAGE: u32 = u32::MAX;

/// Something with a deadline.
pub(crate) trait Timed: Copy {
    fn deadline(&self) -> u64;
    /// The entity index and id by which due entries commit.
    fn order(&self) -> u128;
}

#[derive(Clone, Copy, Debug)]
struct Bucket {
    first_page: u32,
    /// One past the last entry.
    end: u32,
    earliest: u64,
    latest: u64,
}

/// Entries in buckets by deadline. A bucket keeps the order of its pushes, and most come from a
/// commit that ran in order, so what is due is a few sorted runs.
#[derive(Debug)]
pub(crate) struct Timeline<T> {
    entries: Vec<T>,
    /// For each page, the next one in its bucket or in the free list.
    next_page: Vec<u32>,
    free_page: u32,
    buckets: Vec<Bucket>,
    free_buckets: Vec<u32>,
    by_key: HashMap<u64, u32, ahash::RandomState>,
    keys: BinaryHeap<Reverse<(u64, u32)>>,
    /// The last key and bucket for each of a few hashes, which spares most look-ups in `by_key`.
    recent: [(u64, u32); 16],
    count: usize,
}

maniple_archetypes::clone_in_place!(Timeline<T> {
    entries, next_page, free_page, buckets, free_buckets, by_key, keys, recent, count,
});

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            next_page: Vec::new(),
            free_page: NO_PAGE,
            buckets: Vec::new(),
            free_buckets: Vec::new(),
            by_key: HashMap::default(),
            keys: BinaryHeap::new(),
            recent: [(u64::MAX, 0); 16],
            count: 0,
        }
    }
}

fn recent_place(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 60) as usize
}

impl<T: Timed> Timeline<T> {
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn push(&mut self, entry: T) {
        let deadline = entry.deadline();
        let key = deadline >> BUCKET_BITS;
        let number = match self.recent[recent_place(key)] {
            (recent, number) if recent == key => number,
            _ => self.find_bucket(key),
        } as usize;
        if self.buckets[number].end.is_multiple_of(PAGE) {
            self.add_page(number, entry);
        }
        let bucket = &mut self.buckets[number];
        self.entries[bucket.end as usize] = entry;
        bucket.end += 1;
        bucket.earliest = bucket.earliest.min(deadline);
        bucket.latest = bucket.latest.max(deadline);
        self.count += 1;
    }

    #[inline(never)]
    fn find_bucket(&mut self, key: u64) -> u32 {
        let number = *self.by_key.entry(key).or_insert_with(|| {
            let empty = Bucket { first_page: NO_PAGE, end: 0, earliest: u64::MAX, latest: 0 };
            let number = self.free_buckets.pop().unwrap_or_else(|| {
                self.buckets.push(empty);
                self.buckets.len() as u32 - 1
            });
            self.buckets[number as usize] = empty;
            self.keys.push(Reverse((key, number)));
            number
        });
        self.recent[recent_place(key)] = (key, number);
        number
    }

    #[inline(never)]
    fn add_page(&mut self, bucket: usize, filler: T) {
        let page = match self.next_page.get(self.free_page as usize) {
            Some(&next) => std::mem::replace(&mut self.free_page, next),
            None => {
                lengthen(&mut self.entries, (self.next_page.len() + 1) * PAGE as usize, filler);
                self.next_page.push(NO_PAGE);
                self.next_page.len() as u32 - 1
            }
        };
        self.next_page[page as usize] = NO_PAGE;
        let bucket = &mut self.buckets[bucket];
        match bucket.first_page {
            NO_PAGE => bucket.first_page = page,
            _ => self.next_page[(bucket.end / PAGE - 1) as usize] = page,
        }
        bucket.end = page * PAGE;
    }

    #[inline]
    pub fn has_due(&self, now: u64) -> bool {
        self.keys
            .peek()
            .is_some_and(|Reverse((_, bucket))| self.buckets[*bucket as usize].earliest <= now)
    }

    /// Moves every entry that is due at `now` to `due`, in the order in which they commit.
    pub fn take_due(&mut self, now: u64, due: &mut DueList<T>) {
        due.entries.clear();
        while self.has_due(now) {
            let start = due.entries.len();
            if self.take_first_bucket(&mut due.entries) > now {
                due.entries
                    .extract_if(start.., |entry| entry.deadline() > now)
                    .for_each(|entry| self.push(entry));
            }
        }
        due.sort();
    }

    /// Returns the latest deadline in the bucket.
    fn take_first_bucket(&mut self, taken: &mut Vec<T>) -> u64 {
        let Some(Reverse((key, number))) = self.keys.pop() else { return 0 };
        let bucket = self.buckets[number as usize];
        self.by_key.remove(&key);
        self.free_buckets.push(number);
        self.recent[recent_place(key)].0 = u64::MAX;
        let mut page = bucket.first_page;
        while page != NO_PAGE {
            let next = std::mem::replace(&mut self.next_page[page as usize], self.free_page);
            let end = if next == NO_PAGE { bucket.end } else { (page + 1) * PAGE };
            taken.make_room(PAGE as usize);
            // Pages are too short for the CPU's own prefetcher.
            let lines = self.entries[(page * PAGE) as usize..end as usize].chunks(8);
            for (later, entries) in (next.min(self.next_page.len() as u32) as usize
                * PAGE as usize..)
                .step_by(8)
                .zip(lines)
            {
                (0..4).for_each(|line| prefetch(&self.entries, later + line * 2));
                taken.extend_from_slice(entries);
            }
            self.count -= (end - page * PAGE) as usize;
            self.free_page = std::mem::replace(&mut page, next);
        }
        bucket.latest
    }

    /// Drops the entries that `keep` refuses. `spare` is working space.
    pub fn retain(&mut self, spare: &mut DueList<T>, keep: impl FnMut(&T) -> bool) {
        spare.entries.clear();
        while !self.keys.is_empty() {
            self.take_first_bucket(&mut spare.entries);
        }
        spare.entries.drain(..).filter(keep).for_each(|entry| self.push(entry));
    }

    pub fn shrink(&mut self) {
        self.entries.shrink_to_fit();
        self.next_page.shrink_to_fit();
    }
}

/// The entries that are due, and working space to order them in.
pub(crate) struct DueList<T> {
    pub entries: Vec<T>,
    spare: Vec<T>,
    /// Where each sorted run ends.
    runs: Vec<usize>,
}

impl<T> Default for DueList<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), spare: Vec::new(), runs: Vec::new() }
    }
}

impl<T: Timed> DueList<T> {
    const MOST_RUNS: usize = 64;

    /// Merges the sorted runs, shortest neighbours first. The standard library's stable sort would
    /// find them too, but it allocates.
    fn sort(&mut self) {
        let Self { entries, spare, runs } = self;
        runs.clear();
        runs.push(0);
        let breaks =
            (1..entries.len()).filter(|&place| entries[place - 1].order() > entries[place].order());
        runs.extend(breaks.take(Self::MOST_RUNS));
        if runs.len() > Self::MOST_RUNS {
            return entries.sort_unstable_by_key(T::order);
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

/// Merges the sorted halves of `entries` that meet at `middle`, with the shorter one set aside.
fn merge<T: Timed>(entries: &mut [T], middle: usize, spare: &mut Vec<T>) {
    use std::hint::select_unpredictable;
    spare.clear();
    spare.make_room(entries.len() / 2);
    if middle * 2 <= entries.len() {
        spare.extend_from_slice(&entries[..middle]);
        let (mut left, mut right) = (0, middle);
        while left < spare.len() && right < entries.len() {
            let from_left = spare[left].order() <= entries[right].order();
            entries[left + right - middle] =
                *select_unpredictable(from_left, &spare[left], &entries[right]);
            (left, right) = (left + usize::from(from_left), right + usize::from(!from_left));
        }
        entries[left + right - middle..right].copy_from_slice(&spare[left..]);
    } else {
        spare.extend_from_slice(&entries[middle..]);
        let (mut left, mut right) = (middle, spare.len());
        while left > 0 && right > 0 {
            let from_left = entries[left - 1].order() > spare[right - 1].order();
            entries[left + right - 1] =
                *select_unpredictable(from_left, &entries[left - 1], &spare[right - 1]);
            (left, right) = (left - usize::from(from_left), right - usize::from(!from_left));
        }
        entries[left..left + right].copy_from_slice(&spare[..right]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Timed for (u64, u64) {
        fn deadline(&self) -> u64 {
            self.1
        }

        fn order(&self) -> u128 {
            self.0.into()
        }
    }

    #[test]
    fn exactly_the_due_entries_come_out_in_order() {
        let mut seed = 1_u64;
        let mut below = |bound: u64| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) % bound
        };
        let (mut timeline, mut due, mut waiting) =
            (Timeline::default(), DueList::default(), Vec::new());
        let (mut now, mut pushed) = (0, 0);
        for _ in 0..300 {
            for _ in 0..below(8) {
                let (deadline, mut key) = (now + below(5_000_000), 0);
                for _ in 0..below(200) {
                    key += below(50);
                    pushed += 1;
                    waiting.push((key << 32 | pushed, deadline + below(3)));
                    timeline.push(waiting[waiting.len() - 1]);
                }
            }
            now += below(2_000_000);
            let mut expected: Vec<_> = waiting.extract_if(.., |entry| entry.1 <= now).collect();
            expected.sort_unstable();
            timeline.take_due(now, &mut due);
            assert_eq!(due.entries, expected);
            assert_eq!(timeline.count(), waiting.len());
        }
    }
}
