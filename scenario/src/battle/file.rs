//! The battle part of a file, as it is written.

use std::collections::BTreeMap;
use std::fmt;

use maniple_core::{NumberOrAttribute, Span};
use serde::{Deserialize, Deserializer, de};

use super::aim::Aim;
use super::formation::Formation;
use crate::roster::RosterTable;

/// The `[battle]` table.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct BattleTable {
    #[serde(default = "default_health")]
    pub health: String,
    pub cost: Option<String>,
    #[serde(default = "default_seed")]
    pub seed: u64,
    pub tick_limit: Option<u64>,
    pub time_limit: Option<Span>,
    #[serde(default)]
    pub rosters: BTreeMap<String, RosterTable>,
    pub armies: Vec<ArmyTable>,
    #[serde(default)]
    pub expect: Vec<ExpectTable>,
}

/// What a gate expects of the battle, or of a duel.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct ExpectTable {
    pub duel: Option<[String; 2]>,
    pub side: Option<u32>,
    pub budget: Option<f64>,
    pub winner: Option<String>,
    pub army: Option<String>,
    pub win_rate: Option<[f64; 2]>,
    pub margin: Option<[f64; 2]>,
}

fn default_health() -> String {
    "health".to_owned()
}

fn default_seed() -> u64 {
    1
}

/// Adds the keys that a group can take from its army. `serde` cannot flatten a table that refuses unknown keys.
macro_rules! with_orders {
    ($(#[$outer:meta])* struct $name:ident { $($own:tt)* }) => {
        $(#[$outer])*
        #[derive(Clone, Debug, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields)]
        pub(super) struct $name {
            $($own)*
            #[serde(default)]
            pub attributes: BTreeMap<String, f32>,
            pub turn: Option<Quantity>,
            pub abilities: Option<Vec<AbilityEntry>>,
            pub attack: Option<AttackTable>,
            pub formation: Option<Formation>,
            pub rank: Option<Quantity>,
            pub target: Option<Aim>,
            pub prefer: Option<Preference>,
            pub taunts: Option<Vec<String>>,
            pub max_attackers: Option<Quantity>,
            pub speed: Option<Quantity>,
            pub reach: Option<Quantity>,
            pub sight: Option<Quantity>,
            pub hold: Option<Quantity>,
            pub keep_distance: Option<Quantity>,
            pub arrives: Option<Span>,
        }
    };
}

with_orders! {
    /// An army. Its keys from `attributes` on are defaults for its groups.
    struct ArmyTable {
        pub name: String,
        pub units: Vec<GroupTable>,
        pub team: Option<String>,
        pub breaks_at: Option<f64>,
        #[serde(default)]
        pub wins_on_time: bool,
        pub front: Option<u32>,
    }
}

with_orders! {
    /// Units of one template, or of each row of a roster.
    struct GroupTable {
        pub template: Option<String>,
        pub roster: Option<String>,
        pub count: Option<u64>,
        #[serde(default)]
        pub vital: bool,
    }
}

/// A number, the name of an attribute, or a formula.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "must be a number, the name of an attribute, or a formula")]
pub(super) enum Quantity {
    Number(f64),
    Text(String),
    Switch(bool),
}

/// Tags, the most wanted first, or a formula that is greatest for the most wanted.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "must be a tag, a list of tags, or a formula")]
pub(super) enum Preference {
    Tags(Vec<String>),
    Text(String),
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct AttackTable {
    pub definition: String,
    pub amount: Quantity,
    pub hits: Option<NumberOrAttribute>,
    #[serde(default)]
    pub penetration: f32,
    #[serde(default)]
    pub shield_bypass: f32,
    #[serde(default)]
    pub blocks: Vec<String>,
    pub windup: Option<Span>,
}

/// An ability's name, or a table that also says whom it is aimed at.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(extend("type" = ["string", "object"])))]
#[serde(remote = "Self", deny_unknown_fields)]
pub(super) struct AbilityEntry {
    pub ability: String,
    pub target: Option<Aim>,
    pub times: Option<NumberOrAttribute>,
    pub at: Option<[f32; 3]>,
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
                Ok(AbilityEntry { ability: name.to_owned(), target: None, times: None, at: None })
            }

            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<AbilityEntry, A::Error> {
                AbilityEntry::deserialize(de::value::MapAccessDeserializer::new(table))
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}
