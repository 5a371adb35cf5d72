use serde::{Deserialize, Serialize};

use super::Magnitude;
use crate::Span;

named_enum! {
    /// What an ability is aimed at.
    #[derive(Default)]
    AbilityAim {
        /// An entity, if it needs a target at all.
        #[default]
        Entity = "entity",
        /// A point or a direction. An entity stands for where it is at the activation.
        Point = "point",
        /// An entity if the activation names one, or else a point or a direction.
        Either = "either",
    }
}

/// What an ability takes from its source as it commits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Cost {
    /// The source's attribute. It must not fall under its minimum, or under 0 if it has none.
    pub attribute: String,
    /// How much, at least 0.
    pub amount: Magnitude,
}

impl Cost {
    /// A cost with these values.
    pub fn new(attribute: impl Into<String>, amount: impl Into<Magnitude>) -> Self {
        Self { attribute: attribute.into(), amount: amount.into() }
    }
}

/// A cooldown that all abilities of one group obey. It belongs to the entity and outlasts grants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SharedCooldown {
    /// The group's name.
    pub group: String,
    /// The cooldown that this ability starts. With 0 it starts none but obeys the group.
    pub duration: Span,
}

impl SharedCooldown {
    /// A shared cooldown with these values.
    pub fn new(group: impl Into<String>, duration: impl Into<Span>) -> Self {
        Self { group: group.into(), duration: duration.into() }
    }
}

/// Uses that return one at a time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Charges {
    /// How many there are when full, from 1 to 65,535.
    pub max: u32,
    /// How long each takes to return. A magnitude is sampled at each commit, for the returns that
    /// are not yet under way.
    pub recharge: Span,
}

impl Charges {
    /// Charges with these values.
    pub fn new(max: u32, recharge: impl Into<Span>) -> Self {
        Self { max, recharge: recharge.into() }
    }
}

/// Pulses that follow an ability's commit and keep its source busy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Channel {
    /// How long it lasts. A pulse that falls on the end still runs.
    pub duration: Span,
    /// The time between pulses.
    pub period: Span,
    /// Tags on the source that make the next pulse fail, which ends the channel.
    #[serde(default)]
    pub blocks: Vec<String>,
    /// Unless this is above 0 a pulse fails, which ends the channel. It cannot roll.
    pub when: Option<Magnitude>,
    /// Effects that each pulse applies to the source.
    #[serde(default)]
    pub self_effects: Vec<String>,
    /// Effects that each pulse then applies to the target.
    #[serde(default)]
    pub target_effects: Vec<String>,
}

impl Channel {
    /// A channel whose pulses do nothing.
    pub fn new(duration: impl Into<Span>, period: impl Into<Span>) -> Self {
        let (duration, period) = (duration.into(), period.into());
        Self {
            duration,
            period,
            blocks: Vec::new(),
            when: None,
            self_effects: Vec::new(),
            target_effects: Vec::new(),
        }
    }
}

builders!(Channel {
    with_when: some when(impl Into<Magnitude>),
    with_blocking_tag: push blocks(impl Into<String>),
    with_self_effect: push self_effects(impl Into<String>),
    with_target_effect: push target_effects(impl Into<String>),
});

/// Something that an entity does: requirements, a price, and effects that commit as one transaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AbilityDefinition {
    /// Tags that the source must all have.
    pub requires: Vec<String>,
    /// Tags of which the source must have one, if there are any.
    pub requires_any: Vec<String>,

    /// Tags of which the source must have none.
    pub blocks: Vec<String>,
    /// Tags that the target must all have.
    pub target_requires: Vec<String>,
    /// Tags of which the target must have one, if there are any.
    pub target_requires_any: Vec<String>,

    /// Tags of which the target must have none.
    pub target_blocks: Vec<String>,
    /// How far away the target may be.
    pub range: Option<Magnitude>,
    /// What the commit takes from the source, in order.
    pub costs: Vec<Cost>,
    /// The wait after each commit.
    pub cooldown: Option<Span>,
    /// A wait that other abilities share.
    pub shared_cooldown: Option<SharedCooldown>,
    /// A limit on uses in a row.
    pub charges: Option<Charges>,
    /// The time between activation and commit. Nothing is paid until the commit.
    pub cast_time: Option<Span>,
    /// Whether an interruption can end the cast or channel: yes by default. A cancellation always can.
    pub interruptible: bool,
    /// Tags on the source that block activation, and end a cast or channel whatever `interruptible` says.
    pub interrupted_by: Vec<String>,
    /// Effects that the commit applies to the source.
    pub self_effects: Vec<String>,
    /// Effects that the commit then applies to the target.
    pub target_effects: Vec<String>,
    /// Effects that the target gets after the commit, each in a transaction of its own that may fail.
    pub optional_effects: Vec<String>,
    /// Pulses after the commit.
    pub channel: Option<Channel>,
    /// What its target is.
    pub aim: AbilityAim,
    /// How far away the target must be.
    pub min_range: Option<Magnitude>,
    /// It is refused unless this is above 0.
    pub when: Option<Magnitude>,
    /// Tags that the source holds during the cast and the channel.
    pub holds: Vec<String>,
    /// Whether it can be used during another ability's cast or channel. It must then have neither.
    pub while_busy: bool,
    /// Tags by which effects can change its cooldown, charges and parameters.
    pub classes: Vec<String>,
}

impl AbilityDefinition {
    /// An ability that is free, instant and does nothing.
    pub fn new() -> Self {
        Self {
            requires: Vec::new(),
            blocks: Vec::new(),
            target_requires: Vec::new(),
            target_blocks: Vec::new(),
            requires_any: Vec::new(),
            target_requires_any: Vec::new(),
            interrupted_by: Vec::new(),
            optional_effects: Vec::new(),
            range: None,
            costs: Vec::new(),
            cooldown: None,
            shared_cooldown: None,
            charges: None,
            cast_time: None,
            interruptible: true,
            self_effects: Vec::new(),
            target_effects: Vec::new(),
            channel: None,
            aim: AbilityAim::Entity,
            min_range: None,
            when: None,
            holds: Vec::new(),
            while_busy: false,
            classes: Vec::new(),
        }
    }
}

impl Default for AbilityDefinition {
    fn default() -> Self {
        Self::new()
    }
}

builders!(AbilityDefinition {
    with_required_tag: push requires(impl Into<String>),
    with_blocking_tag: push blocks(impl Into<String>),
    with_target_required_tag: push target_requires(impl Into<String>),
    with_target_blocking_tag: push target_blocks(impl Into<String>),
    with_requires_any: push requires_any(impl Into<String>),
    with_target_requires_any: push target_requires_any(impl Into<String>),
    with_interrupting_tag: push interrupted_by(impl Into<String>),
    with_optional_effect: push optional_effects(impl Into<String>),
    with_range: some range(impl Into<Magnitude>),
    with_cost: push costs(Cost),
    with_cooldown: some cooldown(impl Into<Span>),
    with_shared_cooldown: some shared_cooldown(SharedCooldown),
    with_charges: some charges(Charges),
    with_cast_time: some cast_time(impl Into<Span>),
    with_interruptible: set interruptible(bool),
    with_self_effect: push self_effects(impl Into<String>),
    with_target_effect: push target_effects(impl Into<String>),
    with_channel: some channel(Channel),
    with_aim: set aim(AbilityAim),
    with_min_range: some min_range(impl Into<Magnitude>),
    with_when: some when(impl Into<Magnitude>),
    with_held_tag: push holds(impl Into<String>),
    with_while_busy: set while_busy(bool),
    with_class: push classes(impl Into<String>),
});
