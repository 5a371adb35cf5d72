use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What a kind of entity starts with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TemplateDefinition {
    /// Its attributes and their start values, which are clamped at each spawn.
    pub attributes: BTreeMap<String, f32>,
    /// Its tags, with one loose count for each entry.
    pub tags: Vec<String>,
    /// The abilities that it is granted.
    pub abilities: Vec<String>,
    /// Whether it has a position.
    pub position: bool,
    /// How many distinct tags it can hold: 16 by default.
    pub tag_capacity: u32,
}

impl TemplateDefinition {
    /// A template with nothing in it.
    pub fn new() -> Self {
        Self {
            attributes: BTreeMap::new(),
            tags: Vec::new(),
            abilities: Vec::new(),
            position: false,
            tag_capacity: 16,
        }
    }

    /// Adds an attribute and its start value.
    #[must_use]
    pub fn with_attribute(mut self, attribute: impl Into<String>, value: f32) -> Self {
        self.attributes.insert(attribute.into(), value);
        self
    }
}

impl Default for TemplateDefinition {
    fn default() -> Self {
        Self::new()
    }
}

builders!(TemplateDefinition {
    with_tag: push tags(impl Into<String>),
    with_ability: push abilities(impl Into<String>),
    with_position: set position(bool),
    with_tag_capacity: set tag_capacity(u32),
});
