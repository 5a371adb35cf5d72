use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Magnitude, Place};
use crate::Span;

/// Entities that an effect spawns, each in a transaction of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Summon {
    /// What they are made from.
    pub template: String,
    /// How many: 1 by default, and at most 1,024.
    pub count: Magnitude,
    /// Where: at the target by default.
    pub at: Place,
    /// What is added to that position for the first, the second and so on, round and round.
    pub offsets: Vec<[f32; 3]>,
    /// How long until they are destroyed: for ever by default.
    pub lifetime: Option<Span>,
    /// Start values, in place of the template's.
    pub attributes: BTreeMap<String, Magnitude>,
    /// Effects that the source gives each of them.
    pub effects: Vec<String>,
    /// Whether the source becomes their owner, if it has none itself: yes by default.
    pub owned: bool,
}

impl Summon {
    /// One entity from `template`, at the target, that belongs to the source.
    pub fn new(template: impl Into<String>) -> Self {
        Self { template: template.into(), ..Self::default() }
    }
}

impl Default for Summon {
    /// The defaults of every key. It is valid once [`template`](Self::template) is set.
    fn default() -> Self {
        Self {
            template: String::new(),
            count: 1.0.into(),
            at: Place::Target,
            offsets: Vec::new(),
            lifetime: None,
            attributes: BTreeMap::new(),
            effects: Vec::new(),
            owned: true,
        }
    }
}

builders!(Summon {
    with_count: set count(impl Into<Magnitude>),
    with_at: set at(Place),
    with_offset: push offsets([f32; 3]),
    with_lifetime: some lifetime(impl Into<Span>),
    with_attribute: named attributes(impl Into<Magnitude>),
    with_effect: push effects(impl Into<String>),
    with_owned: set owned(bool),
});
