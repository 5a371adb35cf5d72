//! The event log: a column for each kind, and a stream of marks that keeps their order.

use std::collections::VecDeque;
use std::ops::Range;

use maniple_core::rules::Rules;
use maniple_core::*;

use crate::damage::HitColumns;

/// When and why an event was published. It is stored only when it changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub tick: u64,
    pub phase: Option<Phase>,
    pub request: Option<RequestId>,
}

#[derive(Clone, Copy, Debug)]
enum Mark {
    /// The next event in this kind's column.
    Event(EventKind),
    /// The next stamp, which holds for the events that follow.
    Stamp,
    /// The next run of hits.
    Hits,
}

/// Consecutive queued hits whose events are in the hit columns.
#[derive(Clone, Debug, Default)]
struct HitRun {
    tick: u64,
    first_request: u64,
    places: Range<usize>,
    /// The kinds that were logged then.
    kinds: EventKinds,
}

macro_rules! columns {
    ($($variant:ident $column:ident $name:literal $payload:ident $summary:literal,)+) => {
        #[derive(Default)]
        struct Columns {
            $($column: VecDeque<$payload>,)+
        }

        impl Columns {
            #[inline(always)]
            fn push(&mut self, data: EventData) {
                match data {
                    $(EventData::$variant(payload) => self.$column.push_back(payload),)+
                    _ => {}
                }
            }

            #[inline]
            fn pop(&mut self, kind: EventKind) -> Option<EventData> {
                match kind {
                    $(EventKind::$variant => self.$column.pop_front().map(EventData::$variant),)+
                    _ => None,
                }
            }

            fn clear(&mut self) {
                $(self.$column.clear();)+
            }
        }
    };
}

with_events!(columns);

pub(crate) struct Log {
    marks: VecDeque<Mark>,
    stamps: VecDeque<Stamp>,
    last_stamp: Stamp,
    columns: Columns,
    runs: VecDeque<HitRun>,
    pub hits: HitColumns,
    pub count: usize,
    pub capacity: usize,
    pub dropped: u64,
}

impl Default for Log {
    fn default() -> Self {
        Self {
            marks: VecDeque::new(),
            stamps: VecDeque::new(),
            last_stamp: Stamp::default(),
            columns: Columns::default(),
            runs: VecDeque::new(),
            hits: HitColumns::default(),
            count: 0,
            capacity: 1 << 22,
            dropped: 0,
        }
    }
}

impl Log {
    #[inline(always)]
    pub fn push(&mut self, stamp: Stamp, data: EventData) {
        if self.count >= self.capacity {
            self.dropped += 1;
            return;
        }
        if stamp != self.last_stamp {
            self.last_stamp = stamp;
            self.stamps.push_back(stamp);
            self.marks.push_back(Mark::Stamp);
        }
        self.count += 1;
        self.marks.push_back(Mark::Event(data.kind()));
        self.columns.push(data);
    }

    /// Logs the `kinds` of event of the hits at `places`, of which `landed` succeeded.
    pub fn push_hits(
        &mut self,
        rules: &Rules,
        run: (u64, u64, Range<usize>),
        kinds: EventKinds,
        landed: usize,
    ) {
        let (tick, first_request, places) = run;
        let events = usize::from(kinds.contains(EventKind::DamageApplied)) * landed
            + usize::from(kinds.contains(EventKind::RequestCompleted)) * places.len();
        let run = HitRun { tick, first_request, places, kinds };
        if self.count >= self.capacity {
            self.dropped += events as u64;
        } else if self.count + events > self.capacity || run.places.end > self.capacity {
            let mut reader = RunReader { run, applied: false };
            while let Some(Event { tick, phase, request, data, .. }) =
                reader.next(&self.hits, rules)
            {
                self.push(Stamp { tick, phase, request }, data);
            }
        } else if events > 0 {
            self.count += events;
            self.hits.kept = run.places.end;
            self.marks.push_back(Mark::Hits);
            self.runs.push_back(run);
        }
    }

    pub fn drain<'a>(&'a mut self, rules: &'a Rules) -> Events<'a> {
        Events { log: self, rules, stamp: Stamp::default(), hits: RunReader::default() }
    }

    /// Turns the runs of hits into events, which no longer need `rules` to be read.
    pub fn expand_hits(&mut self, rules: &Rules) {
        if self.runs.is_empty() {
            return;
        }
        let events: Vec<_> = self.drain(rules).collect();
        let capacity = std::mem::replace(&mut self.capacity, usize::MAX);
        for Event { tick, phase, request, data, .. } in events {
            self.push(Stamp { tick, phase, request }, data);
        }
        self.capacity = capacity;
    }

    pub fn clear(&mut self) {
        self.marks.clear();
        self.stamps.clear();
        self.last_stamp = Stamp::default();
        self.columns.clear();
        self.runs.clear();
        self.hits.kept = 0;
        self.count = 0;
    }

    /// Frees the buffers, if no event waits in them.
    pub fn shrink(&mut self) {
        if self.count == 0 {
            *self = Self { capacity: self.capacity, dropped: self.dropped, ..Self::default() };
        }
    }
}

#[derive(Default)]
struct RunReader {
    run: HitRun,
    /// Whether the first hit's `damage_applied` has had its turn.
    applied: bool,
}

impl RunReader {
    #[inline]
    fn next(&mut self, hits: &HitColumns, rules: &Rules) -> Option<Event> {
        while !self.run.places.is_empty() {
            let (place, id) =
                (self.run.places.start, RequestId::new(Queue::Damage, self.run.first_request));
            self.applied = !self.applied;
            let data = if self.applied {
                let wanted = self.run.kinds.contains(EventKind::DamageApplied);
                wanted
                    .then(|| hits.outcome(place, rules).ok())
                    .flatten()
                    .map(EventData::DamageApplied)
            } else {
                self.run.places.start += 1;
                self.run.first_request += 1;
                let wanted = self.run.kinds.contains(EventKind::RequestCompleted);
                wanted.then(|| EventData::RequestCompleted(hits.completion(place, id, rules)))
            };
            if let Some(data) = data {
                return Some(Event::internal_new(
                    self.run.tick,
                    Some(Phase::Damage),
                    Some(id),
                    data,
                ));
            }
        }
        None
    }
}

/// The logged events in the order of their publication, from
/// [`World::drain_events`](crate::World::drain_events). Dropping it empties the log.
pub struct Events<'a> {
    log: &'a mut Log,
    rules: &'a Rules,
    stamp: Stamp,
    hits: RunReader,
}

impl Iterator for Events<'_> {
    type Item = Event;

    #[inline]
    fn next(&mut self) -> Option<Event> {
        self.log.count = self.log.count.checked_sub(1)?;
        loop {
            if let Some(event) = self.hits.next(&self.log.hits, self.rules) {
                return Some(event);
            }
            match self.log.marks.pop_front()? {
                Mark::Stamp => self.stamp = self.log.stamps.pop_front()?,
                Mark::Hits => self.hits.run = self.log.runs.pop_front()?,
                Mark::Event(kind) => {
                    let Stamp { tick, phase, request } = self.stamp;
                    return Some(Event::internal_new(
                        tick,
                        phase,
                        request,
                        self.log.columns.pop(kind)?,
                    ));
                }
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.log.count, Some(self.log.count))
    }
}

impl ExactSizeIterator for Events<'_> {}

impl Drop for Events<'_> {
    fn drop(&mut self) {
        self.log.clear();
    }
}
