use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    AbilityDefinition, AttributeDefinition, DamageDefinition, EffectDefinition, NumberOrAttribute,
    ProjectileDefinition, TableDefinition, TemplateDefinition,
};
use crate::archive::{Kind, reserve};
use crate::definition_error::{At, Checked};

use crate::{Definition, DefinitionError, Definitions, Limits, compare_names};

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

impl DefinitionSet {
    /// Checks and compiles the set.
    ///
    /// # Errors
    /// The first bad value or unknown name, with the path of keys that leads to it.
    pub fn compile(&self) -> Result<Definitions, DefinitionError> {
        let mut definitions = Definitions::with_limits(self.limits.clone())?;
        // Fewest parts first, so that a parent which is declared in its own right keeps its spelling.
        let mut tags: Vec<_> = self.tags.iter().enumerate().collect();
        tags.sort_by_key(|(_, tag)| tag.matches('.').count());
        for (place, tag) in tags {
            definitions.declare_tag(tag).at(place).at("tags")?;
        }
        let follows = |attribute: &AttributeDefinition| {
            matches!(attribute.max, Some(NumberOrAttribute::Attribute(_)))
        };
        define_all(
            &mut definitions,
            self.attributes.iter().filter(|(_, attribute)| !follows(attribute)),
        )?;
        self.check_maxima()?;
        define_all(
            &mut definitions,
            self.attributes.iter().filter(|(_, attribute)| follows(attribute)),
        )?;
        for (name, table) in &self.tables {
            definitions.define_table(name, table.clone())?;
        }
        define_all(&mut definitions, &self.damage)?;

        // These name each other in every direction, so all names come first.
        self.refuse_circles_of_effects()?;
        reserve_all(&mut definitions, (Kind::Effect, "effects"), self.effects.keys())?;
        reserve_all(&mut definitions, (Kind::Ability, "abilities"), self.abilities.keys())?;
        definitions.rules.effects_are_coming = true;
        define_all(&mut definitions, &self.projectiles)?;
        define_all(&mut definitions, &self.effects)?;
        definitions.rules.effects_are_coming = false;
        define_all(&mut definitions, &self.abilities)?;
        for name in self.templates_in_order()? {
            definitions.define(name, self.templates[name].clone())?;
        }
        Ok(definitions)
    }

    /// Refuses a chain of maxima by its cause, where the order of definition would call a name unknown.
    fn check_maxima(&self) -> Checked<()> {
        let followers: BTreeMap<_, _> = (self.attributes.iter())
            .filter_map(|(name, attribute)| match &attribute.max {
                Some(NumberOrAttribute::Attribute(max)) => {
                    Some((name.to_ascii_lowercase(), (name, max)))
                }
                _ => None,
            })
            .collect();
        followers.values().try_for_each(|(name, max)| {
            let constant = !followers.contains_key(&max.to_ascii_lowercase());
            crate::rules::require_constant_maximum(constant).at("max").at(name).at("attributes")
        })
    }
}

fn define_all<'a, D: Definition + Clone + 'a>(
    definitions: &mut Definitions,
    entries: impl IntoIterator<Item = (&'a String, &'a D)>,
) -> Checked<()> {
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_by(|left, right| compare_names(left.0, right.0));
    entries
        .into_iter()
        .try_for_each(|(name, definition)| definitions.define(name, definition.clone()).map(drop))
}

fn reserve_all<'a>(
    definitions: &mut Definitions,
    (kind, table): (Kind, &str),
    names: impl Iterator<Item = &'a String>,
) -> Checked<()> {
    let mut names: Vec<_> = names.collect();
    names.sort_by(|left, right| compare_names(left, right));
    names
        .into_iter()
        .try_for_each(|name| reserve(definitions, kind, name).map(drop).at(name).at(table))
}
