use std::sync::Arc;
use std::time::Duration;

use crate::formula::damage::{Assessment, Landing, Loss};
use crate::{
    AbilityId, ActorId, Cause, Context, DamageId, DeathId, DeathPolicy, EffectHandle, EffectId,
    Entity, LifecycleId, StageOp, TagId,
};

named_enum! {
    /// What a hit did about its target's death.
    DeathResult {
        /// There was no kill, or the policy keeps the entity.
        None = "none",
        /// The host was asked to deactivate the entity.
        DeactivationRequested = "deactivation_requested",
        /// The entity waits for Death Handling.
        DestructionQueued = "destruction_queued",
        /// The death queue was full. The kill stands and the entity stays.
        QueueFull = "queue_full",
    }
}

named_enum! {
    /// What an application of a persistent effect did.
    Disposition {
        /// It made a new instance.
        New = "new",
        /// It added a stack to an instance.
        Added = "added",
        /// It refreshed an instance that was at its stack limit.
        Refreshed = "refreshed",
        /// It removed an instance that was at its stack limit.
        Overflowed = "overflowed",
        /// It was no application: a stack's time ran out.
        Decayed = "decayed",
        /// It was no application: a dispel or a hit took stacks.
        Reduced = "reduced",
    }
}

named_enum! {
    /// Where a lifecycle stands.
    LifecycleStage {
        /// The cast runs, and nothing is paid yet.
        Casting = "casting",
        /// The ability has committed, and its channel runs.
        Channelling = "channelling",
        /// The ability has committed and has no channel.
        Completed = "completed",
    }
}

record! {
    /// Everything about one hit that landed.
    DamageOutcome {
        /// Who was hit.
        target: Entity,
        /// Who dealt the hit. A captured source may no longer exist.
        source: Option<Entity>,
        /// The damage definition.
        definition: DamageId,
        /// The amount that was asked for.
        requested: f32,
        /// What the source's power added.
        power: f32,
        /// The critical chance, within 0 to 1.
        crit_chance: f32,
        /// The critical multiplier, at least 1.
        crit_multiplier: f32,
        /// Whether the roll was below the chance.
        critical: bool,
        /// The damage after power and the critical.
        pre_mitigation: f32,
        /// The mitigation attribute times its scale, before penetration.
        mitigation: f32,
        /// The damage after mitigation and the minimum.
        final_damage: f32,
        /// The shield before the hit, or 0 if the definition has none.
        shield_before: f32,
        /// The shield after the hit.
        shield_after: f32,
        /// What the shield lost.
        shield_damage: f32,
        /// Health before the hit.
        health_before: f32,
        /// Health after the hit.
        health_after: f32,
        /// What health lost.
        health_damage: f32,
        /// The damage aimed at health beyond what was left of it.
        overkill: f32,
        /// Whether this hit took life from above 0 to 0 or below.
        killed: bool,
        /// Whether the hit added the definition's death tag.
        death_tag_added: bool,
        /// The definition's death policy. In a kill, the victim's template can replace it.
        death_policy: DeathPolicy,
        /// What came of that policy.
        death: DeathResult,
        /// The id of the destruction or deactivation, if there is one.
        death_id: Option<DeathId>,
        /// The context's source actor, or else the actor that is bound to the source.
        source_actor: Option<ActorId>,
        /// The actor that is bound to the target.
        target_actor: Option<ActorId>,
        /// The tag that is the hit's damage type.
        damage_type: Option<TagId>,
        /// What each stage that applied did, if the world lists stages and the hit met any.
        stages: Option<Arc<Vec<StageOutcome>>>,
        /// Where the target was, if it has a position.
        position: Option<[f32; 3]>,
        /// The ability, effect or projectile behind the hit.
        cause: Cause,
        /// What the host attached to the request.
        context: Option<Arc<Context>>,
    }
}

#[doc(hidden)]
impl DamageOutcome {
    /// A hit that has no type, cause, actor or kill. `parties` are its source and target.
    #[inline]
    pub fn from_parts(
        definition: DamageId,
        death_policy: DeathPolicy,
        (source, target): (Option<Entity>, Entity),
        assessment: &Assessment,
        landing: &Landing,
    ) -> Self {
        let Assessment {
            requested,
            power,
            crit_chance,
            crit_multiplier,
            pre_mitigation,
            mitigation,
            final_damage,
            critical,
        } = *assessment;
        let Landing { shield, health, overkill } = *landing;
        Self {
            target,
            source,
            definition,
            requested,
            power,
            crit_chance,
            crit_multiplier,
            critical,
            pre_mitigation,
            mitigation,
            final_damage,
            shield_before: shield.before,
            shield_after: shield.after,
            shield_damage: shield.lost,
            health_before: health.before,
            health_after: health.after,
            health_damage: health.lost,
            overkill,
            killed: false,
            death_tag_added: false,
            death_policy,
            death: DeathResult::None,
            death_id: None,
            source_actor: None,
            target_actor: None,
            damage_type: None,
            stages: None,
            position: None,
            cause: Cause::default(),
            context: None,
        }
    }

