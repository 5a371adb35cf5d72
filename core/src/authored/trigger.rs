use serde::{Deserialize, Serialize};

use super::Magnitude;
use crate::EventKind;

named_enum! {
    /// Which party of an event a trigger's owner must be.
    #[derive(Default)]
    Whose {
        /// The one that it happened to.
        #[default]
        Target = "target",
        /// The one that did it.
        Source = "source",
    }
}

named_enum! {
    /// One of the two entities that a trigger knows.
    #[derive(Default)]
    Party {
        /// The entity that has the trigger.
        #[default]
        Owner = "owner",
        /// The event's remaining party.
        Other = "other",
    }
}

/// Applies an effect, in a transaction of its own, after something has happened to its owner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Trigger {
    /// The kind of event. The manual's page on triggers lists those that there can be.
    pub on: EventKind,
    /// What to apply.
    pub effect: String,
    /// Which party of the event the owner must be.
    #[serde(default)]
    pub whose: Whose,
    /// Only events about the damage definition, effect, ability, attribute or tag with this name.
    pub name: Option<String>,
    /// Only hits of this type, or a descendant.
    #[serde(rename = "type")]
    pub damage_type: Option<String>,
    /// It fires only if this is above 0. Its source is the owner, and its target the other.
    pub when: Option<Magnitude>,
    /// Who gets the effect.
    #[serde(default)]
    pub to: Party,
    /// Who is the effect's source.
    #[serde(default)]
    pub credit: Party,
    /// Whether it may fire within a chain that its own effect is already part of.
    #[serde(default)]
    pub chain: bool,
}

impl Trigger {
    /// Gives the owner `effect` after each event of this kind that happens to it.
    pub fn new(on: EventKind, effect: impl Into<String>) -> Self {
        let (effect, whose, owner) = (effect.into(), Whose::Target, Party::Owner);
        Self {
            on,
            effect,
            whose,
            name: None,
            damage_type: None,
            when: None,
            to: owner,
            credit: owner,
            chain: false,
        }
    }
}

builders!(Trigger {
    with_whose: set whose(Whose),
    with_name: some name(impl Into<String>),
    with_damage_type: some damage_type(impl Into<String>),
    with_when: some when(impl Into<Magnitude>),
    with_to: set to(Party),
    with_credit: set credit(Party),
    with_chain: set chain(bool),
});
