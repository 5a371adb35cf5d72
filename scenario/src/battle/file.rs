//! The battle part of a file, as it is written.

use std::collections::BTreeMap;
use std::fmt;

use maniple_core::{NumberOrAttribute, Span};
use serde::{Deserialize, Deserializer, de};

use crate::roster::RosterTable;

/// The `[battle]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BattleTable {
    #[serde(default = "default_health")]
    pub health: String,
    #[serde(default = "default_seed")]
    pub seed: u64,
    #[serde(default = "default_tick_limit")]
    pub tick_limit: u64,
    #[serde(default)]
    pub rosters: BTreeMap<String, RosterTable>,
    pub armies: Vec<ArmyTable>,
}

fn default_health() -> String {
    "health".to_owned()
}

fn default_seed() -> u64 {
    1
}

fn default_tick_limit() -> u64 {
    36_000
}

/// An army. Its keys but `name` and `units` are defaults for its groups.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ArmyTable {
    pub name: String,
    pub units: Vec<GroupTable>,
    #[serde(default)]
    pub attributes: BTreeMap<String, f32>,
    pub turn: Option<Span>,
    pub abilities: Option<Vec<AbilityEntry>>,
    pub attack: Option<AttackTable>,
    pub formation: Option<Formation>,
}

/// Units of one template, or of each row of a roster.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GroupTable {
    pub template: Option<String>,
    pub roster: Option<String>,
    pub count: Option<u64>,
    #[serde(default)]
    pub attributes: BTreeMap<String, f32>,
    pub turn: Option<Span>,
    pub abilities: Option<Vec<AbilityEntry>>,
    pub attack: Option<AttackTable>,
    pub formation: Option<Formation>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AttackTable {
    pub definition: String,
    pub amount: NumberOrAttribute,
    pub hits: Option<NumberOrAttribute>,
    #[serde(default)]
    pub penetration: f32,
    #[serde(default)]
    pub shield_bypass: f32,
    #[serde(default)]
    pub blocks: Vec<String>,
}

/// The box in which units are scattered.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Formation {
    pub center: [f32; 3],
    pub size: [f32; 3],
}

/// Whom an ability is aimed at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Aim {
    #[default]
    Enemy,
    Ally,
    #[serde(rename = "self")]
    Itself,
}

/// An ability's name, or a table that also says whom it is aimed at.
#[derive(Clone, Debug, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub(super) struct AbilityEntry {
    pub ability: String,
    #[serde(default)]
    pub target: Aim,
}

impl<'de> Deserialize<'de> for AbilityEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = AbilityEntry;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(
                    "an ability's name or a table such as { ability = \"mend\", target = \"ally\" }",
                )
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<AbilityEntry, E> {
                Ok(AbilityEntry { ability: name.to_owned(), target: Aim::Enemy })
            }

            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<AbilityEntry, A::Error> {
                AbilityEntry::deserialize(de::value::MapAccessDeserializer::new(table))
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}
