//! Entity slots, and the tables that hold their rows.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use maniple_core::formula::rare;
use maniple_core::rules::Rules;
use maniple_core::{AttributeId, Entity, Fault, TemplateId};

use super::layout::{Address, CHUNK_ROWS, Group, Layout, Signature, Stride};
use super::row::{Glance, Row, Slot, TableId};
use crate::memory::Growth;
use crate::memory::{Aligned, prefetch_beyond, prefetch_to_write, with_widest_vectors};

#[derive(Debug)]
struct Table {
    layout: Layout,
    /// The first word of each chunk. An emptied chunk stays for later rows.
    chunks: Vec<u32>,
    rows: u32,
}

crate::clone_in_place!(Table { layout, chunks, rows });

impl Table {
    fn place(&self, row: u32) -> u32 {
        self.chunks[(row / CHUNK_ROWS) as usize] + row % CHUNK_ROWS
    }
}

/// Every entity's slot and row. The chunks of all tables share one arena of words.
#[derive(Debug, Default)]
pub struct Storage {
    slots: Aligned<Slot>,
    free: BinaryHeap<Reverse<u32>>,
    living: usize,
    words: Aligned<u32>,
    tables: Vec<Table>,
    /// Shared, so that a copy of the storage need not allocate its keys.
    by_signature: Arc<HashMap<Signature, TableId, maniple_core::LookupHasher>>,
}

crate::clone_in_place!(Storage { slots, free, living, words, tables, by_signature });

impl Storage {
    /// How many entities live.
    pub fn living(&self) -> usize {
        self.living
    }

    /// One past the highest index that was ever used.
    #[inline]
    pub fn slot_count(&self) -> u32 {
        self.slots.len() as u32
    }

