use serde::{Deserialize, Serialize};

use super::{Magnitude, SharedCooldown};

named_enum! {
    /// What a stage does to the damage `d` so far.
    StageOp {
        /// `d * by`, with `by` at least 0.
        Scale = "scale",
        /// `d - by`, and at least 0.
        Subtract = "subtract",
        /// `d * K / (K + by)`, with `by` at least 0 and `K` the stage's constant.
        Ratio = "ratio",
        /// The stage's pool takes what it can of the fraction `by` of `d`, less the hit's bypass.
        Absorb = "absorb",
        /// At least `by`, unless there was no damage or a pool took it all.
        Floor = "floor",
        /// What the host's function returns.
        Host = "host",
    }
}

/// One step of a damage definition's own formula, or one that an effect adds to the hits on its bearer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DamageStage {
    /// What it does.
    pub op: StageOp,
    /// The operand: 1 by default.
    pub by: Option<Magnitude>,
    /// For `ratio`, the operand that halves the damage: 100 by default.
    pub constant: Option<f32>,
    /// For `absorb`, the target's attribute that takes the damage. In an effect, its own `shield` by default.
    pub pool: Option<String>,
    /// For `host`, the name of the function.
    pub name: Option<String>,
    /// It applies only to hits of this type, or a descendant.
    #[serde(rename = "type")]
    pub damage_type: Option<String>,
    /// It applies only if the target matches the tag under this one that is named after the hit's type.
    pub against: Option<String>,
    /// It applies only if this is above 0.
    pub when: Option<Magnitude>,
    /// In an effect: a cooldown of the bearer's that it obeys, and starts as it applies.
    pub shared_cooldown: Option<SharedCooldown>,
    /// In an effect: whether the instance loses a stack each time that it applies.
    #[serde(default)]
    pub spends_stack: bool,
    /// In an effect: what the bearer gets after a hit that it applied to.
    #[serde(default)]
    pub effects: Vec<String>,
}

impl DamageStage {
    /// A stage with this operand, which applies to every hit.
    pub fn new(op: StageOp, by: impl Into<Magnitude>) -> Self {
        let by = Some(by.into());
        Self {
            op,
            by,
            constant: None,
            pool: None,
            name: None,
            damage_type: None,
            against: None,
            when: None,
            shared_cooldown: None,
            spends_stack: false,
            effects: Vec::new(),
        }
    }

    /// A stage in which `pool` absorbs all that it can.
    pub fn absorb(pool: impl Into<String>) -> Self {
        Self { pool: Some(pool.into()), ..Self::new(StageOp::Absorb, 1.0) }
    }

    /// A stage that calls the host's function `name`.
    pub fn host(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::new(StageOp::Host, 1.0) }
    }
}

builders!(DamageStage {
    with_by: some by(impl Into<Magnitude>),
    with_constant: some constant(f32),
    with_damage_type: some damage_type(impl Into<String>),
    with_against: some against(impl Into<String>),
    with_when: some when(impl Into<Magnitude>),
    with_shared_cooldown: some shared_cooldown(SharedCooldown),
    with_spends_stack: set spends_stack(bool),
    with_effect: push effects(impl Into<String>),
});
