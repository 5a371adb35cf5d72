use bytemuck::Pod;
use maniple_archetypes::{Signature, TableId};
use maniple_core::formula::{all_finite, finite, unsigned_zero};
use maniple_core::rules::{Rules, TemplateRule};
use maniple_core::{AttributeId, Entity, EntitySpawned, EventData, EventKind, Fault, TemplateId};

use crate::engine::Engine;
use crate::request::Execute;
use crate::state::write_words;
use crate::transaction::require;
use crate::{Column, Request, View};

/// Makes an entity from a template, in the lowest free slot. It publishes only `entity_spawned`.
///
/// Faults: `definition_changed`, `non_finite`, `missing_attribute` (the template lacks one that is
/// given a value), `invalid_column`, `entity_capacity`.
#[derive(Clone, Debug, PartialEq)]
pub struct Spawn {
    pub(crate) template: TemplateId,
    pub(crate) position: [f32; 3],
    pub(crate) attributes: Vec<(AttributeId, f32)>,
    /// In order of column.
    pub(crate) columns: Vec<(u16, Vec<u8>)>,
}

impl Spawn {
    /// An entity as `template` has it, at the origin.
    pub fn new(template: TemplateId) -> Self {
        Self { template, position: [0.0; 3], attributes: Vec::new(), columns: Vec::new() }
    }

    /// Sets the position. It is ignored if the template has none.
    #[must_use]
    pub fn with_position(self, position: [f32; 3]) -> Self {
        Self { position, ..self }
    }

    /// Sets a start value in place of the template's. It is clamped to the attribute's bounds.
    #[must_use]
    pub fn with_attribute(mut self, attribute: AttributeId, value: f32) -> Self {
        self.attributes.retain(|&(other, _)| other != attribute);
        self.attributes.push((attribute, value));
        self
    }

    /// Gives the entity a value in a host column.
    #[must_use]
    pub fn with_column<T: Pod>(mut self, column: Column<T>, value: T) -> Self {
        let bytes = bytemuck::bytes_of(&value).to_vec();
        match self.columns.binary_search_by_key(&column.0, |given| given.0) {
            Ok(place) => self.columns[place].1 = bytes,
            Err(place) => self.columns.insert(place, (column.0, bytes)),
        }
        self
    }
}

impl Request for Spawn {
    type Output = Entity;
}

impl Execute<Entity> for Spawn {
    fn execute(&self, engine: &mut Engine) -> Result<Entity, Fault> {
        let table = engine.prepare_spawn(self, 1)?;
        engine.spawn_into(table, self)
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [None, None]
    }
}

impl View {
    /// Writes the first value of an attribute, whose ceiling is already written.
    #[inline]
    pub(crate) fn start_attribute(
        &mut self,
        rules: &Rules,
        entity: Entity,
        attribute: AttributeId,
        value: f32,
    ) {
        let Some(row) = self.storage.row(entity) else { return };
        let value = self.bounds(row, &rules.attributes[attribute.index()]).clamp(value);
        for address in [row.base(attribute), row.value(attribute)].into_iter().flatten() {
            self.storage.write(address, value);
        }
    }

    fn table_for(
        &mut self,
        rules: &Rules,
        spawn: &Spawn,
        template: &TemplateRule,
        signature: &mut Signature,
    ) -> Result<TableId, Fault> {
        let known = self.template_tables.get(spawn.template.index()).copied().flatten();
        if let Some(table) = known.filter(|_| spawn.columns.is_empty()) {
            return Ok(table);
        }
        signature.attributes.clear();
        signature.attributes.extend(template.attributes.iter().map(|&(attribute, _)| attribute));
        signature.attributes.sort_unstable();
        signature.columns.clear();
        for (column, bytes) in &spawn.columns {
            signature.columns.push((*column, self.host_data.column_width(*column, bytes.len())?));
        }
        // A replay's spawns were not made by `with_column`.
        require(
            signature.columns.is_sorted_by(|left, right| left.0 < right.0),
            Fault::InvalidColumn,
        )?;
        let table = self.storage.table(signature, rules)?;
        if spawn.columns.is_empty() {
            self.template_tables
                .resize(self.template_tables.len().max(spawn.template.index() + 1), None);
            self.template_tables[spawn.template.index()] = Some(table);
        }
        Ok(table)
    }
}

impl Engine<'_> {
    pub(crate) fn spawn_many(&mut self, spawn: &Spawn, count: usize) -> Result<Vec<Entity>, Fault> {
        let table = self.prepare_spawn(spawn, count)?;
        let mut entities = Vec::with_capacity(count);
        for _ in 0..count {
            self.parts.host.failure.check()?;
            entities.push(self.spawn_into(table, spawn)?);
        }
        Ok(entities)
    }

    /// Checks all that `count` spawns need, and finds their table.
    fn prepare_spawn(&mut self, spawn: &Spawn, count: usize) -> Result<TableId, Fault> {
        let template = self.rules.current(spawn.template)?;
        require(!template.position || all_finite(spawn.position), Fault::NonFinite)?;
        for &(attribute, value) in &spawn.attributes {
            finite(value)?;
            require(
                template.attributes.iter().any(|start| start.0 == attribute),
                Fault::missing_attribute(attribute),
            )?;
        }
        let state = &mut self.parts.state;
        let table =
            state.table_for(self.rules, spawn, template, &mut self.parts.scratch.signature)?;
        require(
            count.saturating_add(state.len()) <= self.rules.limits.entities as usize,
            Fault::EntityCapacity,
        )?;
        state.storage.check_room(table, count).and(Ok(table))
    }

    fn spawn_into(&mut self, table: TableId, spawn: &Spawn) -> Result<Entity, Fault> {
        let (state, rules) = (&mut self.parts.state, self.rules);
        let template = rules.of(spawn.template);
        require(state.len() < rules.limits.entities as usize, Fault::EntityCapacity)?;
        let entity = state.storage.spawn(table, spawn.template)?;
        for &(attribute, usual) in &template.attributes {
            let given = spawn.attributes.iter().find(|given| given.0 == attribute);
            state.start_attribute(rules, entity, attribute, given.map_or(usual, |given| given.1));
        }
        for (column, bytes) in &spawn.columns {
            if let Some(words) = state.target_row(entity)?.column(*column) {
                write_words(state.storage.column_mut(words), bytes);
            }
        }
        if template.position {
            state.positions.set(entity, spawn.position.map(unsigned_zero));
        }
        state.storage.set_tag_summary(
            entity.index(),
            state.tags.summary(entity.index(), template, &rules.tags),
        );
        self.parts.scratch.touched.mark(entity.index());
        let event =
            || EventData::EntitySpawned(EntitySpawned::internal_new(entity, spawn.template));
        if rules.triggered.contains(EventKind::EntitySpawned) {
            self.transact(|transaction| {
                transaction.emit(EventKind::EntitySpawned, |_| event());
                Ok(())
            })?;
        } else {
            self.publish(EventKind::EntitySpawned, event);
        }
        Ok(entity)
    }
}
