//! Steps and reactions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{AbilityOp, Call, ChangeOp, Duration, Name, Table};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub action: Action,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub queued: bool,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, queued: false }
    }
}

/// A step's `do`, with its keys.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    Spawn {
        name: Name,
        template: Name,
        #[serde(default)]
        attributes: Table<f64>,
        position: Option<[f64; 3]>,
        count: Option<u32>,
    },
    Find {
        name: Name,
        template: Name,
        owner: Option<Name>,
    },
    Destroy {
        target: Name,
    },
    Move {
        target: Name,
        position: [f64; 3],
    },
    Change {
        target: Name,
        attribute: Name,
        op: Option<ChangeOp>,
        value: f64,
    },
    Tag {
        target: Name,
        tag: Name,
        count: Option<i64>,
    },
    Apply {
        effect: Name,
        target: Option<Name>,
        point: Option<[f64; 3]>,
        direction: Option<[f64; 3]>,
        source: Option<Name>,
        #[serde(default)]
        params: Table<f64>,
        crit_roll: Option<f64>,
    },
    Remove {
        handle: u64,
    },
    Damage {
        definition: Name,
        target: Name,
        source: Option<Name>,
        amount: f64,
        #[serde(rename = "type")]
        damage_type: Option<Name>,
        penetration: Option<f64>,
        crit_roll: Option<f64>,
        shield_bypass: Option<f64>,
    },
    Launch {
        projectile: Name,
        source: Name,
        target: Option<Name>,
        point: Option<[f64; 3]>,
        direction: Option<[f64; 3]>,
        #[serde(default, skip_serializing_if = "Table::is_empty")]
        params: Table<f64>,
        crit_roll: Option<f64>,
    },
    Grant {
        source: Name,
        ability: Name,
        #[serde(default, skip_serializing_if = "Table::is_empty")]
        params: Table<f64>,
    },
    Revoke {
        source: Name,
        ability: Name,
    },
    Activate {
        source: Name,
        ability: Name,
        target: Option<Name>,
        point: Option<[f64; 3]>,
        direction: Option<[f64; 3]>,
        #[serde(default)]
        params: Table<f64>,
        crit_roll: Option<f64>,
    },
    ChangeAbility {
        source: Name,
        ability: Name,
        op: Option<AbilityOp>,
        cooldown: Option<f64>,
        shared_cooldown: Option<f64>,
        charges: Option<f64>,
        #[serde(default, skip_serializing_if = "Table::is_empty")]
        params: Table<f64>,
    },
    Cancel {
        source: Name,
    },
    Interrupt {
        source: Name,
    },
    Capture {
        target: Name,
        #[serde(rename = "as")]
        snapshot: Name,
    },
    Restore {
        target: Name,
        snapshot: Name,
    },
    RestoreAttributes {
        target: Name,
        #[serde(default)]
        values: Table<f64>,
    },
    Seed {
        value: u64,
    },
    Tick {
        count: Option<u32>,
        delta: Option<Duration>,
    },
    Inspect {
        target: Name,
        full: Option<bool>,
    },
    /// Not in a reaction.
    Call {
        call: Call,
    },
}

impl Action {
    /// The value of `do`.
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Spawn { .. } => "spawn",
            Self::Find { .. } => "find",
            Self::Destroy { .. } => "destroy",
            Self::Move { .. } => "move",
            Self::Change { .. } => "change",
            Self::Tag { .. } => "tag",
            Self::Apply { .. } => "apply",
            Self::Remove { .. } => "remove",
            Self::Damage { .. } => "damage",
            Self::Launch { .. } => "launch",
            Self::Grant { .. } => "grant",
            Self::Revoke { .. } => "revoke",
            Self::Activate { .. } => "activate",
            Self::ChangeAbility { .. } => "change_ability",
            Self::Cancel { .. } => "cancel",
            Self::Interrupt { .. } => "interrupt",
            Self::Capture { .. } => "capture",
            Self::Restore { .. } => "restore",
            Self::RestoreAttributes { .. } => "restore_attributes",
            Self::Seed { .. } => "seed",
            Self::Tick { .. } => "tick",
            Self::Inspect { .. } => "inspect",
            Self::Call { .. } => "call",
        }
    }

    /// Whether the step may have `queued = true`.
    pub fn has_queue(&self) -> bool {
        !matches!(
            self,
            Self::Spawn { .. }
                | Self::Find { .. }
                | Self::Destroy { .. }
                | Self::Move { .. }
                | Self::Launch { .. }
                | Self::Capture { .. }
                | Self::Seed { .. }
                | Self::Tick { .. }
                | Self::Inspect { .. }
                | Self::Call { .. }
        )
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reaction {
    pub on: String,
    #[serde(default, rename = "where")]
    pub filter: BTreeMap<String, serde_json::Value>,
    pub times: Option<u32>,
    #[serde(default)]
    pub steps: Vec<Step>,
}
