//! Definitions as the engine runs them: checked, with ids in place of names.
//!
//! A field means what the field of the same name in the authored definition means.
#![allow(missing_docs)]

mod ability;
mod area;
mod attribute;
mod check;
mod damage;
mod effect;
mod expression;
mod lives;
mod magnitude;
mod modifier;
mod parser;
mod persistence;
mod program;
mod projectile;
mod reroll;
mod review;
mod scope;
mod shape;
mod stage;
mod steps;
mod template;
mod trigger;
mod ward;

pub use ability::{AbilityRule, ChannelRule, ChargeRule, EffectLists};
pub use area::{AreaRule, FilterRule, MOST_JUMPS};
pub use attribute::AttributeRule;
pub(crate) use attribute::require_constant_maximum;
pub use damage::{DamageRule, HitRule, MOST_CARRIED, Rolling, SourceValue};
pub use effect::{ChangeRule, EffectRule};
pub use lives::{Life, Likelihood, Lives};
pub use magnitude::{LinkedMagnitude, MagnitudeRule, TimeRule};
pub use modifier::ModifierRule;
pub(crate) use parser::is_in_word;
pub use persistence::{Persistence, StackingRule};
pub use program::{Program, Step};
pub use projectile::{ChainRule, ProjectileRule, ShotRule};
pub use reroll::Reroll;
pub use review::{Review, Stir};
pub use stage::{StageAction, StageRule};
pub use steps::{AbilityChangeRule, DispelRule, MoveRule, SummonRule};
pub use template::TemplateRule;
pub(crate) use trigger::values_of;
pub use trigger::{Subject, TriggerRule};
pub use ward::{Round, WardRule};

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use crate::names::Names;
use crate::{
    AbilityDefinition, AbilityId, AttributeDefinition, AttributeId, DamageDefinition, DamageId,
    EffectDefinition, EffectId, EventKinds, Fault, Limits, NameSlot, ProjectileDefinition,
    ProjectileId, ReadSet, Registry, TableDefinition, TagTree, TemplateDefinition, TemplateId,
    VersionIndex,
};

#[derive(Clone, Debug)]
pub struct Rules {
    pub limits: Limits,
    pub tags: TagTree,
    pub attributes: Vec<AttributeRule>,
    pub damage: Registry<DamageDefinition, DamageRule>,
    pub projectiles: Registry<ProjectileDefinition, ProjectileRule>,
    pub effects: Registry<EffectDefinition, EffectRule>,
    pub abilities: Registry<AbilityDefinition, AbilityRule>,
    pub templates: Registry<TemplateDefinition, TemplateRule>,
    pub(crate) attribute_names: Names,
    pub(crate) authored_attributes: Vec<AttributeDefinition>,
    pub(crate) params: Names,
    pub(crate) groups: Names,
    /// Whether a definition may name one that has only its name so far.
    pub(crate) names_are_coming: bool,
    pub(crate) modifier_groups: Names,
    pub(crate) table_names: Names,
    pub(crate) tables: Vec<Arc<TableDefinition>>,
    lives: OnceLock<Lives>,
    /// The first attribute that a damage definition named as `health`.
    pub first_health: Option<AttributeId>,
    /// The summary bits of every death tag that there has been.
    signs_of_death: u64,
    /// The kinds of event that some trigger is on. This and the flags below only spare work.
    pub triggered: EventKinds,
    /// Those that some trigger is on as their target, and as their source.
    pub triggered_as: [EventKinds; 2],
    /// Whether a change of tags can suspend an instance or interrupt a lifecycle.
    pub heeds_tags: bool,
    /// The attributes that have consequences.
    pub consequential: ReadSet,
    pub has_grant_params: bool,
    pub has_immunities: bool,
    pub has_pulsing_hits: bool,
    pub has_auras: bool,
    pub has_wards: bool,
    pub has_reviews: bool,

    has_area_readers: bool,
    area_readers: OnceLock<BTreeSet<NameSlot>>,
    /// No template's radius is greater.
    pub widest_body: f32,
    /// Whether a hit's `health` can be other than its target's one life.
    pub has_doubtful_lives: bool,
    pub grants_triggers: bool,
    /// Whether the live modifiers of retired versions could close a circle on one entity.
    pub has_circles: bool,
}

