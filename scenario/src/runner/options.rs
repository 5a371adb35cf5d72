use maniple_core::EventKinds;
use maniple_phases::Parallelism;

/// Where a runner gets the events for its trace. The lines are the same either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tracing {
    /// From the world's event log, which leaves the engine its bulk paths.
    #[default]
    Log,
    /// From an observer, which leaves the log to the host.
    Observer,
    /// There is no trace, and only the events that reactions are on are built.
    Off,
}

/// How a [`Runner`](crate::Runner) sets up its world.
#[derive(Clone, Debug)]
pub struct RunOptions {
    pub(super) parallelism: Parallelism,
    pub(super) tracing: Tracing,
    pub(super) events: EventKinds,
    pub(super) watches_caps: bool,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl RunOptions {
    /// The current rayon pool, and a trace of every event from the log.
    pub fn new() -> Self {
        Self {
            parallelism: Parallelism::Pool,
            tracing: Tracing::Log,
            events: EventKinds::ALL,
            watches_caps: false,
        }
    }

    /// Leaves other kinds of event out of the trace. Reactions still hear them, and `step` and
    /// `inspected` lines stay.
    #[must_use]
    pub fn with_events(self, events: impl Into<EventKinds>) -> Self {
        Self { events: events.into(), ..self }
    }

    /// Sets how the world uses threads. It never changes the trace.
    #[must_use]
    pub fn with_parallelism(self, parallelism: Parallelism) -> Self {
        Self { parallelism, ..self }
    }

    /// Listens for the work that caps refuse or drop within ticks, for
    /// [`Runner::caps_met`](crate::Runner::caps_met). Queued requests then leave the bulk paths.
    #[must_use]
    #[doc(hidden)]
    pub fn with_caps_watched(self) -> Self {
        Self { watches_caps: true, ..self }
    }

    /// Sets where the trace comes from.
    #[must_use]
    pub fn with_tracing(self, tracing: Tracing) -> Self {
        Self { tracing, ..self }
    }
}
