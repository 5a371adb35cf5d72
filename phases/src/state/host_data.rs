//! The host's own columns and resources, which the world keeps as plain words.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;

use maniple_core::Fault;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::requests::handles::{Column, Handle, Resource, WorldId, key_of};

const LARGEST_COLUMN_BYTES: usize = 1024;
const MOST_OF_A_KIND: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct HostData {
    /// The name of each column, and its size in bytes.
    pub columns: Vec<(Arc<str>, usize)>,
    /// The name of each resource, and where its value is in `values`.
    pub resources: Vec<(Arc<str>, Range<usize>)>,
    pub values: Vec<u8>,
    /// Which handles each column takes. Like the next, it is not stored or hashed.
    column_guards: Vec<Guard>,
    resource_guards: Vec<Guard>,
}

maniple_archetypes::clone_in_place!(HostData {
    columns,
    resources,
    values,
    column_guards,
    resource_guards
});

/// Which handles a column or a resource takes.
#[derive(Clone, Copy, Debug)]
struct Guard {
    key: u64,
    /// The bits of a handle's key that count. One that came with another world's state takes the handles
    /// of any world, because a save or a replay does not say which world wrote it.
    mask: u64,
}

const ANY_WORLD: u64 = u32::MAX as u64;

impl Guard {
    fn new(name: &str, bytes: usize, owner: Option<WorldId>) -> Self {
        let digest = xxh3_64_with_seed(name.to_ascii_lowercase().as_bytes(), bytes as u64);
        match owner {
            Some(world) => Self { key: key_of(digest as u32, world), mask: u64::MAX },
            None => Self { key: digest & ANY_WORLD, mask: ANY_WORLD },
        }
    }

    fn handle(self, place: u16, world: WorldId) -> Handle {
        Handle { place, key: key_of(self.key as u32, world) }
    }
}

/// The place that `handle` stands for, if the guard there takes it.
#[inline]
fn admit(guards: &[Guard], handle: Handle) -> Result<u16, Fault> {
    let takes = |guard: &&Guard| (guard.key ^ handle.key) & guard.mask == 0;
    let guard = guards.get(usize::from(handle.place)).filter(takes);
    guard.map(|_| handle.place).ok_or(Fault::InvalidColumn)
}

/// The place of `name` in `entries`, to which `fresh` is added if the name is new.
fn intern<T>(entries: &mut Vec<(Arc<str>, T)>, name: &str, fresh: T) -> Result<u16, Fault> {
    if let Some(place) = entries.iter().position(|entry| entry.0.eq_ignore_ascii_case(name)) {
        return Ok(place as u16);
    }
    if name.trim().is_empty() || entries.len() == MOST_OF_A_KIND {
        return Err(Fault::InvalidColumn);
    }
    entries.push((name.into(), fresh));
    Ok(entries.len() as u16 - 1)
}

impl HostData {
    /// The place of the column that `handle` stands for. It refuses another world's handle.
    #[inline]
    pub fn column_place(&self, handle: Handle) -> Result<u16, Fault> {
        admit(&self.column_guards, handle)
    }

    /// The place of the resource that `handle` stands for. It refuses another world's handle.
    #[inline]
    pub fn resource_place(&self, handle: Handle) -> Result<u16, Fault> {
        admit(&self.resource_guards, handle)
    }

    /// Refuses `handles` unless each stands for a column.
    #[inline]
    pub fn check_columns(&self, handles: impl IntoIterator<Item = Handle>) -> Result<(), Fault> {
        handles.into_iter().try_for_each(|handle| self.column_place(handle).map(drop))
    }

    /// Makes this the data of `world`. What another world registered then takes the handles of both.
    pub fn adopt(&mut self, world: WorldId) {
        for guard in self.column_guards.iter_mut().chain(&mut self.resource_guards) {
            if guard.key != key_of(guard.key as u32, world) {
                guard.mask = ANY_WORLD;
            }
        }
    }

