//! Publication: each event goes to the log, then to its listeners in the order of their registration.

mod compact;
mod events;
mod listeners;
mod log;

use maniple_core::{
    Completion, Entity, Event, EventData, EventKind, EventKinds, Fault, Outcome, RequestId,
};

use compact::Brief;
pub(crate) use compact::LoggedPulse;
pub use events::Events;
pub use listeners::ListenerId;
pub(crate) use listeners::{Listeners, Observer};
pub(crate) use log::{Log, Stamp};

use crate::View;
use crate::engine::Engine;
use crate::transaction::Journal;

#[derive(Default)]
pub(crate) struct Publisher {
    pub log: Log,
    pub logged: EventKinds,
    pub listened: EventKinds,
    /// They are apart from the reactors because a call changes them.
    pub observers: Vec<(ListenerId, Observer)>,
    /// How many reactor calls are on the stack.
    pub depth: u32,
    /// The queued request that is running.
    pub request: Option<RequestId>,
}

impl Publisher {
    #[inline(always)]
    pub fn wanted(&self) -> EventKinds {
        self.logged | self.listened
    }

    #[inline(always)]
    pub fn stamp(&self, state: &View) -> Stamp {
        Stamp { tick: state.tick, phase: state.phase, request: self.request }
    }
}

impl Engine<'_> {
    #[inline(always)]
    pub(crate) fn stamp(&self) -> Stamp {
        self.parts.publisher.stamp(&self.parts.state)
    }

    /// Publishes an event of `kind`, which is only built if it is wanted.
    #[inline(always)]
    pub(crate) fn publish(&mut self, kind: EventKind, build: impl FnOnce() -> EventData) {
        let stamp @ Stamp { tick, phase, request } = self.stamp();
        if self.parts.publisher.listened.contains(kind) {
            self.publish_built(&Event::internal_new(tick, phase, request, build()));
        } else if self.parts.publisher.logged.contains(kind) {
            self.parts.publisher.log.push(stamp, kind, build);
        }
    }

    fn publish_built(&mut self, event: &Event) {
        let publisher = &mut self.parts.publisher;
        if publisher.logged.contains(event.kind()) {
            publisher.log.push_copy(event);
        }
        if publisher.listened.contains(event.kind()) {
            self.notify(event);
        }
    }

    /// Publishes a committed transaction: attributes, then tags, then its other events.
    #[inline(always)]
    pub(crate) fn publish_journal(&mut self, journal: &mut Journal) {
        if !(journal.attributes.is_empty() && journal.tags.is_empty()) {
            self.publish_changes(journal);
        }
        if !journal.events.is_empty() {
            self.publish_events(journal);
        }
    }

    fn publish_changes(&mut self, journal: &mut Journal) {
        for change in journal.attributes.drain(..).filter(|change| change.old != change.new) {
            self.publish(EventKind::AttributeChanged, || EventData::AttributeChanged(change));
        }
        for change in journal.tags.drain(..).filter(|change| change.old != change.new) {
            self.publish(EventKind::TagChanged, || EventData::TagChanged(change));
        }
    }

    fn publish_events(&mut self, journal: &mut Journal) {
        journal.events.iter().for_each(|event| self.publish_built(event));
        journal.events.clear();
    }

    /// Publishes the end of a queued request.
    #[inline(always)]
    pub(crate) fn complete(
        &mut self,
        id: RequestId,
        [source, target]: [Option<Entity>; 2],
        result: Result<impl Into<Outcome>, Fault>,
    ) {
        let (stamp, publisher) = (self.stamp(), &mut self.parts.publisher);
        if !publisher.wanted().contains(EventKind::RequestCompleted) {
            return;
        }
        let result = result.map(Into::into);
        let is_heard = publisher.listened.contains(EventKind::RequestCompleted);
        match Brief::new([source, target], &result).filter(|_| !is_heard) {
            Some(brief) => publisher.log.push_brief(Stamp { request: Some(id), ..stamp }, brief),
            None => self.publish(
                EventKind::RequestCompleted,
                #[inline(always)]
                || {
                    EventData::RequestCompleted(Completion::internal_new(
                        id, source, target, result,
                    ))
                },
            ),
        }
    }
}
