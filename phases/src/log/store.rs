//! The event log: a column for each kind, and a stream of marks that keeps their order.

use maniple_archetypes::{Large, add_with, lengthen, prefetch_whole};
use maniple_core::{DamageOutcome, EffectPulsed, Event, EventData, EventKind, Phase, RequestId};

use super::columns::Columns;
use super::compact::{Brief, LoggedPulse};
use super::hits::{HitColumns, HitRecord, HitRun};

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
    /// The next event of this kind.
    Event(EventKind),
    /// The next stamp, which holds for the events that follow.
    Stamp,
    /// The next request in the same queue, which holds for the events that follow.
    NextRequest,
    /// The next brief completion.
    Brief,
    /// The next run of hits.
    Hits,
    /// The next run of pulses.
    Pulses,
}

pub(crate) struct Log {
    pub(super) marks: Vec<Mark>,
    pub(super) stamps: Vec<Stamp>,
    last_stamp: Stamp,
    pub(super) columns: Columns,
    pub(super) briefs: Vec<Brief>,
    pub hits: HitColumns,
    pub(super) hit_runs: Vec<HitRun>,
    /// Those beyond `kept_pulses` are working space.
    pub(super) pulses: Vec<LoggedPulse>,
    pub(super) kept_pulses: usize,
    /// The length of each run.
    pub(super) pulse_runs: Vec<usize>,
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
            hits: HitColumns::default(),
            hit_runs: Vec::new(),
            pulses: Vec::new(),
            kept_pulses: 0,
            pulse_runs: Vec::new(),
            count: 0,
            capacity: 1 << 22,
            dropped: 0,
        }
    }
}

impl Log {
    /// How many more events it takes.
    #[inline]
    pub fn room(&self) -> usize {
        self.capacity.saturating_sub(self.count)
    }

    /// Logs an event, which is only built if there is room. Returns whether there was.
    // With a constant kind, the event is built straight into its column.
    #[inline(always)]
    pub fn push(
        &mut self,
        stamp: Stamp,
        kind: EventKind,
        build: impl FnOnce() -> EventData,
    ) -> bool {
        if !self.admit(stamp, Mark::Event(kind)) {
            return false;
        }
        match kind {
            EventKind::DamageApplied | EventKind::EffectPulsed => match build() {
                EventData::DamageApplied(outcome) => self.add_outcome(&outcome),
                EventData::EffectPulsed(pulse) => self.add_pulse(pulse),
                _ => unreachable!("an event is built as the kind that it is published as"),
            },
            _ => self.columns.push(kind, build),
        }
        true
    }

    #[inline(never)]
    pub fn push_copy(&mut self, event: &Event) {
        let stamp = Stamp { tick: event.tick, phase: event.phase, request: event.request };
        self.push(
            stamp,
            event.kind(),
            #[inline(always)]
            || event.data.clone(),
        );
    }

    #[inline(always)]
    pub fn push_hit(&mut self, stamp: Stamp, build: impl FnOnce() -> HitRecord) -> bool {
        let has_room = self.admit(stamp, Mark::Event(EventKind::DamageApplied));
        if has_room {
            self.hits.push(build());
        }
        has_room
    }

    #[inline]
    pub fn push_brief(&mut self, stamp: Stamp, brief: Brief) {
        if self.admit(stamp, Mark::Brief) {
            prefetch_whole(&self.briefs, self.briefs.len() + 8);
            self.briefs.add(brief);
        }
    }

    #[inline(never)]
    fn add_outcome(&mut self, outcome: &DamageOutcome) {
        self.hits.push(HitRecord::of(outcome));
    }

    #[inline]
    fn add_pulse(&mut self, pulse: EffectPulsed) {
        let row = LoggedPulse::of(&pulse);
        self.room_for_pulses(1, row)[0] = row;
        self.kept_pulses += 1;
        if !row.is_regular {
            self.columns.effect_pulsed.push(pulse);
        }
    }

    /// Undoes the last `push` or `push_hit`, which had room.
    pub fn take_back(&mut self) {
        let Some(Mark::Event(kind)) = self.marks.pop() else {
            unreachable!("a transaction logs single events")
        };
        match kind {
            EventKind::DamageApplied => self.hits.pop(),
            EventKind::EffectPulsed => {
                self.kept_pulses -= 1;
                self.columns.effect_pulsed.pop_if(|_| !self.pulses[self.kept_pulses].is_regular);
            }
            _ => self.columns.pop(kind),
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
        let has_room = self.count < self.capacity;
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

    /// Logs the first `count` of those, which are regular.
    pub fn keep_pulses(&mut self, stamp: Stamp, count: usize) {
        let kept = count.min(self.room());
        self.dropped += (count - kept) as u64;
        if kept > 0 {
            self.mark(stamp, Mark::Pulses, kept);
            self.pulse_runs.push(kept);
            self.kept_pulses += kept;
        }
    }

    /// Logs a run of hits with this many `events`, whose rows are in the hit columns.
    pub fn keep_hits(&mut self, run: HitRun, events: usize) {
        assert!(events <= self.room(), "a run is cut to fit");
        self.count += events;
        self.marks.add(Mark::Hits);
        self.hit_runs.push(run);
    }

    pub fn clear(&mut self) {
        self.marks.clear();
        self.stamps.clear();
        self.last_stamp = Stamp::default();
        self.columns.clear();
        self.briefs.clear();
        self.hits.clear();
        self.hit_runs.clear();
        self.kept_pulses = 0;
        self.pulse_runs.clear();
        self.count = 0;
    }

    /// Frees the buffers, if no event waits in them.
    pub fn shrink(&mut self) {
        if self.count == 0 {
            *self = Self { capacity: self.capacity, dropped: self.dropped, ..Self::default() };
        }
    }
}
