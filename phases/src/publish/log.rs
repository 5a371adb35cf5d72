//! The event log: a column for each kind, and a stream of marks that keeps their order.

use std::collections::VecDeque;
use std::ops::Range;

use maniple_archetypes::{Large, add_with, lengthen, prefetch_whole};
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

impl Stamp {
    /// No event has it.
    const UNKNOWN: Self = Self { tick: 0, phase: Some(Phase::Damage), request: None };
}

#[inline(always)]
fn next_request(id: RequestId) -> RequestId {
    RequestId::new(id.queue(), id.number() + 1)
}

#[derive(Clone, Copy, Debug)]
enum Mark {
    /// The next event in this kind's column.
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

/// A pulse that succeeded, in half the space of its event.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LoggedPulse {
    pub entity: Entity,
    pub id: InstanceId,
    /// How many pulses came before it.
    pub earlier: u32,
    pub effect: u16,
}

/// The completion of its stamp's request, in a fraction of the space that a hit's needs.
#[derive(Clone, Debug)]
pub(crate) struct Brief {
    pub parties: [Option<Entity>; 2],
    pub result: Result<BriefOutcome, Fault>,
}

#[derive(Clone, Debug)]
pub(crate) enum BriefOutcome {
    Done,
    Attribute(AttributeOutcome),
    Tag(TagOutcome),
    Lifecycle(LifecycleId),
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
            fn get(&self, kind: EventKind, place: usize) -> Option<EventData> {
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
    marks: Vec<Mark>,
    stamps: Vec<Stamp>,
    last_stamp: Stamp,
    columns: Columns,
    briefs: Vec<Brief>,
    runs: VecDeque<HitRun>,
    pub hits: HitColumns,
    /// Those beyond `kept_pulses` are working space.
    pulses: Vec<LoggedPulse>,
    kept_pulses: usize,
    pulse_runs: VecDeque<Range<usize>>,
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
    pub fn push_brief(&mut self, stamp: Stamp, build: impl FnOnce() -> Brief) {
        if self.admit(stamp, Mark::Brief) {
            prefetch_whole(&self.briefs, self.briefs.len() + 8);
            add_with(&mut self.briefs, build);
        }
    }

    pub fn push_copy(&mut self, event: &Event) {
        let stamp = Stamp { tick: event.tick, phase: event.phase, request: event.request };
        if self.admit(stamp, Mark::Event(event.kind())) {
            self.columns.push_copy(&event.data);
        }
    }

    /// Undoes the last `push`, which had room.
    pub fn take_back(&mut self) {
        if let Some(Mark::Event(kind)) = self.marks.pop() {
            self.columns.pop(kind);
            self.count -= 1;
        }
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
            let mut reader = RunReader { run, applied: false };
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

    pub fn drain<'a>(&'a mut self, rules: &'a Rules) -> Events<'a> {
        Events {
            log: self,
            rules,
            stamp: Stamp::default(),
            hits: RunReader::default(),
            pulses: 0..0,
            marks_read: 0,
            stamps_read: 0,
            briefs_read: 0,
            read: [0; _],
        }
    }

    /// Turns the runs of hits into events, which no longer need `rules` to be read.
    pub fn expand_hits(&mut self, rules: &Rules) {
        if self.runs.is_empty() {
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
    pulses: Range<usize>,
    marks_read: usize,
    stamps_read: usize,
    briefs_read: usize,
    /// How many events of each kind were read.
    read: [usize; EventKind::ALL.len()],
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
            let Stamp { tick, phase, request } = self.stamp;
            if let Some(place) = self.pulses.next() {
                let LoggedPulse { entity, id, earlier, effect } = self.log.pulses[place];
                let pulse = EffectPulsed::internal_new(
                    EffectHandle::new(entity, id),
                    EffectId::from_bits(effect.into()),
                    u64::from(earlier) + 1,
                    Ok(()),
                );
                return Some(Event::internal_new(
                    tick,
                    phase,
                    request,
                    EventData::EffectPulsed(pulse),
                ));
            }
            self.marks_read += 1;
            match *self.log.marks.get(self.marks_read - 1)? {
                Mark::Pulses => self.pulses = self.log.pulse_runs.pop_front()?,
                Mark::Stamp => {
                    self.stamp = *self.log.stamps.get(self.stamps_read)?;
                    self.stamps_read += 1;
                }
                Mark::NextRequest => self.stamp.request = request.map(next_request),
                Mark::Brief => {
                    let Brief { parties: [source, target], result } =
                        self.log.briefs.get(self.briefs_read)?.clone();
                    self.briefs_read += 1;
                    let result = result.map(|outcome| match outcome {
                        BriefOutcome::Done => Outcome::Done,
                        BriefOutcome::Attribute(outcome) => outcome.into(),
                        BriefOutcome::Tag(outcome) => outcome.into(),
                        BriefOutcome::Lifecycle(id) => id.into(),
                    });
                    let completion = Completion::internal_new(request?, source, target, result);
                    let data = EventData::RequestCompleted(completion);
                    return Some(Event::internal_new(tick, phase, request, data));
                }
                Mark::Hits => self.hits.run = self.log.runs.pop_front()?,
                Mark::Event(kind) => {
                    self.read[kind as usize] += 1;
                    let data = self.log.columns.get(kind, self.read[kind as usize] - 1)?;
                    return Some(Event::internal_new(tick, phase, request, data));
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
