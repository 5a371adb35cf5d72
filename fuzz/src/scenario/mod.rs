//! A scenario file as typed data.
//!
//! Each field is the file's key of the same name. A key that was left out stays `None`, so a
//! written file leaves it out too and the reader's own default is put to the test.
//! Only the step `call` is no part of the format: see [`Scenario::without_calls`].
//! Reading checks the shape of a file, not whether its definitions are valid.

#![allow(missing_docs, reason = "the fields are the keys of the documented file format")]

mod calls;
mod definitions;
mod file;
mod host;
mod life;
mod mechanisms;
mod script;
mod steps;
mod values;

use serde::{Deserialize, Serialize};

pub use calls::*;
pub use definitions::*;
pub use file::{FileError, as_toml};
pub use host::*;
pub use life::Mortality;
pub use mechanisms::*;
pub use script::{Action, Reaction, Step};
pub use steps::*;
pub use values::{Duration, Magnitude, Name, NumberOrAttribute, Table};

/// Definitions, then a script.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    pub version: Option<u32>,
    pub tags: Vec<Name>,
    pub rate: Option<u32>,
    pub limits: Limits,
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub tables: Table<Lookup>,
    pub attributes: Table<Attribute>,
    pub templates: Table<Template>,
    pub damage: Table<Damage>,
    pub effects: Table<Effect>,
    pub projectiles: Table<Projectile>,
    pub abilities: Table<Ability>,
    pub policies: Vec<Policy>,
    pub reactions: Vec<Reaction>,
    pub steps: Vec<Step>,
}

impl Template {
    /// Its own triggers, and then those that its `effects` stand for.
    pub fn all_triggers(&self) -> impl Iterator<Item = Trigger> {
        let on_spawn =
            |effect| Trigger { on: "entity_spawned".into(), effect, ..Trigger::default() };
        self.triggers.iter().cloned().chain(self.effects.iter().cloned().map(on_spawn))
    }
}

impl Scenario {
    /// A template with all that it inherits.
    pub fn flat_template(&self, name: &Name) -> Template {
        let own = self.templates[name].clone();
        let Some(parent) = &own.extends else { return own };
        let mut whole = self.flat_template(parent);
        whole.attributes.extend(own.attributes);
        for (ability, params) in own.params {
            whole.params.entry(ability).or_default().extend(params);
        }
        whole.tags.extend(own.tags);
        whole.abilities.extend(own.abilities);
        whole.triggers.extend(own.triggers);
        whole.effects.extend(own.effects);
        whole.position = whole.position.max(own.position);
        whole.tag_capacity = own.tag_capacity.or(whole.tag_capacity);
        whole.radius = own.radius.or(whole.radius);
        whole.on_death = own.on_death.or(whole.on_death);
        whole
    }

    /// The kinds of event that some reaction listens to.
    pub fn heard_events(&self) -> Vec<&str> {
        self.reactions.iter().map(|reaction| reaction.on.as_str()).collect()
    }
}