impl Rules {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            limits,
            tags: TagTree::new(),
            attributes: Vec::new(),
            damage: Registry::new("damage definition"),
            projectiles: Registry::new("projectile"),
            effects: Registry::new("effect"),
            abilities: Registry::new("ability"),
            templates: Registry::new("template"),
            attribute_names: Names::new("attribute"),
            authored_attributes: Vec::new(),
            params: Names::new("parameter"),
            groups: Names::new("cooldown group"),
            names_are_coming: false,
            modifier_groups: Names::new("modifier group"),
            table_names: Names::new("table"),
            tables: Vec::new(),
            triggered: EventKinds::NONE,
            triggered_as: [EventKinds::NONE; 2],
            heeds_tags: false,
            consequential: ReadSet::NONE,
            has_grant_params: false,
            has_immunities: false,
            has_pulsing_hits: false,
            has_auras: false,
            has_wards: false,
            has_reviews: false,
            has_area_readers: false,
            area_readers: OnceLock::new(),
            widest_body: 0.0,
            has_doubtful_lives: false,
            lives: OnceLock::new(),
            first_health: None,
            signs_of_death: 0,
            grants_triggers: false,
            has_circles: false,
        }
    }

    /// The rule of a version that the engine holds, current or retired.
    #[inline(always)]
    pub fn of<I: RuleId>(&self, version: impl Held<Id = I>) -> &I::Rule {
        I::registry(self).rule(version.held().number().into())
    }

    /// The id of a version that the state holds.
    #[inline(always)]
    pub fn id<I: RuleId>(&self, index: VersionIndex<I>) -> I {
        I::from_version(I::registry(self).id_at(index.number()))
    }

    /// The rule of an id that a request holds, which must be current.
    #[inline(always)]
    pub fn current<I: RuleId>(&self, id: I) -> Result<&I::Rule, Fault> {
        I::registry(self).current_rule(id.version()).ok_or_else(|| self.why_not_current(id))
    }

    #[cold]
    fn why_not_current<I: RuleId>(&self, id: I) -> Fault {
        match I::registry(self).was_issued(id.version()) {
            true => Fault::DefinitionChanged,
            false => Fault::UnknownId,
        }
    }

    /// The current version of a name that another definition refers to.
    #[inline(always)]
    pub fn resolve<I: RuleId>(&self, slot: NameSlot) -> Result<I, Fault> {
        I::registry(self).resolve(slot).map(I::from_version).ok_or(Fault::DefinitionChanged)
    }
}

/// An id or an index of a version that is held.
pub trait Held: Copy {
    type Id: RuleId;
    fn held(self) -> VersionIndex<Self::Id>;
}

impl<I: RuleId> Held for I {
    type Id = I;

    #[inline(always)]
    fn held(self) -> VersionIndex<I> {
        VersionIndex::new(self.version() as u16)
    }
}

impl<I: RuleId> Held for VersionIndex<I> {
    type Id = I;

    #[inline(always)]
    fn held(self) -> Self {
        self
    }
}

/// The id of a version in one of the registries.
pub trait RuleId: Copy {
    type Authored: 'static;
    type Rule;
    fn registry(rules: &Rules) -> &Registry<Self::Authored, Self::Rule>;
    fn version(self) -> u32;
    fn from_version(version: u32) -> Self;
}

macro_rules! rule_ids {
    ($($id:ident, $authored:ident, $rule:ident in $registry:ident;)+) => {$(
        impl RuleId for $id {
            type Authored = $authored;
            type Rule = $rule;

            #[inline(always)]
            fn registry(rules: &Rules) -> &Registry<$authored, $rule> {
                &rules.$registry
            }

            #[inline(always)]
            fn version(self) -> u32 {
                self.to_bits()
            }

            #[inline(always)]
            fn from_version(version: u32) -> Self {
                Self::from_bits(version)
            }
        }
    )+};
}

rule_ids! {
    DamageId, DamageDefinition, DamageRule in damage;
    ProjectileId, ProjectileDefinition, ProjectileRule in projectiles;
    EffectId, EffectDefinition, EffectRule in effects;
    AbilityId, AbilityDefinition, AbilityRule in abilities;
    TemplateId, TemplateDefinition, TemplateRule in templates;
}
