//! Finds what is due, at a cost that follows the work. It is derived state: no rule can tell in
//! which order or how early entries were pushed.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use maniple_archetypes::{Large, add_with, lengthen, prefetch};

use super::due_list::{DueList, Sorter};

/// A bucket spans about a millisecond.
const BUCKET_BITS: u32 = 20;
const PAGE: u32 = 64;
const NO_PAGE: u32 = u32::MAX;
const NO_SPAN: (u64, u64) = (u64::MAX, 0);

/// Something with a deadline.
pub(crate) trait Timed: Copy {
    fn deadline(&self) -> u64;
    /// Its entity's index.
    fn index(&self) -> u32;
    fn id(&self) -> u64;

    /// The key by which due entries commit.
    #[inline(always)]
    fn order(&self) -> u128 {
        u128::from(self.index()) << 64 | u128::from(self.id())
    }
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
    /// Of the entries in buckets.
    count: usize,
    /// Entries that left their buckets early, because the next tick will probably want them. They are
    /// in the order in which they commit, and their deadlines lie within `ready_span`.
    ready: Vec<T>,
    ready_span: (u64, u64),
    /// Entries that the next `prepare` will put in their buckets, unless one comes due before that.
    unfiled: Vec<T>,
    unfiled_earliest: u64,
}

maniple_archetypes::clone_in_place!(Timeline<T: Copy> {
    entries, next_page, free_page, buckets, free_buckets, by_key, keys, recent, count, ready, ready_span,
    unfiled, unfiled_earliest,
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
            ready: Vec::new(),
            ready_span: NO_SPAN,
            unfiled: Vec::new(),
            unfiled_earliest: u64::MAX,
        }
    }
}

fn recent_place(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 60) as usize
}

impl<T: Timed> Timeline<T> {
    pub fn count(&self) -> usize {
        self.count + self.ready.len() + self.unfiled.len()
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
        if self.buckets[number].end.is_multiple_of(PAGE) {
            self.add_page(number, build());
        }
        let bucket = &mut self.buckets[number];
        let place = bucket.end as usize;
        bucket.end += 1;
        bucket.earliest = bucket.earliest.min(deadline);
        bucket.latest = bucket.latest.max(deadline);
        self.count += 1;
        prefetch(&self.entries, place + 8);
        self.entries[place] = build();
    }

    /// Takes all of `entries`, and leaves most of that work to the next `prepare`.
    pub fn push_later(&mut self, entries: &mut Vec<T>) {
        self.unfiled_earliest =
            entries.iter().map(T::deadline).fold(self.unfiled_earliest, u64::min);
        self.unfiled.append(entries);
    }

    fn file(&mut self) {
        let mut unfiled = std::mem::take(&mut self.unfiled);
        unfiled.drain(..).for_each(|entry| self.push(entry));
        (self.unfiled, self.unfiled_earliest) = (unfiled, u64::MAX);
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
        self.ready_span.0.min(self.unfiled_earliest) <= now || self.has_due_bucket(now)
    }

    #[inline]
    fn has_due_bucket(&self, now: u64) -> bool {
        self.keys
            .peek()
            .is_some_and(|Reverse((_, bucket))| self.buckets[*bucket as usize].earliest <= now)
    }

    /// Moves every entry that is due at `now` to `due`, in the order in which they commit.
    pub fn take_due(&mut self, now: u64, DueList { entries, sorter }: &mut DueList<T>) {
        entries.clear();
        if self.unfiled_earliest <= now {
            self.file();
        }
        if !self.ready.is_empty() {
            std::mem::swap(entries, &mut self.ready);
            if std::mem::replace(&mut self.ready_span, NO_SPAN).1 > now {
                self.put_back(entries, 0, now);
            }
        }
        self.gather(now, entries, sorter);
    }

    /// Adds `entries`, which are in the order in which they commit, and then does the work of a
    /// `take_due` at `horizon` ahead of time. It must follow a `take_due`.
    #[inline(always)]
    pub fn prepare<F: Fn() -> T>(
        &mut self,
        entries: impl Iterator<Item = (u64, F)>,
        horizon: u64,
        sorter: &mut Sorter<T>,
    ) {
        self.file();
        let mut ready = std::mem::take(&mut self.ready);
        let (mut earliest, mut latest) = NO_SPAN;
        for (deadline, build) in entries {
            if deadline <= horizon {
                (earliest, latest) = (earliest.min(deadline), latest.max(deadline));
                add_with(&mut ready, build);
            } else {
                self.push_with(deadline, build);
            }
        }
        let gathered = self.gather(horizon, &mut ready, sorter);
        (self.ready, self.ready_span) = (ready, (earliest.min(gathered.0), latest.max(gathered.1)));
    }

    /// Merges the buckets' entries that are due at `now` into `due`, which is in order.
    /// Returns the span of their deadlines.
    fn gather(&mut self, now: u64, due: &mut Vec<T>, sorter: &mut Sorter<T>) -> (u64, u64) {
        let (sorted, mut span) = (due.len(), NO_SPAN);
        while self.has_due_bucket(now) {
            let start = due.len();
            let (earliest, latest) = self.take_first_bucket(due);
            span = (span.0.min(earliest), latest.min(now));
            if latest > now {
                self.put_back(due, start, now);
            }
        }
        sorter.sort(due, sorted);
        span
    }

    /// Returns the entries from `start` on that are not due at `now` to their buckets.
    fn put_back(&mut self, taken: &mut Vec<T>, start: usize, now: u64) {
        taken
            .extract_if(start.., |entry| entry.deadline() > now)
            .for_each(|entry| self.push(entry));
    }

    /// Returns the span of its deadlines.
    #[inline(never)]
    fn take_first_bucket(&mut self, taken: &mut Vec<T>) -> (u64, u64) {
        let Some(Reverse((key, number))) = self.keys.pop() else { return NO_SPAN };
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
        (bucket.earliest, bucket.latest)
    }

    /// Drops the entries that `keep` refuses. `spare` is working space.
    pub fn retain(&mut self, spare: &mut DueList<T>, keep: impl FnMut(&T) -> bool) {
        spare.entries.clear();
        self.file();
        spare.entries.append(&mut self.ready);
        self.ready_span = NO_SPAN;
        while !self.keys.is_empty() {
            self.take_first_bucket(&mut spare.entries);
        }
        spare.entries.drain(..).filter(keep).for_each(|entry| self.push(entry));
    }

    pub fn shrink(&mut self) {
        std::mem::take(&mut self.ready).into_iter().for_each(|entry| self.push(entry));
        self.ready_span = NO_SPAN;
        self.file();
        self.unfiled = Vec::new();
        self.entries.shrink_to_fit();
        self.next_page.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
                    match below(4) {
                        0 => timeline.push_later(&mut waiting[waiting.len() - 1..].to_vec()),
                        _ => timeline.push(waiting[waiting.len() - 1]),
                    }
                }
            }
            now += below(2_000_000);
            let mut expected: Vec<_> = waiting.extract_if(.., |entry| entry.1 <= now).collect();
            expected.sort_unstable();
            assert_eq!(timeline.has_due(now), !expected.is_empty());
            timeline.take_due(now, &mut due);
            assert_eq!(due.entries, expected);
            if below(2) == 0 {
                let period = 1 + below(4_000_000);
                let again = expected.iter().step_by(2).map(|entry| (entry.0, now + period));
                waiting.extend(again.clone());
                let again = again.map(|entry| (entry.1, move || entry));
                timeline.prepare(again, now + below(3_000_000), &mut due.sorter);
            }
            assert_eq!(timeline.count(), waiting.len());
        }
    }
}
