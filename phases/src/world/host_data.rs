//! Host columns and resources.

use bytemuck::Pod;
use maniple_core::{Entity, Error};

use super::World;
use crate::requests::handles::{Column, Resource};
use crate::run::reactor::Reactor;

impl World {
    /// Registers a column for a value of the host's, such as a velocity, or returns the one that
    /// has this name. The world keeps its values with the rest of the state.
    ///
    /// # Errors
    /// `invalid_column` if the name is blank or taken by a type of another size, if `T` is empty or
    /// over 1,024 bytes, or if there are 1,024 columns.
    pub fn register_column<T: Pod>(&mut self, name: &str) -> Result<Column<T>, Error> {
        self.register_column_bytes(name, size_of::<T>()).map(Column::cast)
    }

    /// Registers a column whose values have `size` bytes.
    #[doc(hidden)]
    pub fn register_column_bytes(
        &mut self,
        name: &str,
        size: usize,
    ) -> Result<Column<[u8]>, Error> {
        self.parts.host.recorder.registered_column(name, size);
        self.parts
            .state
            .host_data
            .register_column(name, size, self.id)
            .map_err(|fault| Error::about(fault, name))
    }

    /// Sets an entity's value in a column. An entity that lacks the column gains it, which moves the
    /// entity to another archetype.
    ///
    /// # Errors
    /// `invalid_column` (it is another world's), `stale_target`, `entity_capacity`.
    pub fn set<T: Pod>(
        &mut self,
        entity: Entity,
        column: Column<T>,
        value: T,
    ) -> Result<(), Error> {
        Reactor(self.engine()).set(entity, column, value)
    }

    /// Takes a column from an entity.
    ///
    /// # Errors
    /// `invalid_column` (it is another world's), `stale_target`, `missing_column`, `entity_capacity`.
    pub fn unset<T: ?Sized>(&mut self, entity: Entity, column: Column<T>) -> Result<(), Error> {
        Reactor(self.engine()).unset(entity, column)
    }

    /// Registers one value of the host's, such as its random state. If the name is already
    /// registered, that resource is returned and keeps its value.
    ///
    /// # Errors
    /// `invalid_column` if the name is blank or taken by a type of another size, or if there are
    /// 1,024 resources.
    pub fn register_resource<T: Pod>(
        &mut self,
        name: &str,
        initial: T,
    ) -> Result<Resource<T>, Error> {
        self.register_resource_bytes(name, bytemuck::bytes_of(&initial)).map(Resource::cast)
    }

    #[doc(hidden)]
    pub fn register_resource_bytes(
        &mut self,
        name: &str,
        initial: &[u8],
    ) -> Result<Resource<[u8]>, Error> {
        self.parts.host.recorder.registered_resource(name, initial);
        self.parts
            .state
            .host_data
            .register_resource(name, initial, self.id)
            .map_err(|fault| Error::about(fault, name))
    }

    /// Sets a resource.
    ///
    /// # Errors
    /// `invalid_column` if it is another world's.
    pub fn set_resource<T: Pod>(&mut self, resource: Resource<T>, value: T) -> Result<(), Error> {
        Reactor(self.engine()).set_resource(resource, value)
    }

    #[doc(hidden)]
    pub fn set_bytes(
        &mut self,
        entity: Entity,
        column: Column<[u8]>,
        value: &[u8],
    ) -> Result<(), Error> {
        Reactor(self.engine()).set_bytes(entity, column, value)
    }

    #[doc(hidden)]
    pub fn set_resource_bytes(
        &mut self,
        resource: Resource<[u8]>,
        value: &[u8],
    ) -> Result<(), Error> {
        Reactor(self.engine()).set_resource_bytes(resource, value)
    }
}
