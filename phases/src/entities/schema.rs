//! Gaining and losing attributes and host columns, which moves an entity between archetypes.
//! A move cannot be undone, so each of these is a whole transaction.

use maniple_archetypes::Signature;
use maniple_core::formula::finite;
use maniple_core::{AttributeId, Entity, Fault};

use crate::Request;
use crate::attributes::locate;
use crate::engine::Engine;
use crate::request::Execute;
use crate::state::write_words;
use crate::transaction::{Transaction, require};

/// Gives an entity another attribute. Like a spawn's start values, it is clamped and publishes nothing.
///
/// Faults: `stale_target`, `unknown_id`, `non_finite`, `duplicate_attribute`, `missing_attribute`
/// (the attribute that is its maximum), `entity_capacity`.
#[derive(Clone, Debug, PartialEq)]
pub struct AddAttribute {
    pub(crate) target: Entity,
    pub(crate) attribute: AttributeId,
    pub(crate) value: f32,
}

impl AddAttribute {
    /// Adds `attribute` with this start value.
    pub fn new(target: Entity, attribute: AttributeId, value: f32) -> Self {
        Self { target, attribute, value }
    }
}

impl Request for AddAttribute {
    type Output = ();
}

impl Execute<()> for AddAttribute {
    fn execute(&self, engine: &mut Engine) -> Result<(), Fault> {
        let Self { target, attribute, value } = *self;
        engine.transact(|transaction| {
            let row = transaction.state.target_row(target)?;
            let rule =
                transaction.rules.attributes.get(attribute.index()).ok_or(Fault::UnknownId)?;
            finite(value)?;
            require(row.value(attribute).is_none(), Fault::duplicate_attribute(attribute))?;
            rule.ceiling.map(|ceiling| locate(row, ceiling)).transpose()?;
            transaction.reshape(target, |signature| signature.attributes.push(attribute))?;
            transaction.state.start_attribute(transaction.rules, target, attribute, value);
            Ok(())
        })
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [None, Some(self.target)]
    }
}

/// Takes an attribute from an entity. Requests and pulses that then miss it fail with
/// `missing_attribute`.
///
/// Faults: `stale_target`, `missing_attribute`, `attribute_in_use` (an instance modifies or follows it, or it is
/// the maximum of another of the entity's), `entity_capacity`.
#[derive(Clone, Debug, PartialEq)]
pub struct RemoveAttribute {
    pub(crate) target: Entity,
    pub(crate) attribute: AttributeId,
}

impl RemoveAttribute {
    /// Removes `attribute`.
    pub fn new(target: Entity, attribute: AttributeId) -> Self {
        Self { target, attribute }
    }
}

impl Request for RemoveAttribute {
    type Output = ();
}

impl Execute<()> for RemoveAttribute {
    fn execute(&self, engine: &mut Engine) -> Result<(), Fault> {
        let Self { target, attribute } = *self;
        engine.transact(|transaction| {
            let (state, rules) = (&*transaction.state, transaction.rules);
            let row = state.target_row(target)?;
            locate(row, attribute)?;
            let bounds = rules.attributes[attribute.index()]
                .followers
                .iter()
                .any(|&other| row.value(other).is_some());
            let modified = (state.effects.instances.iter(target.index()))
                .flat_map(|(_, instance)| &rules.of(instance.effect()).persistence.modifiers)
                .any(|modifier| {
                    modifier.attribute == attribute || modifier.follows.contains(&attribute)
                });
            require(!bounds && !modified, Fault::attribute_in_use(attribute))?;
            transaction.reshape(target, |signature| {
                signature.attributes.retain(|&other| other != attribute)
            })
        })
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [None, Some(self.target)]
    }
}

impl Transaction<'_> {
    fn reshape(&mut self, entity: Entity, edit: impl FnOnce(&mut Signature)) -> Result<(), Fault> {
        let mut signature = self.state.target_row(entity)?.signature().clone();
        edit(&mut signature);
        signature.attributes.sort_unstable();
        signature.columns.sort_unstable();
        let table = self.state.storage.table(&signature, self.rules)?;
        self.touched.mark(self.state.storage.relocate(entity, table)?);
        self.touched.mark(entity.index());
        self.state.depletion.note(entity);
        Ok(())
    }

    #[inline]
    pub fn set_column(&mut self, entity: Entity, column: u16, value: &[u8]) -> Result<(), Fault> {
        let row = self.state.target_row(entity)?;
        let width = self.state.host_data.column_width(column, value.len())?;
        if row.column(column).is_none() {
            self.reshape(entity, |signature| signature.columns.push((column, width)))?;
        }
        let words = self.state.target_row(entity)?.column(column).ok_or(Fault::MissingColumn)?;
        write_words(self.state.storage.column_mut(words), value);
        Ok(())
    }

    pub fn unset_column(&mut self, entity: Entity, column: u16) -> Result<(), Fault> {
        self.state.target_row(entity)?.column(column).ok_or(Fault::MissingColumn)?;
        self.reshape(entity, |signature| signature.columns.retain(|&(other, _)| other != column))
    }
}
