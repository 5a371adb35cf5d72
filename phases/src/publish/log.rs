//! The event log: a column for each kind, and a stream of marks that keeps their order.

use std::collections::VecDeque;
use std::ops::Range;

use maniple_archetypes::{Large, add_with, lengthen, prefetch_whole};
use maniple_core::rules::Rules;
use maniple_core::*;

use super::compact::{Brief, HitRun, LoggedPulse, RunReader};
use crate::damage::{HitColumns, LoneHit};

/// When and why an event was published. It is stored only when it changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub tick: u64,
    pub phase: Option<Phase>,
    pub request: Option<RequestId>,
}

impl Stamp {
    /// No event has it.
    const UNKNOWN: Self = Self { tick: 0, phase: Some(Phase::Damage), request: None };
}

#[inline(always)]
pub(super) fn next_request(id: RequestId) -> RequestId {
    RequestId::new(id.queue(), id.number() + 1)
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Mark {
    /// The next event in this kind's column.
    Event(EventKind),
    /// The next stamp, which holds for the events that follow.
    Stamp,
    /// The next request in the same queue, which holds for the events that follow.
    NextRequest,
    /// The next brief completion.
    Brief,
    /// The next lone hit.
    LoneHit,
    /// The next run of hits.
    Hits,
    /// The next run of pulses.
    Pulses,
}

macro_rules! columns {
    ($($variant:ident $column:ident $name:literal $payload:ident $summary:literal,)+) => {
        #[derive(Default)]
        pub(super) struct Columns {
            $($column: Vec<$payload>,)+
        }

        impl Columns {
            /// It compiles to one arm, because callers name a constant kind.
            #[inline(always)]
            fn push(&mut self, kind: EventKind, build: impl FnOnce() -> EventData) {
                match kind {
                    $(EventKind::$variant => {
                        prefetch_whole(&self.$column, self.$column.len() + 4);
                        add_with(&mut self.$column, #[inline(always)] || match build() {
                            EventData::$variant(payload) => payload,
                            _ => unreachable!("an event is built as the kind that it is published as"),
                        });
                    })+
                    _ => {}
                }
            }

            fn push_copy(&mut self, data: &EventData) {
                match data {
                    $(EventData::$variant(payload) => add_with(&mut self.$column, || payload.clone()),)+
                    _ => {}
                }
            }

            fn pop(&mut self, kind: EventKind) {
                match kind {
                    $(EventKind::$variant => _ = self.$column.pop(),)+
                    _ => {}
                }
            }

            #[inline]
            pub fn get(&self, kind: EventKind, place: usize) -> Option<EventData> {
                match kind {
                    $(EventKind::$variant => self.$column.get(place).cloned().map(EventData::$variant),)+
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
    pub(super) marks: Vec<Mark>,
    pub(super) stamps: Vec<Stamp>,
    last_stamp: Stamp,
    pub(super) columns: Columns,
    pub(super) briefs: Vec<Brief>,
    pub(super) lone_hits: Vec<LoneHit>,
    pub(super) runs: VecDeque<HitRun>,
    pub hits: HitColumns,
    /// Those beyond `kept_pulses` are working space.
    pub(super) pulses: Vec<LoggedPulse>,
    kept_pulses: usize,
    pub(super) pulse_runs: VecDeque<Range<usize>>,
    pub count: usize,
    pub capacity: usize,
    pub dropped: u64,
}

impl Default for Log {
    fn default() -> Self {
        Self {
            marks: Vec::new(),
            stamps: Vec::new(),
            last_stamp: Stamp::default(),
            columns: Columns::default(),
            briefs: Vec::new(),
            lone_hits: Vec::new(),
            runs: VecDeque::new(),
            hits: HitColumns::default(),
            pulses: Vec::new(),
            kept_pulses: 0,
            pulse_runs: VecDeque::new(),
            count: 0,
            capacity: 1 << 22,
            dropped: 0,
        }
    }
}

impl Log {
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.count < self.capacity
    }

    #[inline(always)]
    pub fn push(&mut self, stamp: Stamp, kind: EventKind, build: impl FnOnce() -> EventData) {
        if self.admit(stamp, Mark::Event(kind)) {
            self.columns.push(kind, build);
        }
    }

    #[inline(always)]
    pub fn push_lone_hit(&mut self, stamp: Stamp, build: impl FnOnce() -> LoneHit) {
        if self.admit(stamp, Mark::LoneHit) {
            prefetch_whole(&self.lone_hits, self.lone_hits.len() + 4);
            add_with(&mut self.lone_hits, build);
        }
    }

    #[inline(always)]
    pub(super) fn push_brief(&mut self, stamp: Stamp, brief: Brief) {
        if self.admit(stamp, Mark::Brief) {
            prefetch_whole(&self.briefs, self.briefs.len() + 8);
            self.briefs.add(brief);
        }
    }

    pub fn push_copy(&mut self, event: &Event) {
        let stamp = Stamp { tick: event.tick, phase: event.phase, request: event.request };
        if self.admit(stamp, Mark::Event(event.kind())) {
            self.columns.push_copy(&event.data);
        }
    }

    /// Undoes the last `push` or `push_lone_hit`, which had room.
    pub fn take_back(&mut self) {
        match self.marks.pop() {
            Some(Mark::Event(kind)) => self.columns.pop(kind),
            _ => _ = self.lone_hits.pop(),
        }
        self.count -= 1;
        // Otherwise failures would pile up stamps that no capacity bounds.
        if let Some(mark @ (Mark::Stamp | Mark::NextRequest)) = self.marks.last() {
            self.stamps.truncate(self.stamps.len() - usize::from(matches!(mark, Mark::Stamp)));
            self.marks.pop();
            self.last_stamp = Stamp::UNKNOWN;
        }
    }

    #[inline(always)]
    fn admit(&mut self, stamp: Stamp, mark: Mark) -> bool {
        let has_room = self.has_room();
        match has_room {
            true => self.mark(stamp, mark, 1),
            false => self.dropped += 1,
        }
        has_room
    }

    #[inline(always)]
    fn mark(&mut self, stamp: Stamp, mark: Mark, events: usize) {
        // Field by field, the comparison stays in registers, and the request is what usually differs.
        let last = &mut self.last_stamp;
        let is_same_phase = stamp.tick == last.tick && stamp.phase == last.phase;
        if !is_same_phase || stamp.request != last.request {
            if is_same_phase && stamp.request == last.request.map(next_request) {
                last.request = stamp.request;
                self.marks.add(Mark::NextRequest);
            } else {
                *last = stamp;
                add_with(&mut self.stamps, || stamp);
                self.marks.add(Mark::Stamp);
            }
        }
        self.count += events;
        self.marks.add(mark);
    }

    /// Where the next `count` pulses go.
    #[inline]
    pub fn room_for_pulses(&mut self, count: usize, filler: LoggedPulse) -> &mut [LoggedPulse] {
        lengthen(&mut self.pulses, self.kept_pulses + count, filler);
        &mut self.pulses[self.kept_pulses..][..count]
    }

    /// Logs the first `count` of those.
    pub fn keep_pulses(&mut self, stamp: Stamp, count: usize) {
        let kept = count.min(self.capacity.saturating_sub(self.count));
        self.dropped += (count - kept) as u64;
        if kept > 0 {
            self.mark(stamp, Mark::Pulses, kept);
            self.pulse_runs.push_back(self.kept_pulses..self.kept_pulses + kept);
            self.kept_pulses += kept;
        }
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
            let mut reader = RunReader::new(run);
            while let Some(event) = reader.next(&self.hits, rules) {
                self.push_copy(&event);
            }
        } else if events > 0 {
            self.count += events;
            self.hits.kept = run.places.end;
            self.marks.add(Mark::Hits);
            self.runs.push_back(run);
        }
    }

    /// Turns the hits into events, which no longer need `rules` to be read.
    pub fn expand_hits(&mut self, rules: &Rules) {
        if self.runs.is_empty() && self.lone_hits.is_empty() {
            return;
        }
        let events: Vec<_> = self.drain(rules).collect();
        let capacity = std::mem::replace(&mut self.capacity, usize::MAX);
        events.iter().for_each(|event| self.push_copy(event));
        self.capacity = capacity;
    }

    pub fn clear(&mut self) {
        self.marks.clear();
        self.stamps.clear();
        self.last_stamp = Stamp::default();
        self.columns.clear();
        self.briefs.clear();
        self.lone_hits.clear();
        self.runs.clear();
        self.kept_pulses = 0;
        self.pulse_runs.clear();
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
