use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    AbilityChange, Area, ChangeOp, DamageStage, Dispel, Hit, Magnitude, Movement, SharedCooldown,
    Summon, Trigger,
};
use crate::Span;

named_enum! {
    /// How a modifier enters the value `(base + added) * (1 + percent) * multiplied`.
    #[derive(Default)]
    ModifierOp {
        /// Adds its magnitude to `added`, for each stack.
        #[default]
        Add = "add",
        /// Adds its magnitude to `percent`, for each stack. 0.25 is a quarter more.
        Percent = "percent",
        /// Multiplies `multiplied` by its magnitude, for each stack.
        Multiply = "multiply",
        /// Replaces the value. The newest instance's wins.
        Override = "override",
    }
}

named_enum! {
    /// Which applications share an instance.
    #[derive(Default)]
    StackBy {
        /// All on one target.
        #[default]
        Target = "target",
        /// Those on one target from one source.
        Source = "source",
    }
}

named_enum! {
    /// What an application does to an instance that is at its stack limit.
    #[derive(Default)]
    AtLimit {
        /// Refreshes it.
        #[default]
        Refresh = "refresh",
        /// Fails with `stack_limit`.
        Reject = "reject",
        /// Removes it.
        Remove = "remove",
    }
}

named_enum! {
    /// What the end of its duration does to an instance with several stacks.
    #[derive(Default)]
    StackExpiry {
        /// All stacks go.
        #[default]
        All = "all",
        /// One goes, and the next one's duration starts at that moment.
        One = "one",
        /// Each application is an instance with its own time, and the limit is for their stacks together.
        Each = "each",
    }
}

/// A lasting change to an attribute's base, in an effect's body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Change {
    /// The target's attribute.
    pub attribute: String,
    /// How the magnitude is used. Only an addition grows with stacks.
    #[serde(default)]
    pub op: ChangeOp,
    /// The operand.
    pub magnitude: Magnitude,
}

impl Change {
    /// A change with these values.
    pub fn new(
        attribute: impl Into<String>,
        op: ChangeOp,
        magnitude: impl Into<Magnitude>,
    ) -> Self {
        Self { attribute: attribute.into(), op, magnitude: magnitude.into() }
    }
}

/// A change to an attribute's value that lasts as long as its effect instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Modifier {
    /// The target's attribute, which must be modifiable.
    pub attribute: String,
    /// How the magnitude is used.
    #[serde(default)]
    pub op: ModifierOp,
    /// The operand.
    pub magnitude: Magnitude,
    /// Whether the magnitude follows what it reads, in place of being sampled once.
    #[serde(default)]
    pub live: bool,
    /// Of an attribute's modifiers in one group, only the strongest counts.
    pub group: Option<String>,
}

builders!(Modifier {
    with_live: set live(bool),
    with_group: some group(impl Into<String>),
});

impl Modifier {
    /// A modifier with these values.
    pub fn new(
        attribute: impl Into<String>,
        op: ModifierOp,
        magnitude: impl Into<Magnitude>,
    ) -> Self {
        Self {
            attribute: attribute.into(),
            op,
            magnitude: magnitude.into(),
            live: false,
            group: None,
        }
    }
}

/// How applications of a persistent effect merge into one instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Stacking {
    /// Which applications merge.
    pub by: StackBy,
    /// The most stacks, from 1 (the default) to 65,535.
    pub limit: u32,
    /// Whether an application restarts the duration: yes by default.
    pub refresh_duration: bool,
    /// Whether an application restarts the period. By default the rhythm is kept.
    pub reset_period: bool,
    /// What an application does at the limit.
    pub at_limit: AtLimit,
    /// Makes an application add its duration to the time that is left, up to this much. A
    /// magnitude is sampled for each application.
    pub extend: Option<Span>,
    /// Whether stacks end together or one at a time.
    pub expiry: StackExpiry,
    /// Effects that the target gets when an application finds the instance at its limit.
    pub overflow: Vec<String>,
    /// How many stacks an application brings: 1 by default. With less, it succeeds and does nothing.
    pub stacks: Option<Magnitude>,
}

