use maniple_core::{Event, EventKinds, HostError};

use super::engine::{Engine, WorldData};
use super::reactor::Reactor;
use crate::host::failure::contain;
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

    pub fn reactor_kinds(&self) -> impl Iterator<Item = EventKinds> {
        self.list.iter().filter(|listener| listener.reaction.is_some()).map(|reactor| reactor.kinds)
    }

    pub fn kinds(&self) -> EventKinds {
        self.list.iter().fold(EventKinds::NONE, |kinds, listener| kinds | listener.kinds)
    }
}

impl Engine<'_> {
    pub(super) fn notify(&mut self, event: &Event) {
        let Self { rules, listeners, .. } = *self;
        for listener in
            listeners.list.iter().filter(|listener| listener.kinds.contains(event.kind()))
        {
            if self.parts.host.failure.check().is_err() {
                return;
            }
            let result = match &listener.reaction {
                Some(reaction) => {
                    self.parts.depth += 1;
                    let mut reactor = Reactor(Engine { rules, listeners, parts: self.parts });
                    let result = contain(|| reaction(&mut reactor, event));
                    self.parts.depth -= 1;
                    self.parts.host.recorder.returned();
                    result
                }
                None => {
                    let WorldData { state, observers, .. } = &mut *self.parts;
                    let observer = observers.iter_mut().find(|(id, _)| *id == listener.id);
                    contain(|| {
                        if let Some((_, observer)) = observer {
                            observer(state, event);
                        }
                        Ok(())
                    })
                }
            };
            if let Err(message) = result {
                self.parts.host.failure.record(message);
            }
        }
    }
}
