use maniple_core::{DamageId, Entity, TemplateId};
use maniple_phases::AttributeBreakdown;

use super::workings::Workings;

/// What is known of a hit only before it lands.
pub(super) struct Approach {
    pub key: (u64, Option<Entity>, f32, DamageId),
    pub attacker: Option<TemplateId>,
    pub roll: f32,
    pub penetration: f32,
    pub shield_bypass: f32,
    /// What the definition's `shield` attribute held.
    pub shield: f32,
    pub owner: Option<(Entity, Option<TemplateId>)>,
    pub modifiers: [Vec<AttributeBreakdown>; 2],
    pub workings: Workings,
}
