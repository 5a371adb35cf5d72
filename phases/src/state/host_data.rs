//! The host's own columns and resources, which the world keeps as plain words.

use std::marker::PhantomData;
use std::num::NonZeroU32;

use bytemuck::Pod;
use maniple_core::Fault;

const LARGEST_COLUMN_BYTES: usize = 1024;
const MOST_OF_A_KIND: usize = 1024;

macro_rules! handles {
    ($($(#[$meta:meta])* $type:ident,)+) => {$(
        $(#[$meta])*
        pub struct $type<T>(pub(crate) u16, PhantomData<fn() -> T>);

        impl<T> Clone for $type<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $type<T> {}

        impl<T> std::fmt::Debug for $type<T> {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.debug_tuple(stringify!($type)).field(&self.0).finish()
            }
        }
    )+};
}

handles! {
    /// A value of the host's that each entity may have, from
    /// [`World::register_column`](crate::World::register_column). It belongs to that world.
    Column,
    /// One value of the host's, from [`World::register_resource`](crate::World::register_resource).
    /// It belongs to that world.
    Resource,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct HostData {
    /// The name of each column, and its size in bytes.
    pub columns: Vec<(String, usize)>,
    pub resources: Vec<(String, Vec<u8>)>,
}

/// The place of `name` in `entries`, to which `fresh` is added if the name is new.
fn intern<T>(entries: &mut Vec<(String, T)>, name: &str, fresh: T) -> Result<u16, Fault> {
    if let Some(place) = entries.iter().position(|entry| entry.0.eq_ignore_ascii_case(name)) {
        return Ok(place as u16);
    }
    if name.trim().is_empty() || entries.len() == MOST_OF_A_KIND {
        return Err(Fault::InvalidColumn);
    }
    entries.push((name.to_owned(), fresh));
    Ok(entries.len() as u16 - 1)
}

impl HostData {
    pub fn register_column<T: Pod>(&mut self, name: &str) -> Result<Column<T>, Fault> {
        if !(1..=LARGEST_COLUMN_BYTES).contains(&size_of::<T>()) {
            return Err(Fault::InvalidColumn);
        }
        let column = Column(intern(&mut self.columns, name, size_of::<T>())?, PhantomData);
        self.column_width(column.0, size_of::<T>()).and(Ok(column))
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
        let place = intern(&mut self.resources, name, bytemuck::bytes_of(&initial).to_vec())?;
        let resource = Resource(place, PhantomData);
        self.resource(resource).and(Ok(resource))
    }

    pub fn resource<T: Pod>(&self, resource: Resource<T>) -> Result<T, Fault> {
        let (_, bytes) = self.resources.get(usize::from(resource.0)).ok_or(Fault::InvalidColumn)?;
        bytemuck::try_pod_read_unaligned(bytes).or(Err(Fault::InvalidColumn))
    }

    pub fn set_resource(&mut self, resource: u16, value: &[u8]) -> Result<(), Fault> {
        let found = self.resources.get_mut(usize::from(resource));
        let (_, bytes) =
            found.filter(|found| found.1.len() == value.len()).ok_or(Fault::InvalidColumn)?;
        bytes.copy_from_slice(value);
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
