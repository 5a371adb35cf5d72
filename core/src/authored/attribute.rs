use serde::{Deserialize, Serialize};

use super::NumberOrAttribute;

named_enum! {
    /// How a change combines its operand with an attribute's base.
    #[derive(Default)]
    ChangeOp {
        /// `base + operand`.
        #[default]
        Add = "add",
        /// `operand`.
        Set = "set",
        /// `base * operand`.
        Multiply = "multiply",
    }
}

/// A number that entities can have, such as health or armor. No name is special.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AttributeDefinition {
    /// The lower bound. It wins if the bounds cross.
    pub min: Option<f32>,
    /// The upper bound: a number, or an attribute of the same entity that has only constant bounds.
    pub max: Option<NumberOrAttribute>,
    /// Whether effects can put modifiers on it. Health, shields, costs and attributes that another
    /// attribute bounds cannot be modifiable.
    pub modifiable: bool,
    /// Whether it keeps its share of the attribute that is its `max`, as that changes.
    pub keeps_percentage: bool,
}

impl AttributeDefinition {
    /// An attribute with no bounds and no modifiers.
    pub fn new() -> Self {
        Self::default()
    }
}

builders!(AttributeDefinition {
    with_min: some min(f32),
    with_max: some max(impl Into<NumberOrAttribute>),
    with_modifiable: set modifiable(bool),
    with_keeps_percentage: set keeps_percentage(bool),
});