    /// The row of `entity`, unless the handle is stale.
    #[inline(always)]
    pub fn row(&self, entity: Entity) -> Option<Row<'_>> {
        match self.slots.get(entity.index() as usize) {
            Some(slot) if slot.serial == entity.serial() => Some(self.row_in(slot)),
            _ => rare(None),
        }
    }

    /// The entity that lives in slot `index`, and its row.
    #[inline(always)]
    pub fn occupant(&self, index: u32) -> Option<(Entity, Row<'_>)> {
        let slot = self.slots.get(index as usize)?;
        Some((Entity::from_parts(index, slot.serial)?, self.row_in(slot)))
    }

    /// The same, without a look at its table.
    #[inline(always)]
    pub fn glance(&self, index: u32) -> Option<Glance> {
        let &Slot { serial, place, tag_summary, table, template } =
            self.slots.get(index as usize)?;
        Some(Glance {
            entity: Entity::from_parts(index, serial)?,
            table: table.0,
            tag_summary,
            template,
            place,
        })
    }

    /// The slot of `entity`, unless the handle is stale.
    #[inline(always)]
    pub fn find(&self, entity: Entity) -> Option<Glance> {
        let slot = self
            .slots
            .get(entity.index() as usize)
            .filter(|slot| slot.serial == entity.serial())?;
        let &Slot { place, tag_summary, table, template, .. } = slot;
        Some(Glance { entity, table: table.0, tag_summary, template, place })
    }

    /// Where the values of `attribute` are in the table with this number.
    #[inline]
    pub fn stride(&self, table: u16, attribute: AttributeId) -> Option<Stride> {
        *self.tables[usize::from(table)].layout.values.get(attribute.index())?
    }

    /// Where one of its shared columns begins.
    #[inline]
    pub fn group(&self, table: u16, group: Group) -> Option<Stride> {
        self.tables[usize::from(table)].layout.groups[group as usize]
    }

    #[inline(always)]
    fn row_in<'a>(&'a self, slot: &'a Slot) -> Row<'a> {
        Row { slot, layout: &self.tables[usize::from(slot.table.0)].layout }
    }

    /// The number at `address`.
    #[inline(always)]
    pub fn read(&self, address: Address) -> f32 {
        f32::from_bits(self.words[address.0 as usize])
    }

    /// The same, unless that is past every word, as [`Address::NOWHERE`] is.
    #[inline(always)]
    pub fn try_read(&self, address: Address) -> Option<f32> {
        self.words.get(address.0 as usize).copied().map(f32::from_bits)
    }

    /// Replaces the number at `address`.
    #[inline(always)]
    pub fn write(&mut self, address: Address, value: f32) {
        self.words[address.0 as usize] = value.to_bits();
    }

    /// The number at `address`, to read and replace.
    #[inline(always)]
    pub fn number_mut(&mut self, address: Address) -> &mut f32 {
        bytemuck::cast_mut(&mut self.words[address.0 as usize])
    }

    /// All numbers, by the bits of their addresses.
    #[inline]
    pub fn numbers_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.words)
    }

    /// The words of a host column, from [`Row::column`].
    #[inline]
    pub fn column(&self, words: Range<usize>) -> &[u32] {
        &self.words[words]
    }

    /// The same, to write.
    #[inline]
    pub fn column_mut(&mut self, words: Range<usize>) -> &mut [u32] {
        &mut self.words[words]
    }

    /// The length, from 1 to `most`, of the run that starts at the living entity in slot `index`. A
    /// run's entities are in consecutive slots and in consecutive rows of one chunk.
    #[inline]
    pub fn run_length(&self, index: u32, most: u32) -> u32 {
        let Slot { place, table, .. } = self.slots[index as usize];
        let next = self.slots.get(index as usize + 1);
        if next.is_none_or(|next| next.serial == 0 || next.place != place + 1) {
            return 1;
        }
        // The rows past a table's last still name their former owners.
        let table = &self.tables[usize::from(table.0)];
        let (last, chunk_end) = (table.place(table.rows - 1), place | (CHUNK_ROWS - 1));
        let end = if (place..chunk_end).contains(&last) { last } else { chunk_end };
        let owners = &self.words[Stride::OWNER.address(place).0 as usize..];
        let owners = &owners[..(end - place + 1).min(most) as usize];
        let indexes = owners.iter().zip(index..index + owners.len() as u32);
        // Most runs reach their end, and a fold with no branch shows that on vectors.
        if owners.last() == Some(&(index + owners.len() as u32 - 1)) {
            let mut differences = 0;
            with_widest_vectors(
                #[inline(always)]
                || {
                    differences =
                        indexes.clone().fold(0, |bits, (owner, index)| bits | (owner ^ index))
                },
            );
            if differences == 0 {
                return owners.len() as u32;
            }
        }
        indexes.take_while(|(owner, index)| *owner == index).count() as u32
    }

    /// The values of `attribute` in a run of `length` rows from `first`, and the step between them.
    #[inline]
    pub fn run_values(
        &self,
        first: Row,
        attribute: AttributeId,
        length: usize,
    ) -> Option<(&[f32], usize)> {
        let lane = first.stride(attribute)?;
        let (start, step) = (lane.address(first.slot.place).0 as usize, lane.width.get() as usize);
        Some((bytemuck::cast_slice(&self.words[start..=start + (length - 1) * step]), step))
    }

    /// Replaces the tag summary of a living entity.
    #[inline]
    pub fn set_tag_summary(&mut self, index: u32, summary: u32) {
        self.slots[index as usize].tag_summary = summary;
    }

    /// Starts to load slot `index`.
    #[inline(always)]
    pub fn prefetch_slot(&self, index: u32) {
        prefetch_beyond(&self.slots, index as usize);
    }

    /// Starts to load the word at `address`, to write it.
    #[inline(always)]
    pub fn prefetch_word(&self, address: Address) {
        prefetch_to_write(&self.words, address.0 as usize);
    }

    /// Starts to load a shared column of the entity in slot `index`, which should be loaded by now.
    #[inline(always)]
    pub fn prefetch_group(&self, index: u32, group: Group) {
        if let Some((_, Row { slot, layout })) = self.occupant(index)
            && let Some(stride) = layout.groups[group as usize]
        {
            self.prefetch_words(stride.address(slot.place), stride.width());
        }
    }

    /// Starts to load a few words, which can lie across two cache lines.
    #[inline(always)]
    pub fn prefetch_words(&self, first: Address, count: u32) {
        prefetch_beyond(&self.words, first.0 as usize);
        prefetch_beyond(&self.words, first.0 as usize + count as usize - 1);
    }

    /// Starts to load every column of the entity in slot `index`, which should be loaded by now.
    #[inline]
    pub fn prefetch_row(&self, index: u32) {
        if let Some((_, Row { slot, layout })) = self.occupant(index) {
            layout.starts.iter().for_each(|stride| self.prefetch_word(stride.address(slot.place)));
        }
    }

    /// The same for one attribute's value.
    #[inline(always)]
    pub fn prefetch_value(&self, index: u32, attribute: AttributeId) {
        if let Some(address) = self.occupant(index).and_then(|(_, row)| row.value(attribute)) {
            self.prefetch_words(address, 1);
        }
    }

    /// The table for `signature`, which is made if it is new.
    pub fn table(&mut self, signature: &Signature, rules: &Rules) -> Result<TableId, Fault> {
        if let Some(&table) = self.by_signature.get(signature) {
            return Ok(table);
        }
        let table = TableId(u16::try_from(self.tables.len()).or(Err(Fault::EntityCapacity))?);
        Arc::make_mut(&mut self.by_signature).insert(signature.clone(), table);
        self.tables.push(Table {
            layout: Layout::new(signature.clone(), rules),
            chunks: Vec::new(),
            rows: 0,
        });
        Ok(table)
    }

    /// Refuses `rows` more rows in `table` if their words could not be addressed.
    pub fn check_room(&self, table: TableId, rows: usize) -> Result<(), Fault> {
        let row_words = u64::from(self.tables[usize::from(table.0)].layout.row_words);
        let words = (rows as u64).saturating_add(CHUNK_ROWS.into()).saturating_mul(row_words);
        let fits = words.saturating_add(self.words.len() as u64) <= u64::from(u32::MAX);
        if fits { Ok(()) } else { Err(Fault::EntityCapacity) }
    }

    /// Gives the lowest free slot a new row in `table`. The caller must write all of the row.
    pub fn spawn(&mut self, table: TableId, template: TemplateId) -> Result<Entity, Fault> {
        self.check_room(table, 1)?;
        let index = self.free.pop().map_or(self.slot_count(), |Reverse(index)| index);
        if index == self.slot_count() {
            self.slots.push(Slot::default());
        }
        let serial = self.slots[index as usize].place + 1;
        let place = self.add_row(table, index);
        let template = template.to_bits() as u16;
        self.slots[index as usize] = Slot { serial, place, tag_summary: 0, table, template };
        self.living += 1;
        Entity::from_parts(index, serial).ok_or(Fault::EntityCapacity)
    }

    /// The serial of the entity that lives, or last lived, in slot `index`.
    #[inline]
    pub fn last_serial(&self, index: u32) -> u32 {
        let slot = &self.slots[index as usize];
        if slot.serial == 0 { slot.place } else { slot.serial }
    }

    /// Each slot's [last serial](Self::last_serial) and, if an entity lives there, the index of its template.
    #[inline]
    pub fn serials_and_templates(&self) -> impl Iterator<Item = (u32, Option<u16>)> {
        self.slots.iter().map(|slot| match slot.serial {
            0 => (slot.place, None),
            serial => (serial, Some(slot.template)),
        })
    }

    /// Makes room for more of the like.
    pub fn expect(&mut self, growth: &mut Growth) {
        growth.of_aligned(&mut self.slots);
        growth.of_aligned(&mut self.words);
    }

    /// Adds a free slot whose last entity had `serial`.
    pub fn append_vacant(&mut self, serial: u32) {
        if serial < u32::MAX {
            self.free.push(Reverse(self.slot_count()));
        }
        self.slots.push(Slot { place: serial, ..Slot::default() });
    }

    /// Adds a slot with a new row in `table`. The caller must write all of the row.
    #[inline]
    pub fn append_living(
        &mut self,
        table: TableId,
        template: TemplateId,
        serial: u32,
    ) -> Result<Entity, Fault> {
        self.check_room(table, 1)?;
        let entity = Entity::from_parts(self.slot_count(), serial).ok_or(Fault::EntityCapacity)?;
        let (place, template) = (self.add_row(table, entity.index()), template.to_bits() as u16);
        self.slots.push(Slot { serial, place, table, template, ..Slot::default() });
        self.living += 1;
        Ok(entity)
    }

    /// Gives `entity`, whose slot must be free, a new row in `table`. The caller must write all of the
    /// row. It is for a storage whose handles another one issues, so it keeps no list of free slots.
    pub fn occupy(&mut self, entity: Entity, table: TableId, template: TemplateId) {
        let index = entity.index();
        assert!(self.occupant(index).is_none(), "the slot is free");
        self.free.clear();
        self.slots.lengthen(index as usize + 1, Slot::default());
        let (serial, place) = (entity.serial(), self.add_row(table, index));
        let template = template.to_bits() as u16;
        self.slots[index as usize] = Slot { serial, place, tag_summary: 0, table, template };
        self.living += 1;
    }

    /// Where the values and the bases are in the table with this number.
    pub fn number_strides(&self, table: u16) -> impl Iterator<Item = Stride> {
        let Layout { values, bases, .. } = &self.tables[usize::from(table)].layout;
        let pairs = values.iter().zip(bases);
        pairs.flat_map(|(&value, &base)| [value, base.filter(|_| base != value)]).flatten()
    }

    /// How many words all chunks have.
    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    /// For each chunk that has rows, the index of each row's entity.
    pub fn owners_by_chunk(&self) -> impl Iterator<Item = &[u32]> {
        self.tables.iter().flat_map(|table| {
            (0..table.rows).step_by(CHUNK_ROWS as usize).map(|row| {
                let first = Stride::OWNER.address(table.place(row)).0 as usize;
                &self.words[first..][..CHUNK_ROWS.min(table.rows - row) as usize]
            })
        })
    }

    /// How many archetypes there are.
    pub fn table_count(&self) -> usize {
        self.tables.len()
    }

    /// Frees a living entity's slot, or retires it if its serials are spent. Returns the index of
    /// the entity whose row moved into the gap.
    pub fn destroy(&mut self, entity: Entity) -> u32 {
        let slot = self.slots[entity.index() as usize];
        let moved = self.remove_row(slot.table, slot.place);
        self.slots[entity.index() as usize] = Slot { place: entity.serial(), ..Slot::default() };
        if entity.serial() < u32::MAX {
            self.free.push(Reverse(entity.index()));
        }
        self.living -= 1;
        moved
    }

    /// Moves a living entity to another table, with all that both have. The caller must write the
    /// rest. Returns the index of the entity whose row moved into the gap.
    pub fn relocate(&mut self, entity: Entity, table: TableId) -> Result<u32, Fault> {
        self.check_room(table, 1)?;
        let old = self.slots[entity.index() as usize];
        let place = self.add_row(table, entity.index());
        let [from, to] = [old.table, table].map(|table| &self.tables[usize::from(table.0)].layout);
        let numbers = from.values.iter().zip(&to.values).chain(from.bases.iter().zip(&to.bases));
        for (from, to) in numbers.filter_map(|(from, to)| from.zip(*to)) {
            copy(&mut self.words, from.address(old.place), to.address(place), 1);
        }
        for (from, to) in
            from.columns.iter().zip(&to.columns).filter_map(|(from, to)| from.zip(*to))
        {
            copy(&mut self.words, from.address(old.place), to.address(place), from.width.get());
        }
        let moved = self.remove_row(old.table, old.place);
        self.slots[entity.index() as usize] = Slot { table, place, ..old };
        Ok(moved)
    }

    fn add_row(&mut self, table: TableId, owner: u32) -> u32 {
        let table = &mut self.tables[usize::from(table.0)];
        if table.rows == table.chunks.len() as u32 * CHUNK_ROWS {
            table.chunks.push(self.words.len() as u32);
            let length = self.words.len() + (table.layout.row_words * CHUNK_ROWS) as usize;
            self.words.lengthen(length, 0);
        }
        let place = table.place(table.rows);
        table.rows += 1;
        self.words[Stride::OWNER.address(place).0 as usize] = owner;
        place
    }

    /// Fills the gap with the table's last row, and returns that row's owner.
    fn remove_row(&mut self, table: TableId, gap: u32) -> u32 {
        let table = &mut self.tables[usize::from(table.0)];
        table.rows -= 1;
        let last = table.place(table.rows);
        for lane in &table.layout.starts {
            copy(&mut self.words, lane.address(last), lane.address(gap), lane.width.get());
        }
        let owner = self.words[Stride::OWNER.address(gap).0 as usize];
        self.slots[owner as usize].place = gap;
        owner
    }

    /// Frees spare capacity.
    pub fn shrink(&mut self) {
        self.slots.shrink_to_fit();
        self.free.shrink_to_fit();
        self.words.shrink_to_fit();
    }
}

fn copy(words: &mut [u32], from: Address, to: Address, count: u32) {
    for word in 0..count {
        words[(to.0 + word) as usize] = words[(from.0 + word) as usize];
    }
}

#[cfg(test)]
mod tests {
    use maniple_core::Definitions;

    use super::*;

    #[test]
    fn a_slot_whose_serials_are_spent_is_retired() {
        let mut storage = Storage::default();
        let table = storage.table(&Signature::default(), Definitions::new().rules()).unwrap();
        let spawn = |storage: &mut Storage| storage.spawn(table, TemplateId::from_bits(0)).unwrap();
        let first = spawn(&mut storage);
        storage.destroy(first);
        storage.slots[0].place = u32::MAX - 1;
        let last = spawn(&mut storage);
        storage.destroy(last);
        assert_eq!((last.index(), last.serial()), (0, u32::MAX));
        assert_eq!(spawn(&mut storage).to_string(), "1:1");
    }
}
