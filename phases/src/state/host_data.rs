//! The host's own columns and resources, which the world keeps as plain words.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use maniple_core::Fault;

use crate::requests::handles::{Column, Resource};

const LARGEST_COLUMN_BYTES: usize = 1024;
const MOST_OF_A_KIND: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct HostData {
    /// The name of each column, and its size in bytes.
    pub columns: Vec<(Arc<str>, usize)>,
    /// The name of each resource, and where its value is in `values`.
    pub resources: Vec<(Arc<str>, Range<usize>)>,
    pub values: Vec<u8>,
}

maniple_archetypes::clone_in_place!(HostData { columns, resources, values });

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
    pub fn register_column<T: Pod>(&mut self, name: &str) -> Result<Column<T>, Fault> {
        Ok(Column(self.add_column(name, size_of::<T>())?, PhantomData))
    }

    pub fn add_column(&mut self, name: &str, bytes: usize) -> Result<u16, Fault> {
        if !(1..=LARGEST_COLUMN_BYTES).contains(&bytes) {
            return Err(Fault::InvalidColumn);
        }
        let column = intern(&mut self.columns, name, bytes)?;
        self.column_width(column, bytes).and(Ok(column))
    }

    /// A column's width in words, if it holds values of `bytes` bytes.
    #[inline]
    pub fn column_width(&self, column: u16, bytes: usize) -> Result<NonZeroU32, Fault> {
        let found = self.columns.get(usize::from(column)).filter(|column| column.1 == bytes);
        found.and(NonZeroU32::new(bytes.div_ceil(4) as u32)).ok_or(Fault::InvalidColumn)
    }

    pub fn register_resource<T: Pod>(
        &mut self,
        name: &str,
        initial: T,
    ) -> Result<Resource<T>, Fault> {
        Ok(Resource(self.add_resource(name, bytemuck::bytes_of(&initial))?, PhantomData))
    }

    pub fn add_resource(&mut self, name: &str, initial: &[u8]) -> Result<u16, Fault> {
        let (known, start) = (self.resources.len(), self.values.len());
        let resource = intern(&mut self.resources, name, start..start + initial.len())?;
        if self.resources.len() > known {
            self.values.extend_from_slice(initial);
        }
        self.place(resource, initial.len()).and(Ok(resource))
    }

    /// Where a resource's value is, if it has `bytes` bytes.
    fn place(&self, resource: u16, bytes: usize) -> Result<Range<usize>, Fault> {
        let place = self.resources.get(usize::from(resource)).map(|found| found.1.clone());
        place.filter(|place| place.len() == bytes).ok_or(Fault::InvalidColumn)
    }

    pub fn resource<T: Pod>(&self, resource: Resource<T>) -> Result<T, Fault> {
        Ok(bytemuck::pod_read_unaligned(&self.values[self.place(resource.0, size_of::<T>())?]))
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
    if let Some(last) = words.last_mut() {
        *last = 0;
    }
    bytemuck::cast_slice_mut(words)[..bytes.len()].copy_from_slice(bytes);
}
