//! Reading the log.

use std::ops::Range;

use maniple_core::rules::Rules;
use maniple_core::{Event, EventData, EventKind};

use super::compact::RunReader;
use super::log::{Log, Mark, Stamp, next_request};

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
    lone_hits_read: usize,
    /// How many events of each kind were read.
    read: [usize; EventKind::ALL.len()],
}

impl Log {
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
            lone_hits_read: 0,
            read: [0; _],
        }
    }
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
            let event = |data| Some(Event::internal_new(tick, phase, request, data));
            let next = |read: &mut usize| std::mem::replace(read, *read + 1);
            let log = &mut *self.log;
            if let Some(place) = self.pulses.next() {
                return event(log.pulses[place].event());
            }
            match *log.marks.get(next(&mut self.marks_read))? {
                Mark::Stamp => self.stamp = *log.stamps.get(next(&mut self.stamps_read))?,
                Mark::NextRequest => self.stamp.request = request.map(next_request),
                Mark::Pulses => self.pulses = log.pulse_runs.pop_front()?,
                Mark::Hits => self.hits = RunReader::new(log.runs.pop_front()?),
                Mark::Brief => {
                    return event(log.briefs.get(next(&mut self.briefs_read))?.event(request?));
                }
                Mark::LoneHit => {
                    let hit = log.lone_hits.get(next(&mut self.lone_hits_read))?;
                    return event(EventData::DamageApplied(hit.outcome(self.rules)));
                }
                Mark::Event(kind) => {
                    return event(log.columns.get(kind, next(&mut self.read[kind as usize]))?);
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
