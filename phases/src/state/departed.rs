//! The remains of destroyed entities, so that what they set going keeps its source.
//!
//! Only remains that an instance, a zone or a flight refers to are state. The others linger until a sweep, and
//! no rule can reach them.

use std::collections::HashMap;

use maniple_core::Entity;

use crate::requests::remains::Remains;

#[derive(Debug, Default)]
pub(crate) struct Departed {
    /// It is for look-up only, and is never iterated.
    pub(super) places: HashMap<Entity, u32, maniple_core::LookupHasher>,
    /// Those beyond the count of `places` only keep their buffers.
    pub(super) records: Vec<Remains>,
    /// How many the last sweep kept.
    pub(super) kept: usize,
    /// Working space for a sweep.
    pub(super) referred: Vec<(u32, Entity)>,
}

maniple_archetypes::clone_in_place!(Departed { places, records, kept, referred });

impl Departed {
    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn get(&self, entity: Entity) -> Option<&Remains> {
        self.places.get(&entity).map(|&place| &self.records[place as usize])
    }

    /// The place of a record for `entity`, to overwrite.
    pub(super) fn place_for(&mut self, entity: Entity) -> usize {
        let count = self.places.len();
        self.records.resize_with(self.records.len().max(count + 1), Remains::default);
        *self.places.entry(entity).or_insert(count as u32) as usize
    }
}
