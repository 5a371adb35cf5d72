//! Defines all of a [`DefinitionSet`], each definition after those that it needs.

use std::collections::BTreeMap;

use super::{Definition, Definitions};
use crate::definition_error::{At, Checked, require};
use crate::registry::Shelf;
use crate::{
    AttributeDefinition, DefinitionError, DefinitionSet, NumberOrAttribute, TagId, compare_names,
};

/// Twice as many as there can be tags.
const MOST_COUNTERPARTS: usize = 1 << 16;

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
        self.declare_counterparts(&mut definitions)?;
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

        // These name each other in every direction, so all names come first.
        self.refuse_circles_of_effects()?;
        reserve_all(&mut definitions.rules.effects, "effects", self.effects.keys())?;
        reserve_all(&mut definitions.rules.abilities, "abilities", self.abilities.keys())?;
        let templates = self.templates_in_order()?;
        for name in &templates {
            definitions.rules.templates.reserve(name).at(name).at("templates")?;
        }
        definitions.rules.names_are_coming = true;
        define_all(&mut definitions, &self.damage)?;
        define_all(&mut definitions, &self.projectiles)?;
        define_all(&mut definitions, &self.effects)?;
        definitions.rules.names_are_coming = false;
        define_all(&mut definitions, &self.abilities)?;
        for name in templates {
            definitions.define(name, self.templates[name].clone())?;
        }
        self.refuse_misuse(&definitions)?;
        Ok(definitions)
    }

    /// Declares each of a hit's `types` under its `type_from`, and under each `against` of its damage definition.
    /// What is unknown is left for the hit to refuse.
    fn declare_counterparts(&self, definitions: &mut Definitions) -> Checked<()> {
        let hits = self
            .effects
            .values()
            .flat_map(|effect| &effect.damage)
            .chain(self.projectiles.values().flat_map(|shot| &shot.damage));
        let mut names = Vec::new();
        for hit in hits.filter(|hit| !hit.types.is_empty()) {
            let damage =
                self.damage.iter().filter(|(name, _)| name.eq_ignore_ascii_case(&hit.definition));
            let parents = damage
                .flat_map(|(_, damage)| &damage.stages)
                .flat_map(|stage| &stage.against)
                .chain(&hit.type_from);
            let is_declared = |name: &&String| definitions.id::<TagId>(name).is_ok();
            for parent in parents.filter(is_declared) {
                names.extend(
                    hit.types.iter().filter(is_declared).map(|name| format!("{parent}.{name}")),
                );
                require(
                    names.len() <= MOST_COUNTERPARTS,
                    "the `types` of hits declare too many tags",
                )
                .at("tags")?;
            }
            names.sort_by(|left, right| compare_names(left, right));
            names.dedup();
        }
        names.iter().try_for_each(|name| definitions.declare_tag(name).map(drop)).at("tags")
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
    shelf: &mut dyn Shelf,
    table: &str,
    names: impl Iterator<Item = &'a String>,
) -> Checked<()> {
    let mut names: Vec<_> = names.collect();
    names.sort_by(|left, right| compare_names(left, right));
    names.into_iter().try_for_each(|name| shelf.reserve(name).map(drop).at(name).at(table))
}
