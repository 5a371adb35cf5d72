//! The host's columns and resources as bytes, and positions in bulk.

use maniple::Resource;
use maniple_c::adapter::entity;
use maniple_c::changing;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::arrays::{Column, bytes};
use crate::errors::{Result, invalid};
use crate::world::World;

/// The two parts of a column's or a resource's handle, and the bytes of a value.
type Handle = (u16, u64, usize);

pub fn describe(module: &Bound<PyModule>) -> PyResult<()> {
    add!(module: register_column set_column unset_column read_column register_resource
        set_resource resource set_positions);
    Ok(())
}

fn column((place, key, _): Handle) -> maniple::Column<[u8]> {
    maniple::Column::from_parts(place, key)
}

fn handles(entities: &Bound<PyAny>) -> Result<Vec<maniple::Entity>> {
    let rows = entities.len()?;
    let entities = Column::new(entities, rows)?;
    Ok((0..rows).map(|row| entity(entities.get(row))).collect())
}

#[pyfunction]
fn register_column(world: &World, name: &str, size: usize) -> Result<Handle> {
    let (place, key) =
        world.whole(|own| Ok(own.world.register_column_bytes(name, size)?))?.to_parts();
    Ok((place, key, size))
}

/// If an entity is stale, none is set.
#[pyfunction]
fn set_column(world: &World, handle: Handle, entities: &Bound<PyAny>, values: &[u8]) -> Result {
    let entities = handles(entities)?;
    if Some(values.len()) != entities.len().checked_mul(handle.2) {
        return Err(invalid("there must be one value for each entity"));
    }
    world.change(|held| {
        changing!(held, |engine| {
            engine.check_column(column(handle), handle.2)?;
            entities.iter().try_for_each(|&entity| engine.entity(entity).map(drop))?;
            let mut pairs = entities.iter().zip(values.chunks(handle.2));
            Ok(pairs
                .try_for_each(|(&entity, value)| engine.set_bytes(entity, column(handle), value))?)
        })
    })
}

#[pyfunction]
fn unset_column(world: &World, handle: Handle, target: u64) -> Result {
    world.change(|held| changing!(held, |engine| Ok(engine.unset(entity(target), column(handle))?)))
}

/// The values, with zeros where there is none, and whether each entity has one.
#[pyfunction]
fn read_column(
    world: &World,
    handle: Handle,
    entities: &Bound<PyAny>,
) -> Result<[Py<PyByteArray>; 2]> {
    let (py, entities) = (entities.py(), handles(entities)?);
    world.read(|view| {
        view.check_column(column(handle), handle.2)?;
        let found = entities.iter().map(|&own| view.get(own)?.get_bytes(column(handle), handle.2));
        let values = PyByteArray::new_with(py, entities.len() * handle.2, |all| {
            let pairs = all.chunks_mut(handle.2).zip(found.clone());
            pairs.for_each(|(place, value)| {
                value.into_iter().for_each(|own| place.copy_from_slice(own))
            });
            Ok(())
        })?;
        Ok([values.unbind(), bytes(py, found.map(|value| value.is_some()))?])
    })
}

#[pyfunction]
fn register_resource(world: &World, name: &str, initial: &[u8]) -> Result<Handle> {
    let resource = world.whole(|own| Ok(own.world.register_resource_bytes(name, initial)?))?;
    let (place, key) = resource.to_parts();
    Ok((place, key, initial.len()))
}

#[pyfunction]
fn set_resource(world: &World, handle: Handle, value: &[u8]) -> Result {
    let resource = Resource::from_parts(handle.0, handle.1);
    world.change(|held| changing!(held, |engine| Ok(engine.set_resource_bytes(resource, value)?)))
}

#[pyfunction]
fn resource(world: &World, handle: Handle) -> Result<Vec<u8>> {
    let resource = Resource::from_parts(handle.0, handle.1);
    world.read(|view| Ok(view.resource_bytes(resource, handle.2)?.to_vec()))
}

#[pyfunction]
fn set_positions(world: &World, entities: &Bound<PyAny>, axes: [Bound<PyAny>; 3]) -> Result {
    let entities = handles(entities)?;
    let [x, y, z] = axes.each_ref().map(|axis| Column::new(axis, entities.len()));
    let axes = [x?, y?, z?];
    let positions = (0..entities.len()).map(|row| axes.each_ref().map(|axis| axis.get(row)));
    let positions = Vec::from_iter(positions);
    world.whole(|own| Ok(own.world.set_positions(&entities, &positions)?))
}
