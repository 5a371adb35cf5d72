//! A unit's story, as data.

use std::collections::VecDeque;
use std::sync::Arc;

use maniple_core::{DamageOutcome, Definitions, EffectId, Entity, TemplateId};
use maniple_phases::AttributeBreakdown;

use super::arithmetic::HitStep;

/// The health and the last hits of one unit. It prints as text for people.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Story {
    /// Whom it is about.
    pub unit: Entity,
    /// What the unit was made from, unless it never existed.
    pub template: Option<TemplateId>,
    /// A tick, and health at its end: first as the watch began, then for each tick that changed it.
    pub health: Vec<(u64, f32)>,
    /// How many hits it took in all.
    pub hit_count: u64,
    /// The last of them, oldest first.
    pub hits: VecDeque<HitStory>,
    /// How often an effect's `changes` lowered its health.
    pub drain_count: u64,
    /// The last of those, oldest first.
    pub drains: VecDeque<DrainStory>,
    pub(super) definitions: Arc<Definitions>,
    /// How many hits are kept, and how many drains.
    pub(super) most_kept: usize,
}

/// One loss of health to an effect's `changes`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrainStory {
    /// Its tick.
    pub tick: u64,
    /// The effect.
    pub effect: EffectId,
    /// The effect's source.
    pub source: Option<Entity>,
    /// The source's template, unless there was no source or it was gone.
    pub attacker: Option<TemplateId>,
    /// Health before it.
    pub before: f32,
    /// Health after it.
    pub after: f32,
    /// How many hits the unit had taken by then.
    pub hits_before: u64,
}

/// One hit that landed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitStory {
    /// Its tick.
    pub tick: u64,
    /// The attacker's template, unless there was no attacker or it was gone.
    pub attacker: Option<TemplateId>,
    /// The attacker's owner, if it is a summon, and the owner's template unless it was gone.
    pub owner: Option<(Entity, Option<TemplateId>)>,
    /// The critical roll, if the hit had a chance.
    pub roll: f32,
    /// The attacker, the cause and every number of the result.
    pub outcome: DamageOutcome,
    /// The formula, from the amount to health.
    pub steps: Vec<HitStep>,
    /// The attacker's attributes that had modifiers as the hit landed. An effect or a projectile
    /// captured its power earlier.
    pub attacker_modifiers: Vec<AttributeBreakdown>,
    /// The same for the unit.
    pub target_modifiers: Vec<AttributeBreakdown>,
}
