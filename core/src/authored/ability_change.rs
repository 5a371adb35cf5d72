use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Magnitude;

named_enum! {
    /// How a change combines its operand with a cooldown, with charges or with a parameter.
    #[derive(Default)]
    AbilityOp {
        /// `value + operand`.
        #[default]
        Add = "add",
        /// `operand`.
        Set = "set",
        /// `value * operand`.
        Multiply = "multiply",
        /// The greater of the two.
        AtLeast = "at_least",
    }
}

/// A change to the abilities that the target has: to all of them, unless a key picks some.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AbilityChange {
    /// Only this ability.
    pub ability: Option<String>,
    /// Only those with a class that this tag matches.
    pub class: Option<String>,
    /// Only those that share such a class with the target's cast or channel, if that can be interrupted.
    pub like_cast: bool,
    /// The shared cooldown of this group, in place of any ability.
    pub group: Option<String>,
    /// How each operand below is used.
    pub op: AbilityOp,
    /// For the seconds that are left on the cooldown, and until the next charge.
    pub cooldown: Option<Magnitude>,
    /// For the charges that are left.
    pub charges: Option<Magnitude>,
    /// For parameters of the grant. One that it lacks counts as 0.
    pub params: BTreeMap<String, Magnitude>,
}

impl AbilityChange {
    /// A change to every ability, which has no operand yet.
    pub fn new(op: AbilityOp) -> Self {
        Self { op, ..Self::default() }
    }
}

builders!(AbilityChange {
    with_ability: some ability(impl Into<String>),
    with_class: some class(impl Into<String>),
    with_like_cast: set like_cast(bool),
    with_group: some group(impl Into<String>),
    with_cooldown: some cooldown(impl Into<Magnitude>),
    with_charges: some charges(impl Into<Magnitude>),
    with_param: named params(impl Into<Magnitude>),
});
