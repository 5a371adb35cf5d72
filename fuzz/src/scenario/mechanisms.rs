//! Tables, damage stages, areas and triggers.

use serde::{Deserialize, Serialize};

use super::{Magnitude, Name, SharedCooldown};

/// One of `[tables]`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lookup {
    Values(Vec<f64>),
    Rows(Vec<Vec<f64>>),
    Points(Vec<[f64; 2]>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    pub op: StageOp,
    pub by: Option<Magnitude>,
    pub constant: Option<f64>,
    pub pool: Option<Name>,
    pub name: Option<Name>,
    #[serde(rename = "type")]
    pub damage_type: Option<Name>,
    pub against: Option<Name>,
    pub when: Option<Magnitude>,
    pub shared_cooldown: Option<SharedCooldown>,
    pub spends_stack: Option<bool>,
    #[serde(default)]
    pub effects: Vec<Name>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StageOp {
    Scale,
    Subtract,
    Ratio,
    Absorb,
    Floor,
    Host,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Area {
    pub effects: Vec<Name>,
    pub radius: Option<Magnitude>,
    pub angle: Option<Magnitude>,
    pub size: Option<[Magnitude; 3]>,
    pub nearest: Option<Magnitude>,
    pub around: Option<Party>,
    pub requires: Vec<Name>,
    pub requires_any: Vec<Name>,
    pub blocks: Vec<Name>,
    pub team: Option<Name>,
    pub relation: Option<Relation>,
    pub when: Option<Magnitude>,
    pub order: Option<Magnitude>,
    pub limit: Option<Magnitude>,
    pub jumps: Option<Magnitude>,
    pub exclude_target: Option<bool>,
    pub include_source: Option<bool>,
    pub include_dead: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    Target,
    Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Other,
    Same,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Motion {
    Homing,
    Straight,
    Ballistic,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Burst {
    Arrival,
    Expiry,
    Never,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fan {
    pub count: Magnitude,
    pub angle: Magnitude,
    pub up: Option<[f64; 3]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aim {
    Entity,
    Point,
    Either,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trigger {
    pub on: String,
    pub whose: Option<Party>,
    pub name: Option<Name>,
    #[serde(rename = "type")]
    pub damage_type: Option<Name>,
    pub when: Option<Magnitude>,
    pub effect: Name,
    pub to: Option<Role>,
    pub credit: Option<Role>,
    pub chain: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Owner,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expiry {
    All,
    One,
    Each,
}

/// The values that an event hands to the triggers that it fires.
pub fn event_values(event: &str) -> &'static [&'static str] {
    match event {
        "damage_applied" => &[
            "requested",
            "final",
            "shield_damage",
            "health_damage",
            "overkill",
            "critical",
            "killed",
        ],
        "attribute_changed" | "tag_changed" => &["old", "new"],
        _ => &[],
    }
}

impl Stage {
    /// One with no other key.
    pub fn new(op: StageOp) -> Self {
        Self {
            op,
            by: None,
            constant: None,
            pool: None,
            name: None,
            damage_type: None,
            against: None,
            when: None,
            shared_cooldown: None,
            spends_stack: None,
            effects: Vec::new(),
        }
    }
}
