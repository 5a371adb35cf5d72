//! Finds what is due, at a cost that follows the work. It is derived state: no rule can tell in
//! which order or how early entries were pushed.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use maniple_archetypes::{Growth, Large, lengthen, prefetch};

use super::timed::Timed;

/// A bucket spans about a millisecond.
const BUCKET_BITS: u32 = 20;
const PAGE: u32 = 64;
const RECENT: usize = 32;
const NO_PAGE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Bucket {
    first_page: u32,
    /// One past the last entry.
    end: u32,
    earliest: u64,
    latest: u64,
}

/// Entries in buckets by deadline.
#[derive(Debug)]
pub(crate) struct Timeline<T> {
    entries: Vec<T>,
    /// For each page, the next one in its bucket or in the free list.
    next_page: Vec<u32>,
    free_page: u32,
    buckets: Vec<Bucket>,
    free_buckets: Vec<u32>,
    by_key: HashMap<u64, u32, maniple_core::LookupHasher>,
    keys: BinaryHeap<Reverse<(u64, u32)>>,
    /// The last key and bucket for each of a few hashes, which spares most look-ups in `by_key`.
    recent: [(u64, u32); RECENT],
    count: usize,
}

maniple_archetypes::clone_in_place!(Timeline<T: Copy> {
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
            recent: [(u64::MAX, 0); RECENT],
            count: 0,
        }
    }
}

fn recent_place(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT.ilog2())) as usize
}

impl<T: Timed> Timeline<T> {
    pub fn count(&self) -> usize {
        self.count
    }

    /// Makes room for more of the like.
    pub fn expect(&mut self, growth: &mut Growth) {
        growth.of_vec(&mut self.entries, self.count);
    }

    #[inline(always)]
    pub fn push(&mut self, entry: T) {
        self.push_with(entry.deadline(), || entry);
    }

    /// Adds the entry that `build` returns, which has `deadline`. It is written straight into place.
    #[inline(always)]
    pub fn push_with(&mut self, deadline: u64, build: impl Fn() -> T) {
        let key = deadline >> BUCKET_BITS;
        let number = match self.recent[recent_place(key)] {
            (recent, number) if recent == key => number,
            _ => self.find_bucket(key),
        } as usize;
        let bucket = &mut self.buckets[number];
        bucket.earliest = bucket.earliest.min(deadline);
        bucket.latest = bucket.latest.max(deadline);
        self.count += 1;
        if bucket.end.is_multiple_of(PAGE) {
            return self.add_page(number, build());
        }
        let place = bucket.end as usize;
        bucket.end += 1;
        prefetch(&self.entries, place + 8);
        self.entries[place] = build();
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
        // A map that is over half full grows some day, when the marks of removed keys have filled it.
        if self.by_key.len() == self.buckets.len() {
            self.by_key.reserve(self.buckets.len() + 2);
        }
        self.recent[recent_place(key)] = (key, number);
        number
    }

    #[cold]
    #[inline(never)]
    fn add_page(&mut self, bucket: usize, first: T) {
        let page = match self.next_page.get(self.free_page as usize) {
            Some(&next) => std::mem::replace(&mut self.free_page, next),
            None => {
                lengthen(&mut self.entries, (self.next_page.len() + 1) * PAGE as usize, first);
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
        bucket.end = page * PAGE + 1;
        self.entries[(page * PAGE) as usize] = first;
    }

    #[inline]
    pub fn has_due(&self, now: u64) -> bool {
        self.keys
            .peek()
            .is_some_and(|Reverse((_, bucket))| self.buckets[*bucket as usize].earliest <= now)
    }

    /// Adds every entry that is due at `now` to `due`, in no stated order.
    pub fn take_due(&mut self, now: u64, due: &mut Vec<T>) {
        while self.has_due(now) {
            let start = due.len();
            if self.take_first_bucket(due) > now {
                let early = due.extract_if(start.., |entry| entry.deadline() > now);
                early.for_each(|entry| self.push(entry));
            }
        }
    }

    /// Returns its latest deadline.
    #[inline(never)]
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
            let entries = &self.entries[(page * PAGE) as usize..end as usize];
            taken.extend(entries.iter().enumerate().map(|(place, entry)| {
                prefetch(&self.entries, (next.wrapping_mul(PAGE) as usize).wrapping_add(place));
                *entry
            }));
            self.count -= (end - page * PAGE) as usize;
            self.free_page = std::mem::replace(&mut page, next);
        }
        bucket.latest
    }

    /// Moves every entry to `entries`, and puts back those of `entries` that `keep` accepts.
    pub fn retain(&mut self, entries: &mut Vec<T>, keep: impl FnMut(&T) -> bool) {
        while !self.keys.is_empty() {
            self.take_first_bucket(entries);
        }
        entries.drain(..).filter(keep).for_each(|entry| self.push(entry));
    }

    pub fn shrink(&mut self) {
        self.entries.shrink_to_fit();
        self.next_page.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::due_list::DueList;

    impl Timed for (u64, u64) {
        fn deadline(&self) -> u64 {
            self.1
        }

        fn index(&self) -> u32 {
            (self.0 >> 32) as u32
        }

        fn id(&self) -> u64 {
            self.0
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
            assert_eq!(timeline.has_due(now), !expected.is_empty());
            timeline.take_due(now, &mut due.entries);
            due.sort();
            assert_eq!(std::mem::take(&mut due.entries), expected);
            assert_eq!(timeline.count(), waiting.len());
        }
    }
}