    pub fn to_parts(&self) -> (Assessment, Landing) {
        let Self {
            requested,
            power,
            crit_chance,
            crit_multiplier,
            pre_mitigation,
            mitigation,
            final_damage,
            critical,
            ..
        } = *self;
        let shield =
            Loss { before: self.shield_before, after: self.shield_after, lost: self.shield_damage };
        let health =
            Loss { before: self.health_before, after: self.health_after, lost: self.health_damage };
        (
            Assessment {
                requested,
                power,
                crit_chance,
                crit_multiplier,
                pre_mitigation,
                mitigation,
                final_damage,
                critical,
            },
            Landing { shield, health, overkill: self.overkill },
        )
    }
}

record! {
    /// What one damage stage did.
    StageOutcome {
        /// Its place in the `stages` of the definition or the effect, from 0. A shield that no stage names comes last.
        place: u32,
        /// The effect of the instance that brought it, if it is not the definition's.
        effect: Option<EffectId>,
        /// Its operation.
        op: StageOp,
        /// What its operand came to.
        by: f32,
        /// The damage before it.
        before: f32,
        /// The damage after it.
        after: f32,
    }
}

record! {
    /// An attribute's value around a change. The two may be equal.
    AttributeOutcome {
        /// The value before.
        old: f32,
        /// The value after.
        new: f32,
    }
}

record! {
    /// A tag's total count around a change. The two may be equal.
    TagOutcome {
        /// The count before.
        old: u32,
        /// The count after.
        new: u32,
    }
}

record! {
    /// What an application of an effect did. Its hit, if it has one, is a `damage_applied` event.
    EffectOutcome {
        /// The effect definition.
        effect: EffectId,
        /// Whether it did anything: not if its `when` did not hold.
        applied: bool,
        /// The instance, if the effect is persistent.
        handle: Option<EffectHandle>,
        /// Whether that instance is new, stacked or refreshed.
        disposition: Option<Disposition>,
        /// The instance's stacks, or 0 for an instant effect.
        stacks: u32,
    }
}

record! {
    /// A snapshot of one run of an ability.
    Lifecycle {
        /// The run's id.
        id: LifecycleId,
        /// Who runs the ability.
        entity: Entity,
        /// The version of the ability that the run began with.
        ability: AbilityId,
        /// The target that the activation named.
        target: Option<Entity>,
        /// Where the run stands.
        stage: LifecycleStage,
        /// The time until the cast commits or the channel ends.
        time_left: Duration,
        /// The whole length of that cast or channel.
        duration: Duration,
        /// How many channel pulses have run.
        pulses: u64,
        /// The activation's critical roll, or 1 if it gave none.
        crit_roll: f32,
        /// What the host attached to the activation.
        context: Option<Arc<Context>>,
    }
}

/// The result of any request: what the direct call returns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// The request has no more to report than its success.
    Done,
    /// An attribute change ran.
    Attribute(AttributeOutcome),
    /// A tag change ran.
    Tag(TagOutcome),
    /// An effect was applied.
    Effect(EffectOutcome),
    /// A hit landed.
    Damage(DamageOutcome),
    /// An activation began this lifecycle, or a cancellation or interruption ended it.
    Lifecycle(LifecycleId),
    /// A projectile was launched.
    Flight(crate::FlightId),
    /// An entity was spawned.
    Spawned(Entity),
}

macro_rules! outcomes {
    ($($variant:ident($type:ty),)+) => {$(
        impl From<$type> for Outcome {
            #[inline]
            fn from(outcome: $type) -> Self {
                Self::$variant(outcome)
            }
        }
    )+};
}

outcomes! {
    Attribute(AttributeOutcome),
    Tag(TagOutcome),
    Effect(EffectOutcome),
    Damage(DamageOutcome),
    Lifecycle(LifecycleId),
    Flight(crate::FlightId),
    Spawned(Entity),
}

impl From<()> for Outcome {
    #[inline]
    fn from((): ()) -> Self {
        Self::Done
    }
}