    pub fn register_column(
        &mut self,
        name: &str,
        bytes: usize,
        world: WorldId,
    ) -> Result<Column<[u8]>, Fault> {
        let place = self.intern_column(name, bytes, Some(world))?;
        Ok(Column(self.column_guards[usize::from(place)].handle(place, world), PhantomData))
    }

    /// Finds or adds a column that a save or a replay names.
    pub fn add_column(&mut self, name: &str, bytes: usize) -> Result<u16, Fault> {
        self.intern_column(name, bytes, None)
    }

    fn intern_column(
        &mut self,
        name: &str,
        bytes: usize,
        owner: Option<WorldId>,
    ) -> Result<u16, Fault> {
        if !(1..=LARGEST_COLUMN_BYTES).contains(&bytes) {
            return Err(Fault::InvalidColumn);
        }
        let column = intern(&mut self.columns, name, bytes)?;
        if self.columns.len() > self.column_guards.len() {
            self.column_guards.push(Guard::new(name, bytes, owner));
        }
        self.column_width(column, bytes).and(Ok(column))
    }

    /// A column's width in words, if it holds values of `bytes` bytes.
    #[inline]
    pub fn column_width(&self, column: u16, bytes: usize) -> Result<NonZeroU32, Fault> {
        let found = self.columns.get(usize::from(column)).filter(|column| column.1 == bytes);
        found.and(NonZeroU32::new(bytes.div_ceil(4) as u32)).ok_or(Fault::InvalidColumn)
    }

    pub fn register_resource(
        &mut self,
        name: &str,
        initial: &[u8],
        world: WorldId,
    ) -> Result<Resource<[u8]>, Fault> {
        let place = self.intern_resource(name, initial, Some(world))?;
        Ok(Resource(self.resource_guards[usize::from(place)].handle(place, world), PhantomData))
    }

    /// Finds or adds a resource that a save or a replay names.
    pub fn add_resource(&mut self, name: &str, initial: &[u8]) -> Result<u16, Fault> {
        self.intern_resource(name, initial, None)
    }

    fn intern_resource(
        &mut self,
        name: &str,
        initial: &[u8],
        owner: Option<WorldId>,
    ) -> Result<u16, Fault> {
        let (known, start) = (self.resources.len(), self.values.len());
        let resource = intern(&mut self.resources, name, start..start + initial.len())?;
        if self.resources.len() > known {
            self.values.extend_from_slice(initial);
            self.resource_guards.push(Guard::new(name, initial.len(), owner));
        }
        self.place(resource, initial.len()).and(Ok(resource))
    }

    /// Where a resource's value is, if it has `bytes` bytes.
    fn place(&self, resource: u16, bytes: usize) -> Result<Range<usize>, Fault> {
        let place = self.resources.get(usize::from(resource)).map(|found| found.1.clone());
        place.filter(|place| place.len() == bytes).ok_or(Fault::InvalidColumn)
    }

    pub fn resource(&self, resource: Handle, bytes: usize) -> Result<&[u8], Fault> {
        Ok(&self.values[self.place(self.resource_place(resource)?, bytes)?])
    }

    pub fn set_resource(&mut self, resource: u16, value: &[u8]) -> Result<(), Fault> {
        let place = self.place(resource, value.len())?;
        self.values[place].copy_from_slice(value);
        Ok(())
    }
}

/// Fills a column's words with `bytes`, and the rest of the last word with zeros.
#[inline]
pub(crate) fn write_words(words: &mut [u32], bytes: &[u8]) {
    // A vector is the usual value, and a copy of a known length needs no call.
    if let (Ok(words), Ok(bytes)) =
        (<&mut [u32; 3]>::try_from(&mut *words), <&[u8; 12]>::try_from(bytes))
    {
        *words = bytemuck::cast(*bytes);
        return;
    }
    if let Some(last) = words.last_mut() {
        *last = 0;
    }
    bytemuck::cast_slice_mut(words)[..bytes.len()].copy_from_slice(bytes);
}