impl Stacking {
    /// Up to `limit` stacks on each target.
    pub fn new(limit: u32) -> Self {
        Self {
            by: StackBy::Target,
            limit,
            refresh_duration: true,
            reset_period: false,
            at_limit: AtLimit::Refresh,
            extend: None,
            expiry: StackExpiry::All,
            overflow: Vec::new(),
            stacks: None,
        }
    }
}

impl Default for Stacking {
    fn default() -> Self {
        Self::new(1)
    }
}

builders!(Stacking {
    with_by: set by(StackBy),
    with_refresh_duration: set refresh_duration(bool),
    with_reset_period: set reset_period(bool),
    with_at_limit: set at_limit(AtLimit),
    with_extend: some extend(impl Into<Span>),
    with_expiry: set expiry(StackExpiry),
    with_overflow: push overflow(impl Into<String>),
    with_stacks: some stacks(impl Into<Magnitude>),
});

/// Something that is done to an entity: at once, or over time if it has a [`duration`](Self::duration).
///
/// Its *body* is the keys from `dispels` to `destroys`, in that order. An instant effect runs the body once,
/// and a persistent one on each pulse.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EffectDefinition {
    /// Tags that the target must all have.
    pub requires: Vec<String>,
    /// Tags of which the target must have one, if there are any.
    pub requires_any: Vec<String>,

    /// Tags of which the target must have none.
    pub blocks: Vec<String>,
    /// Unless this is above 0, an application succeeds and does nothing.
    pub when: Option<Magnitude>,
    /// A cooldown of the target's. While it runs, an application succeeds and does nothing. Any other starts it.
    pub shared_cooldown: Option<SharedCooldown>,
    /// Parameters that are sampled once, before all else, for this effect and all that it leads to.
    pub params: BTreeMap<String, Magnitude>,
    /// Ends the target's other instances that have a class which one of these tags matches.
    pub cancels: Vec<String>,
    /// Takes some instances or stacks from the target.
    pub dispels: Vec<Dispel>,
    /// Changes to the target's attributes.
    pub changes: Vec<Change>,
    /// Whether its changes can raise the dead, who then lose their death tag.
    pub revives: bool,
    /// Tags that lose one loose count.
    pub remove_tags: Vec<String>,
    /// Tags that gain one loose count.
    pub add_tags: Vec<String>,
    /// A hit on the target. If it is refused, so is the whole transaction.
    pub damage: Option<Hit>,
    /// Changes to the target's cooldowns, charges and grants.
    pub ability_changes: Vec<AbilityChange>,
    /// Whether it interrupts the target's cast or channel, if that can be interrupted.
    pub interrupts: bool,
    /// Moves the target or the source.
    #[serde(rename = "move")]
    pub movement: Option<Movement>,
    /// A projectile from the source to the target. Only an instant effect can have one.
    pub projectile: Option<String>,
    /// New entities.
    pub spawn: Option<Summon>,
    /// Effects for the entities nearby.
    pub area: Option<Area>,
    /// An ability that the source then activates on the target.
    pub activates: Option<String>,
    /// Effects that the target then gets. They read the values of the hit as `event.NAME`.
    pub target_effects: Vec<String>,
    /// Effects that the source then gets, with the same values.
    pub source_effects: Vec<String>,
    /// Whether the target joins the death queue, with no kill. One that is already there refuses the effect.
    pub destroys: bool,
    /// How long an instance lasts. The keys below need it.
    pub duration: Option<Span>,
    /// The time between pulses.
    pub period: Option<Span>,
    /// Whether a new instance also pulses as it is applied.
    pub pulse_on_apply: bool,
    /// Tags on the target that make a pulse do nothing.
    pub pulse_blocks: Vec<String>,
    /// Modifiers that last as long as the instance.
    pub modifiers: Vec<Modifier>,
    /// Tags that the target holds as long as the instance lasts.
    pub grants: Vec<String>,
    /// Tags by which other effects can cancel this one or give immunity to it. The target does not hold them.
    pub classes: Vec<String>,
    /// How applications merge. Without it, each makes its own instance.
    pub stacking: Option<Stacking>,
    /// Tags on the target that put the instance out of action while its time runs on.
    pub suspended_by: Vec<String>,
    /// The target refuses effects with a class that one of these tags matches.
    pub immune_to: Vec<String>,
    /// Triggers that the target has as long as the instance lasts.
    pub triggers: Vec<Trigger>,
    /// Whether the instance stays when its target dies under the policy `corpse`.
    pub outlasts_death: bool,
    /// Whether it stays on the ground where it lands, in place of on its target.
    pub zone: bool,
    /// Effects that the target gets as a new instance begins.
    pub on_start: Vec<String>,
    /// Effects that the target gets as an instance ends. They read its stacks and the reason as `event.NAME`.
    pub on_end: Vec<String>,
    /// Of its instances on one target, or its zones over one entity, only the strongest by this is in action.
    pub strength: Option<Magnitude>,
    /// How much damage an instance absorbs. It ends when that is spent.
    pub shield: Option<Magnitude>,
    /// Steps that it adds to each hit on the target's life.
    pub stages: Vec<DamageStage>,
    /// Of several instances' stages and shields, those with a higher one come first, and then the older.
    pub priority: i32,
    /// The instance is suspended whenever this is not above 0.
    pub active_when: Option<Magnitude>,
    /// The instance ends as soon as this is not above 0.
    pub lasts_while: Option<Magnitude>,
    /// Abilities that the target has while the instance is in action.
    pub abilities: Vec<String>,
    /// Whether each pulse samples the body afresh, and the period follows what it reads.
    pub live: bool,
    /// Whether an instance that ends between two pulses runs a last one, for the share of a period that it lasted.
    pub partial_pulse: bool,
}

