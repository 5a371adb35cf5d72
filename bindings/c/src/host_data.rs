//! Your own plain data, kept with the world's state. Callbacks can read it, and listeners that react can write it.

use std::ffi::{c_char, c_void};

use maniple::{Column, Fault, Resource};

use crate::arrays::Array;
use crate::boundary::{Status, bad, entity, items, put, text};
use crate::changing;
use crate::types::*;
use crate::world::{ManipleWorld, enter, read, whole};

/// A value of yours that each entity may have. Copy it whole, and do not fill it in yourself.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleColumn {
    /// Tells which world it is of.
    pub key: u64,
    /// Tells which one it is.
    pub place: u32,
    /// The bytes of a value.
    pub value_size: u32,
}

/// One value of yours. Copy it whole, and do not fill it in yourself.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleResource {
    /// Tells which world it is of.
    pub key: u64,
    /// Tells which one it is.
    pub place: u32,
    /// The bytes of a value.
    pub value_size: u32,
}

macro_rules! handles {
    ($($own:ident $engine:ident,)+) => {$(
        impl $own {
            fn of(handle: $engine<[u8]>, size: usize) -> Status<Self> {
                let (place, key) = handle.to_parts();
                Ok(Self { key, place: place.into(), value_size: size.try_into().map_err(|_| bad("size"))? })
            }

            pub(crate) fn handle(self) -> $engine<[u8]> {
                $engine::from_parts(self.place.try_into().unwrap_or(u16::MAX), self.key)
            }

            pub(crate) fn size(self) -> usize {
                self.value_size as usize
            }
        }
    )+};
}

handles! {
    ManipleColumn Column,
    ManipleResource Resource,
}

fn total(count: usize, size: usize) -> Status<usize> {
    count.checked_mul(size).ok_or_else(|| bad("count"))
}

/// Registers a column whose values have `size` bytes, from 1 to 1,024, or finds the one with this name. The bytes
/// are hashed and saved as they are, so a value must have no padding and no pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_register_column(
    world: *mut ManipleWorld,
    name: *const c_char,
    size: usize,
    column: *mut ManipleColumn,
) -> i32 {
    unsafe {
        whole(world, |own| {
            put(column, "column", || {
                ManipleColumn::of(own.world.register_column_bytes(text(name, "name")?, size)?, size)
            })
        })
    }
}

/// Sets the values of `count` entities, which lie side by side in `values`. An entity that lacks the column gains
/// it. If an entity is stale, none is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_set_column(
    world: *mut ManipleWorld,
    column: ManipleColumn,
    entities: *const u64,
    count: usize,
    values: *const c_void,
) -> i32 {
    unsafe {
        enter(world, |held| {
            changing!(held, |engine| {
                engine.check_column(column.handle(), column.size())?;
                let entities = items(entities, count, "entities")?.iter().map(|&bits| entity(bits));
                let values = items(values.cast::<u8>(), total(count, column.size())?, "values")?;
                entities.clone().try_for_each(|entity| engine.entity(entity).map(drop))?;
                let mut pairs = entities.zip(values.chunks(column.size()));
                Ok(pairs.try_for_each(|(entity, value)| {
                    engine.set_bytes(entity, column.handle(), value)
                })?)
            })
        })
    }
}

/// Takes a column from an entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_unset_column(
    world: *mut ManipleWorld,
    column: ManipleColumn,
    target: ManipleEntity,
) -> i32 {
    unsafe {
        enter(world, |held| {
            changing!(held, |engine| Ok(engine.unset(entity(target), column.handle())?))
        })
    }
}

/// Reads the values of `count` entities into `values`, side by side. `found` gets whether each has one, and the
/// value of one that has none is zeros. If `found` is null, such an entity gives an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_read_column(
    world: *const ManipleWorld,
    column: ManipleColumn,
    entities: *const u64,
    count: usize,
    values: *mut c_void,
    found: *mut bool,
) -> i32 {
    unsafe {
        read(world, |view| {
            view.check_column(column.handle(), column.size())?;
            let entities = items(entities, count, "entities")?;
            let (values, size) = (values.cast::<u8>(), column.size());
            Array::new(values, total(count, size)?, "values")?;
            for (place, &bits) in entities.iter().enumerate() {
                let value =
                    view.get(entity(bits)).and_then(|unit| unit.get_bytes(column.handle(), size));
                match value {
                    Some(value) => {
                        values.add(place * size).copy_from_nonoverlapping(value.as_ptr(), size)
                    }
                    None if found.is_null() => {
                        view.entity(entity(bits))?;
                        return Err(Fault::MissingColumn.into());
                    }
                    None => values.add(place * size).write_bytes(0, size),
                }
                if !found.is_null() {
                    found.add(place).write(value.is_some());
                }
            }
            Ok(())
        })
    }
}

/// Registers a resource with the `size` bytes at `initial`, or finds the one with this name, which keeps its value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_register_resource(
    world: *mut ManipleWorld,
    name: *const c_char,
    initial: *const c_void,
    size: usize,
    resource: *mut ManipleResource,
) -> i32 {
    unsafe {
        whole(world, |own| {
            put(resource, "resource", || {
                let (name, initial) =
                    (text(name, "name")?, items(initial.cast(), size, "initial")?);
                ManipleResource::of(own.world.register_resource_bytes(name, initial)?, size)
            })
        })
    }
}

/// Sets a resource.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_set_resource(
    world: *mut ManipleWorld,
    resource: ManipleResource,
    value: *const c_void,
) -> i32 {
    unsafe {
        enter(world, |held| {
            changing!(held, |engine| {
                let value = items(value.cast(), resource.size(), "value")?;
                Ok(engine.set_resource_bytes(resource.handle(), value)?)
            })
        })
    }
}

/// Reads a resource.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_read_resource(
    world: *const ManipleWorld,
    resource: ManipleResource,
    value: *mut c_void,
) -> i32 {
    unsafe {
        read(world, |view| {
            let own = view.resource_bytes(resource.handle(), resource.size())?;
            Array::new(value.cast::<u8>(), own.len(), "value")?.fill(own.iter().copied());
            Ok(())
        })
    }
}
