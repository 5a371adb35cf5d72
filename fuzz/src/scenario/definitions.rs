//! The definition tables of a scenario.

use serde::{Deserialize, Serialize};

use super::{
    AbilityChange, Aim, Area, Burst, Dispel, Duration, Expiry, Fan, Magnitude, Motion, Move, Name,
    NumberOrAttribute, Place, Relation, Stage, Summon, Table, Trigger,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub catch_up: Option<u64>,
    pub effects_per_entity: Option<usize>,
    pub projectiles: Option<usize>,
    pub entities: Option<usize>,
    pub follow_ups: Option<usize>,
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
    pub keeps_percentage: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Template {
    pub extends: Option<Name>,
    pub attributes: Table<f64>,
    pub tags: Vec<Name>,
    pub abilities: Vec<Name>,
    pub position: Option<bool>,
    pub radius: Option<f64>,
    pub tag_capacity: Option<usize>,
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub params: Table<Table<f64>>,
    pub triggers: Vec<Trigger>,
    pub effects: Vec<Name>,
    pub on_death: Option<OnDeath>,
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
    #[serde(default)]
    pub stages: Vec<Stage>,
    pub kills_on_any_write: Option<bool>,
    pub life: Option<bool>,
    pub allow_self: Option<bool>,
    #[serde(default)]
    pub requires_any: Vec<Name>,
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

/// In order of how much each destroys.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnDeath {
    Keep,
    Deactivate,
    Corpse,
    Destroy,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Effect {
    pub when: Option<Magnitude>,
    pub requires: Vec<Name>,
    pub requires_any: Vec<Name>,
    pub blocks: Vec<Name>,
    pub cancels: Vec<Name>,
    pub changes: Vec<Change>,
    pub revives: Option<bool>,
    pub add_tags: Vec<Name>,
    pub remove_tags: Vec<Name>,
    pub damage: Option<Hit>,
    pub projectile: Option<Name>,
    pub area: Option<Area>,
    pub duration: Option<Duration>,
    pub period: Option<Duration>,
    pub pulse_on_apply: Option<bool>,
    pub pulse_blocks: Vec<Name>,
    pub modifiers: Vec<Modifier>,
    pub grants: Vec<Name>,
    pub classes: Vec<Name>,
    pub stacking: Option<Stacking>,
    pub suspended_by: Vec<Name>,
    pub immune_to: Vec<Name>,
    pub outlasts_death: Option<bool>,
    pub triggers: Vec<Trigger>,
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub params: Table<Magnitude>,
    pub shared_cooldown: Option<SharedCooldown>,
    pub dispels: Vec<Dispel>,
    pub ability_changes: Vec<AbilityChange>,
    pub interrupts: Option<bool>,
    #[serde(rename = "move")]
    pub movement: Option<Move>,
    pub spawn: Option<Summon>,
    pub activates: Option<Name>,
    pub target_effects: Vec<Name>,
    pub source_effects: Vec<Name>,
    pub destroys: Option<bool>,
    pub zone: Option<bool>,
    pub on_start: Vec<Name>,
    pub on_end: Vec<Name>,
    pub strength: Option<Magnitude>,
    pub shield: Option<Magnitude>,
    pub stages: Vec<Stage>,
    pub priority: Option<i32>,
    pub active_when: Option<Magnitude>,
    pub lasts_while: Option<Magnitude>,
    pub abilities: Vec<Name>,
    pub live: Option<bool>,
    pub partial_pulse: Option<bool>,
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
    pub live: Option<bool>,
    pub group: Option<Name>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModifierOp {
    Add,
    Percent,
    Multiply,
    Override,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hit {
    pub definition: Name,
    pub amount: Magnitude,
    #[serde(rename = "type")]
    pub damage_type: Option<Name>,
    #[serde(default)]
    pub types: Vec<Name>,
    pub type_from: Option<Name>,
    pub type_by: Option<Magnitude>,
    pub crit_roll: Option<Magnitude>,
    pub penetration: Option<Magnitude>,
    pub shield_bypass: Option<Magnitude>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stacking {
    pub by: Option<StackBy>,
    pub limit: Option<u32>,
    pub stacks: Option<Magnitude>,
    pub refresh_duration: Option<bool>,
    pub reset_period: Option<bool>,
    pub at_limit: Option<AtLimit>,
    pub extend: Option<Duration>,
    pub expiry: Option<Expiry>,
    pub overflow: Vec<Name>,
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
    Remove,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Projectile {
    pub speed: Magnitude,
    pub lifetime: Duration,
    pub radius: Option<Magnitude>,
    pub damage: Option<Hit>,
    pub effects: Vec<Name>,
    pub motion: Option<Motion>,
    pub gravity: Option<[f64; 3]>,
    pub pierce: Option<Magnitude>,
    pub requires: Vec<Name>,
    pub requires_any: Vec<Name>,
    pub blocks: Vec<Name>,
    pub team: Option<Name>,
    pub relation: Option<Relation>,
    pub include_dead: Option<bool>,
    pub origin: Option<Place>,
    pub offset: Option<[f64; 3]>,
    pub fan: Option<Fan>,
    pub burst: Option<Burst>,
    pub chain: Option<Area>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ability {
    pub requires: Vec<Name>,
    pub blocks: Vec<Name>,
    pub requires_any: Vec<Name>,
    pub interrupted_by: Vec<Name>,
    pub target_requires: Vec<Name>,
    pub target_requires_any: Vec<Name>,
    pub target_blocks: Vec<Name>,
    pub aim: Option<Aim>,
    pub range: Option<Magnitude>,
    pub min_range: Option<Magnitude>,
    pub when: Option<Magnitude>,
    pub classes: Vec<Name>,
    pub holds: Vec<Name>,
    pub while_busy: Option<bool>,
    pub costs: Vec<Cost>,
    pub cooldown: Option<Duration>,
    pub shared_cooldown: Option<SharedCooldown>,
    pub charges: Option<Charges>,
    pub cast_time: Option<Duration>,
    pub interruptible: Option<bool>,
    pub self_effects: Vec<Name>,
    pub target_effects: Vec<Name>,
    pub optional_effects: Vec<Name>,
    pub channel: Option<Channel>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cost {
    pub attribute: Name,
    pub amount: Magnitude,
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
    pub when: Option<Magnitude>,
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
