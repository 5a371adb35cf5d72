//! Ways to run a scenario that may not change its result.

use maniple::scenario::{RunOptions, Tracing};
use maniple::{EventKind, EventKinds, Parallelism};

use crate::generate;

/// One way to run a scenario.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mode {
    /// `Eager` runs on two threads.
    pub parallelism: Parallelism,
    /// Where the trace comes from.
    pub tracing: Tracing,
    /// The kinds of event in the trace.
    pub events: EventKinds,
    /// Whether unused definitions shift the ids of the others.
    pub padded: bool,
    /// The seed by which entities move between tables, if they do.
    pub shuffle: Option<u64>,
}

impl Mode {
    /// One thread, and every event from the log.
    pub const PLAIN: Self = Self {
        parallelism: Parallelism::Serial,
        tracing: Tracing::Log,
        events: EventKinds::ALL,
        padded: false,
        shuffle: None,
    };

    /// Pulses run in place, and hits commit in runs, only if no one wants `attribute_changed`. So
    /// two modes always leave it out, and one of those keeps all else.
    pub(super) fn draw(seed: u64) -> [Self; 4] {
        use Parallelism::{Eager, Serial};
        let mut words = generate::words(seed);
        let mut word = || words.next().unwrap_or_default();
        let kinds = |bits: u64| {
            let kinds = EventKind::ALL.iter().copied();
            kinds.filter(|&kind| bits >> kind as u32 & 1 != 0).collect()
        };
        let fast = !(1 << EventKind::AttributeChanged as u32);
        let [one, other] = if word() & 1 == 0 { [Serial, Eager] } else { [Eager, Serial] };
        let any_source = if word() & 1 == 0 { Tracing::Log } else { Tracing::Observer };
        [
            (Eager, any_source, EventKinds::ALL),
            (one, Tracing::Log, kinds(fast)),
            (other, Tracing::Log, kinds(fast & word() & word())),
            (one, Tracing::Observer, kinds(word())),
        ]
        .map(|(parallelism, tracing, events)| Self {
            parallelism,
            tracing,
            events,
            padded: word() & 1 == 0,
            shuffle: (word() & 1 == 0).then(&mut word),
        })
    }

    pub(super) fn is_threaded(self) -> bool {
        self.parallelism != Parallelism::Serial
    }

    /// Whether the trace has the lines of this kind. It always has those of no kind.
    pub(super) fn traces(self, kind: Option<EventKind>) -> bool {
        kind.is_none_or(|kind| self.events.contains(kind))
    }

    pub(super) fn options(self) -> RunOptions {
        RunOptions::new()
            .with_parallelism(self.parallelism)
            .with_tracing(self.tracing)
            .with_events(self.events)
    }
}
