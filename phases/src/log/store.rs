//! The event log: a column for each kind, and a stream of marks that keeps their order.

use maniple_archetypes::{Large, lengthen, prefetch_whole};
use maniple_core::{EffectPulsed, Event, EventData, EventKind, Phase, Queue, RequestId};

use super::columns::Columns;
use super::compact::{Brief, LoggedPulse};
use super::hits::{HitColumns, HitRun};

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

#[derive(Clone, Copy, Debug)]
pub(super) enum Mark {
    /// The next event of this kind.
    Event(EventKind),
    /// The next stamp, which holds for the events that follow.
    Stamp,

    /// The next brief completion.
    Brief,
    /// The next run of hits.
    Hits,
    /// The next run of pulses.
    Pulses,
}

pub(crate) struct Log {
    /// Each with how many requests on from the last mark's it is, in the same queue.
    pub(super) marks: Vec<(Mark, u8)>,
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
            capacity: usize::MAX,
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
                EventData::DamageApplied(outcome) => self.hits.push_outcome(outcome),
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

    /// Makes room for a hit, which the caller must then push.
    #[inline(always)]
    pub fn admit_hit(&mut self, stamp: Stamp) -> bool {
        self.admit(stamp, Mark::Event(EventKind::DamageApplied))
    }

    #[inline(always)]
    pub fn push_brief(&mut self, stamp: Stamp, brief: Brief) {
        if self.admit(stamp, Mark::Brief) {
            prefetch_whole(&self.briefs, self.briefs.len() + 8);
            self.briefs.add(brief);
        }
    }

    #[inline]
    fn add_pulse(&mut self, pulse: EffectPulsed) {
        let row = LoggedPulse::of(&pulse);
        self.room_for_pulses(1, row)[0] = row;
        self.kept_pulses += 1;
        if !row.is_regular() {
            self.columns.effect_pulsed.push(pulse);
        }
    }

    /// Undoes the last `push` or `admit_hit`, which had room.
    pub fn take_back(&mut self) {
        let Some((Mark::Event(kind), _)) = self.marks.pop() else {
            unreachable!("a transaction logs single events")
        };
        match kind {
            EventKind::DamageApplied => self.hits.pop(),
            EventKind::EffectPulsed => {
                self.kept_pulses -= 1;
                self.columns.effect_pulsed.pop_if(|_| !self.pulses[self.kept_pulses].is_regular());
            }
            _ => self.columns.pop(kind),
        }
        self.count -= 1;
        // Otherwise failures would pile up stamps that no capacity bounds.
        if self.marks.pop_if(|(mark, _)| matches!(mark, Mark::Stamp)).is_some() {
            self.stamps.pop();
        }
        self.last_stamp = Stamp::UNKNOWN;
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
        let last = &mut self.last_stamp;
        let split = |request: Option<RequestId>| {
            request.map_or((None, 0), |id| (Some(id.queue()), id.number()))
        };
        let ((queue, number), (last_queue, last_number)) =
            (split(stamp.request), split(last.request));
        let mut advance = number.wrapping_sub(last_number);
        if (stamp.tick, stamp.phase, queue) == (last.tick, last.phase, last_queue)
            && advance <= u8::MAX.into()
        {
            last.request = stamp.request;
        } else {
            self.add_stamp(stamp.tick, stamp.phase, queue, number);
            advance = 0;
        }
        self.count += events;
        self.marks.add((mark, advance as u8));
    }

    /// The stamp comes in parts, so that the usual path need not put it in memory.
    #[inline(never)]
    fn add_stamp(&mut self, tick: u64, phase: Option<Phase>, queue: Option<Queue>, number: u64) {
        let stamp =
            Stamp { tick, phase, request: queue.map(|queue| RequestId::new(queue, number)) };
        self.last_stamp = stamp;
        self.stamps.add(stamp);
        self.marks.add((Mark::Stamp, 0));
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
        self.marks.add((Mark::Hits, 0));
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
