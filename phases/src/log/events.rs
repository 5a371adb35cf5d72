//! Reading the log in order.

use maniple_core::{Event, EventData, EventKind, RequestId};

use super::hits::{HitReader, take};
use super::store::{Log, Mark, Stamp};

/// The logged events in the order of their publication, from
/// [`World::drain_events`](crate::World::drain_events). Dropping it empties the log.
pub struct Events<'a> {
    log: &'a mut Log,
    stamp: Stamp,
    hits: HitReader,
    /// How many pulses are left of the run that is being read.
    pulses_in_run: usize,
    read: Progress,
}

/// How far each of the log's lists has been read.
#[derive(Default)]
struct Progress {
    marks: usize,
    stamps: usize,
    briefs: usize,
    hit_runs: usize,
    pulses: usize,
    pulse_runs: usize,
    by_kind: ByKind,
}

struct ByKind([usize; EventKind::ALL.len()]);

impl Default for ByKind {
    fn default() -> Self {
        Self([0; _])
    }
}

impl<'a> Events<'a> {
    pub(crate) fn new(log: &'a mut Log) -> Self {
        Self {
            log,
            stamp: Stamp::default(),
            hits: HitReader::default(),
            pulses_in_run: 0,
            read: Progress::default(),
        }
    }
}

impl Iterator for Events<'_> {
    type Item = Event;

    #[inline]
    fn next(&mut self) -> Option<Event> {
        self.log.count = self.log.count.checked_sub(1)?;
        let (log, read) = (&*self.log, &mut self.read);
        loop {
            if let Some(event) = self.hits.next_in_run(&log.hits) {
                return Some(event);
            }
            let (mark, advance) = match self.pulses_in_run {
                0 => *take(&log.marks, &mut read.marks),
                _ => (Mark::Event(EventKind::EffectPulsed), 0),
            };
            self.pulses_in_run = self.pulses_in_run.saturating_sub(1);
            self.stamp.request = self
                .stamp
                .request
                .map(|id| RequestId::new(id.queue(), id.number() + u64::from(advance)));
            let Stamp { tick, phase, request } = self.stamp;
            let event = |data| Some(Event::internal_new(tick, phase, request, data));
            match mark {
                Mark::Stamp => self.stamp = *take(&log.stamps, &mut read.stamps),

                Mark::Pulses => self.pulses_in_run = *take(&log.pulse_runs, &mut read.pulse_runs),
                Mark::Hits => self.hits.run = take(&log.hit_runs, &mut read.hit_runs).clone(),
                Mark::Brief => {
                    return event(
                        take(&log.briefs, &mut read.briefs)
                            .event(request.expect("a completion has its request")),
                    );
                }
                Mark::Event(EventKind::DamageApplied) => {
                    return event(EventData::DamageApplied(self.hits.next_lone(&log.hits)));
                }
                Mark::Event(kind) => {
                    let pulse = (kind == EventKind::EffectPulsed)
                        .then(|| take(&log.pulses, &mut read.pulses));
                    if let Some(pulse) = pulse.filter(|pulse| pulse.is_regular()) {
                        return event(EventData::EffectPulsed(pulse.event()));
                    }
                    read.by_kind.0[kind as usize] += 1;
                    return event(log.columns.get(kind, read.by_kind.0[kind as usize] - 1));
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
