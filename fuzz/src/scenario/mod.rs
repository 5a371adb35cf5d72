//! A scenario file as typed data.
//!
//! Each field is the file's key of the same name. A key that was left out stays `None`, so a
//! written file leaves it out too and the reader's own default is put to the test.
//! Reading checks the shape of a file, not whether its definitions are valid.

#![allow(missing_docs, reason = "the fields are the keys of the documented file format")]

mod definitions;
mod file;
mod host;
mod mechanisms;
mod script;
mod values;

use serde::{Deserialize, Serialize};

pub use definitions::*;
pub use file::FileError;
pub use host::*;
pub use mechanisms::*;
pub use script::{Action, Reaction, Step};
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

impl Scenario {
    /// The kinds of event that some reaction listens to.
    pub fn heard_events(&self) -> Vec<&str> {
        self.reactions.iter().map(|reaction| reaction.on.as_str()).collect()
    }
}
