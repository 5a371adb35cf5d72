//! Publication: each event goes to the log, then to its listeners in the order of their registration.

use maniple_core::{
    AbilityFailed, AbilityId, Completion, Entity, Event, EventData, EventKind, Fault, LifecycleId,
    Outcome, RequestId,
};

use super::engine::{Engine, WorldData};
use crate::commit::journal::Journal;
use crate::log::compact::{Brief, BriefOutcome};
use crate::log::store::Stamp;

impl Engine<'_> {
    /// Publishes an event of `kind` that belongs to no transaction. It is only built if it is wanted.
    #[inline(always)]
    pub(crate) fn publish(&mut self, kind: EventKind, build: impl FnOnce() -> EventData) {
        let WorldData { state, publisher, .. } = &mut *self.parts;
        if publisher.wanted().contains(kind) {
            let stamp @ Stamp { tick, phase, request } = publisher.stamp(state);
            match publisher.listened.contains(kind) {
                true => self.publish_built(&Event::internal_new(tick, phase, request, build())),
                false => _ = publisher.log.push(stamp, kind, build),
            }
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
    #[inline]
    pub(super) fn publish_journal(&mut self, journal: &mut Journal) {
        if journal.has_changes() {
            self.publish_changes(journal);
        }
        journal.events.iter().for_each(|event| self.publish_built(event));
        journal.events.clear();
    }

    #[inline(never)]
    fn publish_changes(&mut self, journal: &mut Journal) {
        for change in journal.attributes.drain(..).filter(|change| change.old != change.new) {
            self.publish(EventKind::AttributeChanged, || EventData::AttributeChanged(change));
        }
        for change in journal.tags.drain(..).filter(|change| change.old != change.new) {
            self.publish(EventKind::TagChanged, || EventData::TagChanged(change));
        }
    }

    /// Publishes the end of a queued request.
    #[inline(always)]
    pub(crate) fn complete(
        &mut self,
        id: RequestId,
        parties @ [source, target]: [Option<Entity>; 2],
        result: Result<impl Into<Outcome>, Fault>,
    ) {
        let WorldData { state, publisher, scratch, .. } = &mut *self.parts;
        scratch.counts.refused += u64::from(result.is_err());
        if !publisher.wanted().contains(EventKind::RequestCompleted) {
            return;
        }
        let stamp = Stamp { request: Some(id), ..publisher.stamp(state) };
        let is_heard = publisher.listened.contains(EventKind::RequestCompleted);
        // Each arm writes its own row, so that a small outcome never leaves its registers.
        let result = match result {
            Ok(outcome) if !is_heard => match BriefOutcome::of(outcome.into()) {
                Ok(outcome) => {
                    return publisher.log.push_brief(stamp, Brief::new(parties, Ok(outcome)));
                }
                Err(large) => Ok(large),
            },
            Err(fault) if !is_heard => {
                return publisher.log.push_brief(stamp, Brief::new(parties, Err(fault)));
            }
            result => result.map(Into::into),
        };
        self.publish(
            EventKind::RequestCompleted,
            #[inline(always)]
            || EventData::RequestCompleted(Completion::internal_new(id, source, target, result)),
        );
    }

    pub(crate) fn publish_failure(
        &mut self,
        source: Entity,
        ability: AbilityId,
        lifecycle: Option<LifecycleId>,
        fault: Fault,
    ) {
        self.publish(EventKind::AbilityFailed, || {
            EventData::AbilityFailed(AbilityFailed::internal_new(source, ability, lifecycle, fault))
        });
    }
}
