use std::ops::Deref;

use bytemuck::Pod;
use maniple_core::{Entity, Error, RequestId, TemplateId};

use super::engine::Engine;
use super::request::{Queueable, Queued, Request};
use crate::log::events::Events;
use crate::requests::entities::Spawn;
use crate::requests::handles::{Column, Resource};
use crate::state::view::View;

/// What a reactor may do to the world: read it, apply and queue requests, and set host state.
///
/// Each method is the one of the same name on [`World`](crate::World). A direct call is its own
/// transaction, and its events are published before it returns.
pub struct Reactor<'a>(pub(crate) Engine<'a>);

impl Deref for Reactor<'_> {
    type Target = View;

    #[inline]
    fn deref(&self) -> &View {
        &self.0.parts.state
    }
}

impl Reactor<'_> {
    /// Runs `request` now.
    ///
    /// # Errors
    /// The request's faults, or `recursion_limit` under 32 nested listener calls.
    #[inline]
    pub fn apply<R: Request>(&mut self, request: R) -> Result<R::Output, Error> {
        self.0.apply(&request)
    }

    /// Queues `request`. It runs in this tick if its phase is still to begin.
    ///
    /// # Errors
    /// As for [`World::queue`](crate::World::queue).
    #[inline]
    pub fn queue(&mut self, request: impl Queueable) -> Result<RequestId, Error> {
        self.0.queue(request)
    }

    /// Queues requests in order, up to the first refusal.
    #[inline]
    pub fn queue_all(&mut self, requests: impl IntoIterator<Item: Queueable>) -> Queued {
        self.0.queue_all(requests)
    }

    /// Spawns one entity as its template has it.
    ///
    /// # Errors
    /// Those of [`Spawn`].
    pub fn spawn(&mut self, template: TemplateId) -> Result<Entity, Error> {
        self.apply(Spawn::new(template))
    }

    /// Sets an entity's value in a host column.
    ///
    /// # Errors
    /// As for [`World::set`](crate::World::set).
    pub fn set<T: Pod>(
        &mut self,
        entity: Entity,
        column: Column<T>,
        value: T,
    ) -> Result<(), Error> {
        self.set_bytes(entity, column.cast(), bytemuck::bytes_of(&value))
    }

    #[doc(hidden)]
    #[inline]
    pub fn set_bytes(
        &mut self,
        entity: Entity,
        column: Column<[u8]>,
        value: &[u8],
    ) -> Result<(), Error> {
        self.0
            .admit(|data| data.column_place(column.0))
            .and_then(|column| self.0.set_column(entity, column, value))
            .map_err(|fault| self.0.parts.error(fault))
    }

    /// Takes a host column from an entity.
    ///
    /// # Errors
    /// As for [`World::unset`](crate::World::unset).
    pub fn unset<T: ?Sized>(&mut self, entity: Entity, column: Column<T>) -> Result<(), Error> {
        self.0
            .admit(|data| data.column_place(column.0))
            .and_then(|column| self.0.unset_column(entity, column))
            .map_err(|fault| self.0.parts.error(fault))
    }

    /// Sets a host resource.
    ///
    /// # Errors
    /// As for [`World::set_resource`](crate::World::set_resource).
    pub fn set_resource<T: Pod>(&mut self, resource: Resource<T>, value: T) -> Result<(), Error> {
        self.set_resource_bytes(resource.cast(), bytemuck::bytes_of(&value))
    }

    #[doc(hidden)]
    pub fn set_resource_bytes(
        &mut self,
        resource: Resource<[u8]>,
        value: &[u8],
    ) -> Result<(), Error> {
        self.0
            .admit(|data| data.resource_place(resource.0))
            .and_then(|resource| self.0.set_resource(resource, value))
            .map_err(|fault| self.0.parts.error(fault))
    }

    /// How many events wait in the log.
    pub fn logged_events(&self) -> usize {
        self.0.parts.publisher.log.count
    }

    /// Lets a scenario stream its trace from inside a chain of reactions of any length.
    #[doc(hidden)]
    pub fn drain_events(&mut self) -> Events<'_> {
        Events::new(&mut self.0.parts.publisher.log)
    }
}
