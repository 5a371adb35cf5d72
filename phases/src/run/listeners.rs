use maniple_core::{Event, EventData, EventKind, EventKinds, Fault, HostError, ReactorRefused};

use super::engine::{Engine, WorldData};
use super::reactor::Reactor;
use crate::host::failure::{contain, sort_out_refusal};
use crate::host::hooks::Host;
use crate::state::view::View;

/// A registered observer or reactor, for [`World::remove_listener`](crate::World::remove_listener).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ListenerId(u64);

pub(crate) type Observer = Box<dyn FnMut(&View, &Event) + Send + Sync>;
type Reaction = Box<dyn Fn(&mut Reactor, &Event) -> Result<(), HostError> + Send + Sync>;

struct Listener {
    id: ListenerId,
    kinds: EventKinds,
    /// `None` for an observer, which the publisher holds.
    reaction: Option<Reaction>,
}

/// The listeners, in order of registration. Nothing can change the list while one of them runs.
#[derive(Default)]
pub(crate) struct Listeners {
    list: Vec<Listener>,
    issued: u64,
}

impl Listeners {
    pub fn add(&mut self, kinds: EventKinds, reaction: Option<Reaction>) -> ListenerId {
        self.issued += 1;
        self.list.push(Listener { id: ListenerId(self.issued), kinds, reaction });
        ListenerId(self.issued)
    }

    pub fn remove(&mut self, id: ListenerId) -> bool {
        self.list.extract_if(.., |listener| listener.id == id).count() > 0
    }

    /// What each listens to, and whether it is a reactor.
    pub fn roles(&self) -> impl Iterator<Item = (EventKinds, bool)> {
        self.list.iter().map(|listener| (listener.kinds, listener.reaction.is_some()))
    }

    pub fn kinds(&self) -> EventKinds {
        self.list.iter().fold(EventKinds::NONE, |kinds, listener| kinds | listener.kinds)
    }
}

impl Engine<'_> {
    pub(super) fn notify(&mut self, event: &Event) {
        for listener in
            self.listeners.list.iter().filter(|listener| listener.kinds.contains(event.kind()))
        {
            if self.parts.host.failure.check().is_err() {
                return;
            }
            match &listener.reaction {
                Some(reaction) => self.call_reactor(reaction, event),
                None => self.call_observer(listener.id, event),
            }
        }
    }

    #[inline]
    fn call_reactor(&mut self, reaction: &Reaction, event: &Event) {
        let Self { rules, listeners, .. } = *self;
        self.parts.depth += 1;
        let mut reactor = Reactor(Engine { rules, listeners, parts: self.parts });
        let result = contain(|| sort_out_refusal(reaction(&mut reactor, event)));
        self.parts.depth -= 1;
        let Host { failure, recorder, .. } = &mut self.parts.host;
        match result {
            Ok(Ok(())) => recorder.returned(),
            // After a failure within its own calls, it makes no difference how it ends.
            _ if failure.check().is_err() => recorder.returned(),
            Ok(Err(fault)) => {
                recorder.refused();
                self.publish_refusal(event, fault);
            }
            Err(message) => {
                recorder.failed(&message);
                failure.record(message);
            }
        }
    }

    /// A refusal in answer to another goes only to the log, or the two would never end.
    #[cold]
    fn publish_refusal(&mut self, answered: &Event, fault: Fault) {
        let (kind, on) = (EventKind::ReactorRefused, answered.kind());
        let build = || {
            EventData::ReactorRefused(ReactorRefused::internal_new(
                on,
                answered.data.entity(),
                fault,
            ))
        };
        let WorldData { state, publisher, .. } = &mut *self.parts;
        if on != kind {
            self.publish(kind, build);
        } else if publisher.logged.contains(kind) {
            publisher.log.push(publisher.stamp(state), kind, build);
        }
    }

    #[inline]
    fn call_observer(&mut self, id: ListenerId, event: &Event) {
        let WorldData { state, observers, host, .. } = &mut *self.parts;
        let found = observers.iter_mut().find(|(other, _)| *other == id);
        let (_, observer) = found.expect("a listener with no reaction is among the observers");
        host.recorder.observed();
        let observe = || {
            observer(state, event);
            Ok(())
        };
        if let Err(message) = contain(observe) {
            host.recorder.observer_failed(&message);
            host.failure.record(message);
        }
    }
}
