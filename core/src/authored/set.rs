use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    AbilityDefinition, AttributeDefinition, DamageDefinition, EffectDefinition,
    ProjectileDefinition, TableDefinition, TemplateDefinition,
};
use crate::Limits;

/// A whole game's definitions, unchecked and in no order, as a file holds them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DefinitionSet {
    /// The bounds on work and size.
    pub limits: Limits,
    /// The tags. Each declares its parents too.
    pub tags: Vec<String>,
    /// The attributes, by name.
    pub attributes: BTreeMap<String, AttributeDefinition>,
    /// The tables that formulas look up, by name.
    pub tables: BTreeMap<String, TableDefinition>,
    /// The damage definitions, by name.
    pub damage: BTreeMap<String, DamageDefinition>,
    /// The projectile definitions, by name.
    pub projectiles: BTreeMap<String, ProjectileDefinition>,
    /// The effect definitions, by name.
    pub effects: BTreeMap<String, EffectDefinition>,
    /// The ability definitions, by name.
    pub abilities: BTreeMap<String, AbilityDefinition>,
    /// The templates, by name.
    pub templates: BTreeMap<String, TemplateDefinition>,
}
