use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{DeathPolicy, Trigger};

/// What a kind of entity starts with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TemplateDefinition {
    /// The template to start from. This one is a copy of it with these additions.
    pub extends: Option<String>,
    /// Its attributes and their start values, which are clamped at each spawn.
    pub attributes: BTreeMap<String, f32>,
    /// Its tags, with one loose count for each entry.
    pub tags: Vec<String>,
    /// The abilities that it is granted.
    pub abilities: Vec<String>,
    /// Whether it has a position.
    pub position: bool,
    /// How many distinct tags it can hold. By default that is as many as its parent, or else 1,024.
    pub tag_capacity: Option<u32>,
    /// The parameters of its grants: by ability, then by name.
    pub params: BTreeMap<String, BTreeMap<String, f32>>,
    /// Its triggers.
    pub triggers: Vec<Trigger>,
    /// Effects that it gives itself once it is spawned.
    pub effects: Vec<String>,
    /// What its death does, in place of the damage definition's policy.
    pub on_death: Option<DeathPolicy>,
    /// How far its body reaches from its position, for ranges, areas and shots.
    pub radius: Option<f32>,
}

impl TemplateDefinition {
    /// The [`tag_capacity`](field@Self::tag_capacity) of a template that neither has nor inherits one.
    pub const DEFAULT_TAG_CAPACITY: u32 = 1024;

    /// A template with nothing in it.
    pub fn new() -> Self {
        Self {
            attributes: BTreeMap::new(),
            tags: Vec::new(),
            abilities: Vec::new(),
            position: false,
            tag_capacity: None,
            extends: None,
            params: BTreeMap::new(),
            triggers: Vec::new(),
            effects: Vec::new(),
            on_death: None,
            radius: None,
        }
    }

    /// Adds an attribute and its start value.
    #[must_use]
    pub fn with_attribute(mut self, attribute: impl Into<String>, value: f32) -> Self {
        self.attributes.insert(attribute.into(), value);
        self
    }

    /// Sets a parameter of the grant of `ability`.
    #[must_use]
    pub fn with_param(
        mut self,
        ability: impl Into<String>,
        param: impl Into<String>,
        value: f32,
    ) -> Self {
        self.params.entry(ability.into()).or_default().insert(param.into(), value);
        self
    }

    /// This template with all that it takes from `parent`.
    pub(crate) fn inherit(mut self, parent: &Self) -> Self {
        fn fill<T: Clone>(
            own: &mut BTreeMap<String, T>,
            parent: &BTreeMap<String, T>,
            merge: impl Fn(&mut T, &T),
        ) {
            let spellings: BTreeMap<_, _> =
                own.keys().map(|name| (name.to_ascii_lowercase(), name.clone())).collect();
            for (name, value) in parent {
                match spellings.get(&name.to_ascii_lowercase()).and_then(|name| own.get_mut(name)) {
                    Some(own) => merge(own, value),
                    None => _ = own.insert(name.clone(), value.clone()),
                }
            }
        }
        fill(&mut self.attributes, &parent.attributes, |_, _| ());
        fill(&mut self.params, &parent.params, |own, parent| fill(own, parent, |_, _| ()));
        Self {
            extends: None,
            tags: [parent.tags.clone(), self.tags].concat(),
            abilities: [parent.abilities.clone(), self.abilities].concat(),
            triggers: [parent.triggers.clone(), self.triggers].concat(),
            effects: [parent.effects.clone(), self.effects].concat(),
            position: self.position || parent.position,
            tag_capacity: self.tag_capacity.or(parent.tag_capacity),
            on_death: self.on_death.or(parent.on_death),
            radius: self.radius.or(parent.radius),
            ..self
        }
    }
}

impl Default for TemplateDefinition {
    fn default() -> Self {
        Self::new()
    }
}

builders!(TemplateDefinition {
    with_extends: some extends(impl Into<String>),
    with_trigger: push triggers(Trigger),
    with_effect: push effects(impl Into<String>),
    with_tag: push tags(impl Into<String>),
    with_ability: push abilities(impl Into<String>),
    with_position: set position(bool),
    with_tag_capacity: some tag_capacity(u32),
    with_on_death: some on_death(DeathPolicy),
    with_radius: some radius(f32),
});
