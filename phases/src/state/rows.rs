//! Finding an entity's values.

use std::sync::Arc;

use maniple_archetypes::{Address, Row};
use maniple_core::formula::attribute::Bounds;
use maniple_core::formula::rare;
use maniple_core::rules::AttributeRule;
use maniple_core::{AttributeId, Context, Entity, Fault};

use super::view::View;
pub(crate) use crate::requests::handles::NOBODY;

/// `fault`, unless `condition` holds.
#[inline]
pub(crate) fn require(condition: bool, fault: Fault) -> Result<(), Fault> {
    if condition { Ok(()) } else { Err(rare(fault)) }
}

/// Where an entity's value of `attribute` is.
#[inline]
pub(crate) fn locate(row: Row, attribute: AttributeId) -> Result<Address, Fault> {
    row.value(attribute).ok_or_else(|| rare(Fault::missing_attribute(attribute)))
}

impl View {
    #[inline]
    pub(crate) fn target_row(&self, target: Entity) -> Result<Row<'_>, Fault> {
        self.storage.row(target).ok_or_else(|| rare(Fault::StaleTarget))
    }

    #[inline]
    pub(crate) fn source_row(&self, source: Entity) -> Result<Row<'_>, Fault> {
        self.storage.row(source).ok_or_else(|| rare(Fault::StaleSource))
    }

    #[inline]
    pub(crate) fn read(&self, row: Row, attribute: AttributeId) -> Result<f32, Fault> {
        Ok(self.storage.read(locate(row, attribute)?))
    }

    /// An attribute's bounds on one entity at this moment.
    #[inline]
    pub(crate) fn bounds(&self, row: Row, rule: &AttributeRule) -> Bounds {
        match rule.ceiling.and_then(|ceiling| row.value(ceiling)) {
            Some(ceiling) => Bounds { max: self.storage.read(ceiling), ..rule.bounds },
            None => rule.bounds,
        }
    }

    /// How many rolls the entity in slot `index` has made.
    #[inline]
    pub(crate) fn roll_count(&self, index: u32) -> u64 {
        match self.rolls.get(index as usize) {
            Some(&count) => count,
            None if index == NOBODY.index() => self.own_rolls,
            None => 0,
        }
    }

    /// The source that a request names, or else the entity that its source actor is bound to.
    #[inline]
    pub(crate) fn resolve_source(
        &self,
        named: Option<Entity>,
        context: Option<&Arc<Context>>,
    ) -> Option<Entity> {
        named.or_else(|| self.actors.entity(context?.source_actor?))
    }
}
