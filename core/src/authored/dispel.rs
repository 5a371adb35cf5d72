use serde::{Deserialize, Serialize};

use super::Magnitude;

/// Takes some of the target's instances, or some of their stacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Dispel {
    /// The effect whose instances it takes.
    pub effect: Option<String>,
    /// A tag that one of their classes matches, in place of `effect`.
    pub class: Option<String>,
    /// Whether it takes only those that came from the same source.
    pub own: bool,
    /// How many instances it takes at most: all by default.
    pub count: Option<Magnitude>,
    /// How many stacks it takes from them in all: every one by default.
    pub stacks: Option<Magnitude>,
    /// Whether it begins with the oldest, in place of the newest.
    pub oldest_first: bool,
}

impl Dispel {
    /// Takes the instances of `effect`.
    pub fn effect(effect: impl Into<String>) -> Self {
        Self { effect: Some(effect.into()), ..Self::default() }
    }

    /// Takes the instances with a class that `class` matches.
    pub fn class(class: impl Into<String>) -> Self {
        Self { class: Some(class.into()), ..Self::default() }
    }
}

builders!(Dispel {
    with_own: set own(bool),
    with_count: some count(impl Into<Magnitude>),
    with_stacks: some stacks(impl Into<Magnitude>),
    with_oldest_first: set oldest_first(bool),
});
