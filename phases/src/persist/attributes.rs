//! An entity's attributes, as they are gathered, written and read.
//!
//! A file lists the names of an archetype's attributes once, as a *shape*, with the first entity that
//! has it. Each entity then has only the number of its shape, and its values.

use std::ops::{Deref, DerefMut};

use maniple_archetypes::{Glance, Row, Stride};
use maniple_core::AttributeId;
use maniple_core::archive::Kind;

use super::names::Keys;
use crate::codec::error::{Loaded, invalid};
use crate::codec::field::{Field, Label, Sink, fields, write_items};
use crate::codec::names::Space;
use crate::codec::reader::Reader;

pub(crate) struct SavedAttribute {
    pub attribute: AttributeId,
    pub value: f32,
    pub base: f32,
}

fields!(SavedAttribute { attribute, value, base });

/// One of these serves all the entities of a save, because it remembers their shapes.
#[derive(Default)]
pub(crate) struct SavedAttributes {
    list: Vec<SavedAttribute>,
    /// Shapes are numbered by their first use.
    shape: usize,
    is_new_shape: bool,
    /// Those that have been read.
    shapes: Vec<Vec<AttributeId>>,
}

impl SavedAttributes {
    /// Entities with the same number most likely have the same attributes.
    pub fn shape(&self) -> usize {
        self.shape
    }
}

impl Deref for SavedAttributes {
    type Target = Vec<SavedAttribute>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.list
    }
}

impl DerefMut for SavedAttributes {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.list
    }
}

impl Field for SavedAttributes {
    #[inline(always)]
    fn write(&self, label: Label, sink: &mut impl Sink) {
        if !sink.is_file() {
            return self.list.write(label, sink);
        }
        sink.number(label, self.shape as u64);
        if self.is_new_shape {
            let names = (self.len(), self.iter());
            write_items(label, names, sink, |own, sink| own.attribute.write("", sink));
        }
        for own in &self.list {
            sink.float("value", own.value.to_bits());
            sink.float("base", own.base.to_bits());
        }
    }

    fn read(reader: &mut Reader) -> Loaded<Self> {
        let mut attributes = Self::default();
        attributes.read_over(reader).and(Ok(attributes))
    }

    #[inline(always)]
    fn read_over(&mut self, reader: &mut Reader) -> Loaded<()> {
        if reader.format == 1 {
            return reader.aside(|reader| self.list.read_over(reader));
        }
        self.shape = u32::read(reader)? as usize;
        if self.shape == self.shapes.len() {
            self.shapes.push(reader.aside(Vec::read)?);
        }
        let names = self.shapes.get(self.shape);
        let names =
            names.ok_or_else(|| invalid("an entity has attributes that it does not list"))?;
        let (numbers, _) = reader.take(8 * names.len())?.as_chunks::<8>();
        self.list.clear();
        self.list.extend(names.iter().zip(numbers).map(|(&attribute, &bytes)| {
            let bits = u64::from_le_bytes(bytes);
            let [value, base] = [bits as u32, (bits >> 32) as u32].map(f32::from_bits);
            SavedAttribute { attribute, value, base }
        }));
        Ok(())
    }
}

/// Where the values and the bases of one table lie, in the order of their keys.
struct Shape {
    number: usize,
    lanes: Vec<(AttributeId, [Stride; 2])>,
}

#[derive(Default)]
pub(super) struct Shapes {
    by_table: Vec<Option<Shape>>,
    count: usize,
}

impl Shapes {
    #[inline(always)]
    pub fn gather(&mut self, keys: &Keys, slot: Glance, row: Row, saved: &mut SavedAttributes) {
        let table = usize::from(slot.table);
        saved.is_new_shape = self.by_table.get(table).is_none_or(Option::is_none);
        if saved.is_new_shape {
            self.add(keys, table, row);
        }
        let Shape { number, lanes } = self.by_table[table].as_ref().expect("it has been added");
        saved.shape = *number;
        saved.list.clear();
        saved.list.extend(lanes.iter().map(|&(attribute, lanes)| {
            let [value, base] = lanes.map(|lane| keys.state.storage.read(slot.address(lane)));
            SavedAttribute { attribute, value, base }
        }));
    }

    #[cold]
    fn add(&mut self, keys: &Keys, table: usize, row: Row) {
        let attributes = row.signature().attributes.iter();
        let mut lanes = Vec::from_iter(attributes.map(|&own| (own, lanes_of(row, own))));
        lanes.sort_unstable_by_key(|own| keys.of(Space::Name(Kind::Attribute), own.0.to_bits()));
        self.by_table.resize_with(self.by_table.len().max(table + 1), || None);
        self.by_table[table] = Some(Shape { number: self.count, lanes });
        self.count += 1;
    }
}

/// The lanes of the values and of the bases of an attribute that `row` has.
pub(super) fn lanes_of(row: Row, attribute: AttributeId) -> [Stride; 2] {
    [row.stride(attribute), row.base_stride(attribute)].map(|lane| lane.expect("the row has it"))
}
