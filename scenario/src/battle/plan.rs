//! A battle as the driver runs it: checked, with ids in place of names.

use maniple_core::rules::SourceValue;
use maniple_core::{AbilityId, AttributeId, DamageId, TagId, TemplateId};

use super::file::{Aim, Formation};
use crate::Ruleset;

/// The most hits in one attack.
pub(super) const MOST_HITS: u32 = 256;

#[derive(Debug)]
pub(crate) struct Plan {
    pub ruleset: Ruleset,
    pub health: AttributeId,
    pub seed: u64,
    pub tick_limit: u64,
    pub armies: Vec<String>,
    pub orders: Vec<Orders>,
    pub squads: Vec<Squad>,
    /// The sum of the squads' counts.
    pub units: usize,
}

/// The units that one group takes from one template.
#[derive(Debug)]
pub(crate) struct Squad {
    pub army: usize,
    /// A place in [`Plan::orders`].
    pub orders: usize,
    pub template: TemplateId,
    pub count: usize,
    /// Those that the template is granted, by priority.
    pub abilities: Vec<Choice>,
}

/// What the units of one group share.
#[derive(Clone, Debug)]
pub(crate) struct Orders {
    pub attributes: Vec<(AttributeId, f32)>,
    pub formation: Formation,
    pub turn_nanoseconds: u64,
    pub attack: Option<Attack>,
}

#[derive(Clone, Debug)]
pub(crate) struct Attack {
    pub definition: DamageId,
    pub amount: SourceValue,
    pub hits: SourceValue,
    pub penetration: f32,
    pub shield_bypass: f32,
    pub blocks: Vec<TagId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub ability: AbilityId,
    /// `None` if the ability takes no target.
    pub aim: Option<Aim>,
}