impl EffectDefinition {
    /// An instant effect that does nothing.
    pub fn new() -> Self {
        Self::default()
    }
}

builders!(EffectDefinition {
    with_required_tag: push requires(impl Into<String>),
    with_blocking_tag: push blocks(impl Into<String>),
    with_cancelled_class: push cancels(impl Into<String>),
    with_change: push changes(Change),
    with_removed_tag: push remove_tags(impl Into<String>),
    with_added_tag: push add_tags(impl Into<String>),
    with_damage: some damage(Hit),
    with_projectile: some projectile(impl Into<String>),
    with_duration: some duration(impl Into<Span>),
    with_period: some period(impl Into<Span>),
    with_pulse_on_apply: set pulse_on_apply(bool),
    with_pulse_blocking_tag: push pulse_blocks(impl Into<String>),
    with_modifier: push modifiers(Modifier),
    with_granted_tag: push grants(impl Into<String>),
    with_class: push classes(impl Into<String>),
    with_stacking: some stacking(Stacking),
    with_requires_any: push requires_any(impl Into<String>),
    with_when: some when(impl Into<Magnitude>),
    with_area: some area(Area),
    with_suspending_tag: push suspended_by(impl Into<String>),
    with_immunity: push immune_to(impl Into<String>),
    with_trigger: push triggers(Trigger),
    with_revives: set revives(bool),
    with_outlasts_death: set outlasts_death(bool),
    with_shared_cooldown: some shared_cooldown(SharedCooldown),
    with_param: named params(impl Into<Magnitude>),
    with_dispel: push dispels(Dispel),
    with_ability_change: push ability_changes(AbilityChange),
    with_interrupts: set interrupts(bool),
    with_move: some movement(Movement),
    with_spawn: some spawn(Summon),
    with_activates: some activates(impl Into<String>),
    with_target_effect: push target_effects(impl Into<String>),
    with_source_effect: push source_effects(impl Into<String>),
    with_destroys: set destroys(bool),
    with_zone: set zone(bool),
    with_on_start: push on_start(impl Into<String>),
    with_on_end: push on_end(impl Into<String>),
    with_strength: some strength(impl Into<Magnitude>),
    with_shield: some shield(impl Into<Magnitude>),
    with_stage: push stages(DamageStage),
    with_priority: set priority(i32),
    with_active_when: some active_when(impl Into<Magnitude>),
    with_lasts_while: some lasts_while(impl Into<Magnitude>),
    with_ability: push abilities(impl Into<String>),
    with_live: set live(bool),
    with_partial_pulse: set partial_pulse(bool),
});
