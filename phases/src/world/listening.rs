//! Listeners, the log, policies and the receiver. None of them is part of the state.

use maniple_core::{Error, Event, EventKinds, Fault, HostError};

use super::World;
use crate::host::policy::Policy;
use crate::host::receiver::{ReceivedEffect, Reception};
use crate::host::stages::StageQuery;
use crate::log::events::Events;
use crate::log::slices::Logged;
use crate::run::listeners::ListenerId;
use crate::run::reactor::Reactor;
use crate::state::view::View;

impl World {
    /// Calls `observer` with each event of these kinds, once its transaction has committed.
    ///
    /// Listeners run in the order of their registration, which is no way to give rules a priority.
    pub fn observe(
        &mut self,
        kinds: impl Into<EventKinds>,
        observer: impl FnMut(&View, &Event) + Send + Sync + 'static,
    ) -> ListenerId {
        let id = self.listeners.add(kinds.into(), None);
        self.parts.observers.push((id, Box::new(observer)));
        self.record_hosts();
        self.parts.publisher.listened = self.listeners.kinds();
        id
    }

    /// Like [`observe`](Self::observe), for a listener that changes the world. It is called again
    /// for the events of its own direct calls.
    ///
    /// A refusal that it passes on with `?` is published as `reactor_refused`, and the world goes on.
    /// Any other error stops the world, as [`World`] describes.
    pub fn react(
        &mut self,
        kinds: impl Into<EventKinds>,
        reactor: impl Fn(&mut Reactor, &Event) -> Result<(), HostError> + Send + Sync + 'static,
    ) -> ListenerId {
        let id = self.listeners.add(kinds.into(), Some(Box::new(reactor)));
        self.record_hosts();
        self.parts.publisher.listened = self.listeners.kinds();
        id
    }

    /// Removes an observer or a reactor.
    ///
    /// # Errors
    /// `not_found` if it is not registered.
    pub fn remove_listener(&mut self, id: ListenerId) -> Result<(), Error> {
        let removed = self.listeners.remove(id);
        self.parts.observers.retain(|(other, _)| *other != id);
        self.parts.publisher.listened = self.listeners.kinds();
        self.record_hosts();
        if removed { Ok(()) } else { Err(Fault::NotFound.into()) }
    }

    /// Logs these kinds of event from now on, and no others. At first none is logged.
    pub fn log_events(&mut self, kinds: impl Into<EventKinds>) {
        self.parts.publisher.logged = kinds.into();
    }

    /// Sets how many events the log holds, which at first is any number. A full log drops new events,
    /// and counts them in [`dropped_events`](Self::dropped_events).
    pub fn set_log_capacity(&mut self, events: usize) {
        self.parts.publisher.log.capacity = events;
    }

    /// How many events wait in the log.
    pub fn logged_events(&self) -> usize {
        self.parts.publisher.log.count
    }

    /// How many events a full log has dropped in this world's life.
    pub fn dropped_events(&self) -> u64 {
        self.parts.publisher.log.dropped
    }

    /// Lends the logged events as a slice for each kind, which is quicker to read than
    /// [`drain_events`](Self::drain_events). They stay in the log until they are drained or cleared.
    #[inline]
    pub fn logged(&self) -> Logged<'_> {
        Logged(&self.parts.publisher.log)
    }

    /// Empties the log.
    pub fn clear_events(&mut self) {
        self.parts.publisher.log.clear();
    }

    /// Takes the logged events, in the order of their publication.
    pub fn drain_events(&mut self) -> Events<'_> {
        Events::new(&mut self.parts.publisher.log)
    }

    /// Adds a policy that every hit must pass, after those already registered.
    ///
    /// # Errors
    /// `duplicate_policy` if `id` is taken, whatever its ASCII case; `too_many_policies` past 16.
    pub fn register_policy(&mut self, id: &str, policy: impl Policy) -> Result<(), Error> {
        self.parts
            .host
            .policies
            .register(id, policy)
            .map(|()| self.record_hosts())
            .map_err(|fault| Error::about(fault, id))
    }

    /// Removes a policy. The others keep their order.
    ///
    /// # Errors
    /// `policy_not_registered`.
    pub fn unregister_policy(&mut self, id: &str) -> Result<(), Error> {
        self.parts
            .host
            .policies
            .unregister(id)
            .map(|()| self.record_hosts())
            .map_err(|fault| Error::about(fault, id))
    }

    /// Registers the function that damage stages with the op `host` and this `name` call, in place of
    /// any earlier one. It returns the damage after the stage, and must depend on its query alone.
    pub fn register_stage(
        &mut self,
        name: &str,
        function: impl Fn(&StageQuery<'_>) -> f32 + Send + Sync + 'static,
    ) {
        _ = self.unregister_stage(name);
        self.parts.host.stages.by_name.push((name.to_owned(), Box::new(function)));
        self.record_hosts();
    }

    /// Removes a stage function.
    ///
    /// # Errors
    /// `not_found` if none has this name.
    pub fn unregister_stage(&mut self, name: &str) -> Result<(), Error> {
        let stages = &mut self.parts.host.stages;
        let place = stages.position(name).ok_or_else(|| Error::about(Fault::NotFound, name))?;
        drop(stages.by_name.remove(place));
        self.record_hosts();
        Ok(())
    }

    /// Sets whether the outcome of a hit with stages lists what each did. That takes an allocation
    /// for each hit, so at first it does not.
    pub fn set_stage_listing(&mut self, listed: bool) {
        self.parts.host.stages.listed = listed;
    }

    /// Sets the receiver, which takes the instant effects that are aimed at unbound actors. A refusal
    /// that it passes on rejects the effect. Any other error stops the world, as [`World`] describes.
    pub fn set_receiver(
        &mut self,
        receiver: impl FnMut(&View, &ReceivedEffect) -> Result<Reception, HostError>
        + Send
        + Sync
        + 'static,
    ) {
        self.parts.host.receiver = Some(Box::new(receiver));
        self.record_hosts();
    }

    /// Removes the receiver.
    ///
    /// # Errors
    /// `not_found` if there is none.
    pub fn remove_receiver(&mut self) -> Result<(), Error> {
        drop(self.parts.host.receiver.take().ok_or(Fault::NotFound)?);
        self.record_hosts();
        Ok(())
    }
}
