use serde::{Deserialize, Serialize};

use super::{DamageStage, Magnitude, NumberOrAttribute};

named_enum! {
    /// How the target's mitigation `m`, less the hit's penetration, lowers damage.
    #[derive(Default)]
    Mitigation {
        /// It does not.
        #[default]
        None = "none",
        /// `damage - m`, with neither below 0.
        Flat = "flat",
        /// `damage * (1 - m)`, with `m` kept within 0 to 1.
        Percent = "percent",
        /// `damage * K / (K + m)`, with `m` at least 0 and `K` the armor constant.
        ArmorRatio = "armor_ratio",
    }
}

named_enum! {
    /// What happens to an entity that is killed.
    #[derive(Default)]
    DeathPolicy {
        /// It stays, as a corpse or for a revival.
        #[default]
        Keep = "keep",
        /// It stays, and `deactivation_requested` asks the host to retire it.
        Deactivate = "deactivate",
        /// It joins the death queue, and Death Handling destroys it.
        Destroy = "destroy",
        /// It stays and does nothing: its effects and its cast end, and it has no use of its abilities
        /// until it is revived.
        Corpse = "corpse",
    }
}

/// A damage formula: which attributes it reads and writes, whom it may hit, and what a kill does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DamageDefinition {
    /// The target's attribute that damage lowers.
    pub health: String,
    /// The target's attribute that absorbs damage first.
    pub shield: Option<String>,
    /// The source's attribute that adds to the amount.
    pub power: Option<String>,
    /// The factor on that power: 1 by default.
    pub power_scale: f32,
    /// The critical chance: a number within 0 to 1, or an attribute of the source. 0 by default.
    pub crit_chance: NumberOrAttribute,
    /// The critical multiplier: a number of at least 1, or an attribute of the source. 2 by default.
    pub crit_multiplier: NumberOrAttribute,
    /// How mitigation works.
    pub mitigation: Mitigation,
    /// The target's attribute that mitigates.
    pub mitigation_attribute: Option<String>,
    /// The factor on that attribute: 1 by default.
    pub mitigation_scale: f32,
    /// The armor that halves a hit under [`Mitigation::ArmorRatio`]: above 0, and 100 by default.
    pub armor_constant: f32,
    /// The least that a hit does after mitigation, if it had any damage before.
    pub minimum: f32,
    /// Whether a source may hit itself.
    pub allow_self: bool,
    /// Tags that the target must all have.
    pub requires: Vec<String>,
    /// Tags of which the target must have one, if there are any.
    pub requires_any: Vec<String>,

    /// Tags of which the target must have none.
    pub blocks: Vec<String>,
    /// Whether a target with no life left, or with the death tag, is refused: yes by default.
    pub reject_dead: bool,
    /// Up to eight attributes that policies read as they were when the source was captured.
    pub carry: Vec<String>,
    /// The tag that a kill adds.
    pub death_tag: Option<String>,
    /// What a kill does to the entity.
    pub on_death: DeathPolicy,
    /// Whether anything else that takes life to 0 can be a death under this definition: yes by default.
    pub kills_on_any_write: bool,
    /// Whether `health` is life, or only a pool such as mana. It is inferred by default.
    pub life: Option<bool>,
    /// Steps that replace the shield, mitigation and the minimum.
    pub stages: Vec<DamageStage>,
}

impl DamageDefinition {
    /// Damage that takes its whole amount from `health`.
    pub fn new(health: impl Into<String>) -> Self {
        Self { health: health.into(), ..Self::default() }
    }

    /// Mitigates by the target's `attribute`.
    #[must_use]
    pub fn with_mitigation(mut self, mitigation: Mitigation, attribute: impl Into<String>) -> Self {
        self.mitigation = mitigation;
        self.mitigation_attribute = Some(attribute.into());
        self
    }
}

impl Default for DamageDefinition {
    /// The defaults of every key. It is valid once [`health`](Self::health) is set.
    fn default() -> Self {
        Self {
            health: String::new(),
            shield: None,
            power: None,
            power_scale: 1.0,
            crit_chance: 0.0.into(),
            crit_multiplier: 2.0.into(),
            mitigation: Mitigation::None,
            mitigation_attribute: None,
            mitigation_scale: 1.0,
            armor_constant: 100.0,
            minimum: 0.0,
            allow_self: false,
            requires: Vec::new(),
            blocks: Vec::new(),
            reject_dead: true,
            carry: Vec::new(),
            death_tag: None,
            on_death: DeathPolicy::Keep,
            requires_any: Vec::new(),
            kills_on_any_write: true,
            life: None,
            stages: Vec::new(),
        }
    }
}

builders!(DamageDefinition {
    with_shield: some shield(impl Into<String>),
    with_power: some power(impl Into<String>),
    with_power_scale: set power_scale(f32),
    with_crit_chance: set crit_chance(impl Into<NumberOrAttribute>),
    with_crit_multiplier: set crit_multiplier(impl Into<NumberOrAttribute>),
    with_mitigation_scale: set mitigation_scale(f32),
    with_armor_constant: set armor_constant(f32),
    with_minimum: set minimum(f32),
    with_allow_self: set allow_self(bool),
    with_required_tag: push requires(impl Into<String>),
    with_blocking_tag: push blocks(impl Into<String>),
    with_reject_dead: set reject_dead(bool),
    with_carry: push carry(impl Into<String>),
    with_death_tag: some death_tag(impl Into<String>),
    with_on_death: set on_death(DeathPolicy),
    with_requires_any: push requires_any(impl Into<String>),
    with_kills_on_any_write: set kills_on_any_write(bool),
    with_life: some life(bool),
    with_stage: push stages(DamageStage),
});

/// The damage that an effect or a projectile deals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Hit {
    /// The damage definition.
    pub definition: String,
    /// The base damage.
    pub amount: Magnitude,
    /// How much of the target's mitigation is ignored.
    #[serde(default)]
    pub penetration: Magnitude,
    /// The fraction, within 0 to 1, that passes the shield.
    #[serde(default)]
    pub shield_bypass: Magnitude,
    /// The tag that is its damage type.
    #[serde(rename = "type")]
    pub damage_type: Option<String>,
    /// The critical roll, in place of the request's or the world's.
    pub crit_roll: Option<Magnitude>,
    /// The damage types that `type_from` or `type_by` picks from. If none is picked, `type` holds.
    #[serde(default)]
    pub types: Vec<String>,
    /// Picks the first of `types` for which the source matches the tag of that name under this one.
    pub type_from: Option<String>,
    /// Picks the one of `types` at this place, counted from 0.
    pub type_by: Option<Magnitude>,
}

impl Hit {
    /// A hit of `amount` under the damage definition `definition`.
    pub fn new(definition: impl Into<String>, amount: impl Into<Magnitude>) -> Self {
        Self {
            definition: definition.into(),
            amount: amount.into(),
            penetration: Magnitude::default(),
            shield_bypass: Magnitude::default(),
            damage_type: None,
            crit_roll: None,
            types: Vec::new(),
            type_from: None,
            type_by: None,
        }
    }
}

builders!(Hit {
    with_penetration: set penetration(impl Into<Magnitude>),
    with_shield_bypass: set shield_bypass(impl Into<Magnitude>),
    with_damage_type: some damage_type(impl Into<String>),
    with_crit_roll: some crit_roll(impl Into<Magnitude>),
    with_type_choice: push types(impl Into<String>),
    with_type_from: some type_from(impl Into<String>),
    with_type_by: some type_by(impl Into<Magnitude>),
});
