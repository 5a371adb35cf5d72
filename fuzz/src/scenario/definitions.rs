//! The definition tables of a scenario.

use serde::{Deserialize, Serialize};

use super::{Duration, Magnitude, Name, NumberOrAttribute, Table};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub catch_up: Option<u64>,
    pub effects_per_entity: Option<usize>,
    pub projectiles: Option<usize>,
    pub state_restore: Option<QueueLimits>,
    pub attribute_restore: Option<QueueLimits>,
    pub attribute_change: Option<QueueLimits>,
    pub tag_change: Option<QueueLimits>,
    pub instant_effect: Option<QueueLimits>,
    pub persistent_effect: Option<QueueLimits>,
    pub damage: Option<QueueLimits>,
    pub death: Option<QueueLimits>,
    pub ability: Option<QueueLimits>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct QueueLimits {
    pub per_tick: Option<usize>,
    pub pending: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Attribute {
    pub min: Option<f64>,
    pub max: Option<NumberOrAttribute>,
    pub modifiable: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Template {
    pub attributes: Table<f64>,
    pub tags: Vec<Name>,
    pub abilities: Vec<Name>,
    pub position: Option<bool>,
    pub tag_capacity: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Damage {
    pub health: Name,
    pub shield: Option<Name>,
    pub power: Option<Name>,
    pub power_scale: Option<f64>,
    pub crit_chance: Option<NumberOrAttribute>,
    pub crit_multiplier: Option<NumberOrAttribute>,
    pub mitigation: Option<Mitigation>,
    pub mitigation_attribute: Option<Name>,
    pub mitigation_scale: Option<f64>,
    pub armor_constant: Option<f64>,
    pub minimum: Option<f64>,
    pub allow_self: Option<bool>,
    #[serde(default)]
    pub requires: Vec<Name>,
    #[serde(default)]
    pub blocks: Vec<Name>,
    pub reject_dead: Option<bool>,
    #[serde(default)]
    pub carry: Vec<Name>,
    pub death_tag: Option<Name>,
    pub on_death: Option<OnDeath>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mitigation {
    None,
    Flat,
    Percent,
    ArmorRatio,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnDeath {
    Keep,
    Deactivate,
    Destroy,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Effect {
    pub requires: Vec<Name>,
    pub blocks: Vec<Name>,
    pub cancels: Vec<Name>,
    pub changes: Vec<Change>,
    pub add_tags: Vec<Name>,
    pub remove_tags: Vec<Name>,
    pub damage: Option<Hit<Magnitude>>,
    pub projectile: Option<Name>,
    pub duration: Option<Duration>,
    pub period: Option<Duration>,
    pub pulse_on_apply: Option<bool>,
    pub pulse_blocks: Vec<Name>,
    pub modifiers: Vec<Modifier>,
    pub grants: Vec<Name>,
    pub classes: Vec<Name>,
    pub stacking: Option<Stacking>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub attribute: Name,
    pub op: Option<ChangeOp>,
    pub magnitude: Magnitude,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeOp {
    Set,
    Add,
    Multiply,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Modifier {
    pub attribute: Name,
    pub op: Option<ModifierOp>,
    pub magnitude: Magnitude,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModifierOp {
    Add,
    Percent,
    Multiply,
    Override,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hit<Amount> {
    pub definition: Name,
    pub amount: Amount,
    pub penetration: Option<f64>,
    pub shield_bypass: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stacking {
    pub by: Option<StackBy>,
    pub limit: Option<u32>,
    pub refresh_duration: Option<bool>,
    pub reset_period: Option<bool>,
    pub at_limit: Option<AtLimit>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StackBy {
    Target,
    Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AtLimit {
    Refresh,
    Reject,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Projectile {
    pub speed: f64,
    pub lifetime: Duration,
    pub radius: Option<f64>,
    pub damage: Option<Hit<f64>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ability {
    pub requires: Vec<Name>,
    pub blocks: Vec<Name>,
    pub target_requires: Vec<Name>,
    pub target_blocks: Vec<Name>,
    pub range: Option<f64>,
    pub costs: Vec<Cost>,
    pub cooldown: Option<Duration>,
    pub shared_cooldown: Option<SharedCooldown>,
    pub charges: Option<Charges>,
    pub cast_time: Option<Duration>,
    pub interruptible: Option<bool>,
    pub self_effects: Vec<Name>,
    pub target_effects: Vec<Name>,
    pub channel: Option<Channel>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cost {
    pub attribute: Name,
    pub amount: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedCooldown {
    pub group: Name,
    pub duration: Duration,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Charges {
    pub max: u32,
    pub recharge: Duration,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Channel {
    pub duration: Duration,
    pub period: Duration,
    #[serde(default)]
    pub blocks: Vec<Name>,
    #[serde(default)]
    pub self_effects: Vec<Name>,
    #[serde(default)]
    pub target_effects: Vec<Name>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    pub id: String,
    pub reason: String,
    pub deny_if_same: Name,
}
