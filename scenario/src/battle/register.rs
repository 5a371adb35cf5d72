//! Every unit that was ever deployed, by number and by handle.

use std::collections::BTreeMap;

use maniple_archetypes::prefetch;
use maniple_core::Entity;

const NOBODY: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    pub entity: Entity,
    /// A place in the plan's squads.
    pub squad: u32,
    /// Whether it has fallen, or its army is beaten.
    pub is_out: bool,
}

#[derive(Default)]
pub(super) struct Register {
    /// By number, which is the order of deployment.
    pub records: Vec<Record>,
    /// By entity index, the number of the unit that last had it.
    numbers: Vec<u32>,
    /// The numbers of units whose index a later wave took.
    displaced: BTreeMap<Entity, u32>,
}

impl Register {
    pub(super) fn with_capacity(units: usize) -> Self {
        let (records, numbers) = (Vec::with_capacity(units), Vec::with_capacity(units));
        Self { records, numbers, ..Self::default() }
    }

    pub(super) fn add(&mut self, entity: Entity, squad: u32) {
        let index = entity.index() as usize;
        if index >= self.numbers.len() {
            self.numbers.resize(index + 1, NOBODY);
        }
        let earlier = std::mem::replace(&mut self.numbers[index], self.records.len() as u32);
        if let Some(displaced) = self.records.get(earlier as usize) {
            self.displaced.insert(displaced.entity, earlier);
        }
        self.records.push(Record { entity, squad, is_out: false });
    }

    /// One more than the greatest entity index that a unit has had.
    pub(super) fn indexes(&self) -> usize {
        self.numbers.len()
    }

    /// The number of the unit that last had `index`.
    #[inline]
    pub(super) fn number_at(&self, index: u32) -> u32 {
        self.numbers.get(index as usize).copied().unwrap_or(NOBODY)
    }

    /// Starts to load the record of the unit that last had `index`.
    #[inline]
    pub(super) fn prefetch(&self, index: u32) {
        prefetch(&self.records, self.number_at(index) as usize);
    }

    /// The number and the record of the unit that has or had this handle.
    #[inline]
    pub(super) fn find(&self, entity: Entity) -> Option<(u32, &Record)> {
        let latest = self.number_at(entity.index());
        let number = match self.records.get(latest as usize) {
            Some(record) if record.entity == entity => latest,
            _ => *self.displaced.get(&entity)?,
        };
        Some((number, &self.records[number as usize]))
    }
}
