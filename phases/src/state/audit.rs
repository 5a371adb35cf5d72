//! What effects did that no event tells: the rolls that they missed, and who changed an attribute.
//!
//! `attribute_changed` has the sum of a transaction and no source, so a drain cannot be credited from it.

use maniple_core::{AbilityId, AttributeId, EffectId, Entity, TemplateId};

/// One thing that an effect did, in a transaction that has committed.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AuditRow {
    pub effect: EffectId,
    pub source: Option<Entity>,
    pub target: Entity,
    pub action: AuditedAction,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AuditedAction {
    /// Its `when` was asked. An instant effect that applies and only hits has no row, since it has an event.
    Tried { ability: Option<AbilityId>, applies: bool, is_target_dead: bool },
    /// One of its `changes` moved a value. The template is the source's, while that exists.
    Changed { attribute: AttributeId, old: f32, new: f32, template: Option<TemplateId> },
}

/// It is no part of a save, a hash or a checkpoint.
#[derive(Debug, Default)]
pub(crate) struct Audit {
    pub is_on: bool,
    /// How many rows came before those of this tick.
    pub earlier: u64,
    pub rows: Vec<AuditRow>,
}

impl Clone for Audit {
    fn clone(&self) -> Self {
        Self::default()
    }

    /// A world that is restored goes on being audited.
    fn clone_from(&mut self, _: &Self) {
        self.forget();
    }
}

impl Audit {
    #[inline]
    pub fn forget(&mut self) {
        self.earlier += self.rows.len() as u64;
        self.rows.clear();
    }
}
