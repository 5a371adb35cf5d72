use std::sync::Arc;
use std::time::Duration;

use crate::{
    AbilityId, ActorId, AttributeId, Cause, Context, DamageId, DeathId, Disposition, EffectHandle,
    EffectId, Entity, EventKind, Fault, FlightId, InstanceId, LifecycleId, Outcome, ProjectileId,
    RequestId, TagId, TemplateId,
};

named_enum! {
    /// Why an effect instance ended.
    RemovalReason {
        /// Its duration ran out.
        Expired = "expired",
        /// A request removed it.
        Removed = "removed",
        /// Another effect cancelled or dispelled it.
        Cancelled = "cancelled",
        /// Its entity was destroyed.
        EntityDestroyed = "entity_destroyed",
        /// An application found it at its stack limit.
        Overflowed = "overflowed",
        /// Its entity died under the policy `corpse`.
        Died = "died",
        /// Hits used up its shield or its stacks.
        Spent = "spent",
        /// Its `lasts_while` no longer held.
        Lapsed = "lapsed",
    }
}

named_enum! {
    /// How a flight ended.
    FlightResult {
        /// The projectile reached an entity.
        Hit = "hit",
        /// Its target no longer exists.
        TargetLost = "target_lost",
        /// Its lifetime ran out.
        Expired = "expired",
        /// The host cancelled it.
        Cancelled = "cancelled",
        /// It came down on the ground.
        Landed = "landed",
    }
}

named_enum! {
    /// Why a lifecycle ended.
    EndReason {
        /// It ran its course.
        Completed = "completed",
        /// A request cancelled it.
        Cancelled = "cancelled",
        /// A request or a tag interrupted it.
        Interrupted = "interrupted",
        /// Its ability was revoked.
        Revoked = "revoked",
        /// A snapshot replaced its entity's state.
        Restored = "restored",
        /// Its entity was destroyed.
        EntityDestroyed = "entity_destroyed",
        /// Its entity died under the policy `corpse`.
        Died = "died",
    }
}

record! {
    /// An entity was spawned. Its start values and tags publish nothing.
    EntitySpawned {
        /// The new entity.
        entity: Entity,
        /// What it was made from.
        template: TemplateId,
        /// The source of the effect that spawned it, which may be gone.
        summoner: Option<Entity>,
    }
}

record! {
    /// An entity was destroyed.
    EntityDestroyed {
        /// Its handle, now stale.
        entity: Entity,
        /// The actor that was bound to it, and no longer is.
        actor: Option<ActorId>,
    }
}

record! {
    /// An attribute's value at the start and the end of a transaction.
    AttributeChanged {
        /// Whose attribute it is.
        entity: Entity,
        /// Which attribute.
        attribute: AttributeId,
        /// The value before.
        old: f32,
        /// The value after, which differs.
        new: f32,
    }
}

record! {
    /// A tag's total count, loose plus granted, at the start and the end of a transaction.
    TagChanged {
        /// Whose tag it is.
        entity: Entity,
        /// Which tag.
        tag: TagId,
        /// The count before.
        old: u32,
        /// The count after, which differs.
        new: u32,
    }
}

record! {
    /// An instant effect ran on an entity.
    EffectExecuted {
        /// The target.
        entity: Entity,
        /// The source.
        source: Option<Entity>,
        /// The effect definition.
        effect: EffectId,
    }
}

record! {
    /// A persistent effect got a new instance.
    EffectApplied {
        /// The instance and its entity.
        handle: EffectHandle,
        /// The source.
        source: Option<Entity>,
        /// The effect definition.
        effect: EffectId,
    }
}

record! {
    /// An application of a persistent effect succeeded.
    EffectStacked {
        /// The instance and its entity.
        handle: EffectHandle,
        /// The effect definition.
        effect: EffectId,
        /// Whether the instance is new, stacked or refreshed.
        disposition: Disposition,
        /// Its stacks now.
        stacks: u32,
    }
}

record! {
    /// An instance pulsed. A pulse that was blocked or failed still uses its number.
    EffectPulsed {
        /// The instance and its entity.
        handle: EffectHandle,
        /// The effect definition.
        effect: EffectId,
        /// The pulse's number: from 1, or 0 for a pulse on application.
        number: u64,
        /// Why the body did not run, if it did not.
        result: Result<(), Fault>,
    }
}

record! {
    /// An instance ended. Each does exactly once.
    EffectRemoved {
        /// The instance and its entity.
        handle: EffectHandle,
        /// The effect definition.
        effect: EffectId,
        /// Why.
        reason: RemovalReason,
    }
}

record! {
    /// One projectile.
    Flight {
        /// The flight's id.
        id: FlightId,
        /// The projectile definition.
        projectile: ProjectileId,
        /// Who launched it.
        source: Entity,
        /// Whom it is aimed at or, after an impact that the host reported, whom it struck. For one that is
        /// aimed at a point and has struck no one, it is the source.
        target: Entity,
        /// Where it is.
        position: [f32; 3],
        /// The point that it is aimed at, if it has no target.
        point: Option<[f32; 3]>,
    }
}

record! {
    /// A flight ended. A hit's damage follows.
    ProjectileFinished {
        /// The projectile.
        flight: Flight,
        /// How it ended.
        result: FlightResult,
    }
}

record! {
    /// A projectile hit, but its damage was refused.
    ImpactFailed {
        /// The projectile.
        flight: Flight,
        /// Why.
        fault: Fault,
    }
}

record! {
    /// A hit took an entity's health from above 0 to 0 or below.
    EntityKilled {
        /// Who died.
        entity: Entity,
        /// Who dealt the hit.
        source: Option<Entity>,
        /// The damage definition.
        definition: DamageId,
        /// The ability, effect or projectile behind the hit.
        cause: Cause,
        /// What the host attached to the request.
        context: Option<Arc<Context>>,
        /// The owner of the source, if that is a summon. The kill is credited to it.
        owner: Option<Entity>,
    }
}

record! {
    /// A kill asks the host to retire an entity, which stays valid.
    DeactivationRequested {
        /// Who died.
        entity: Entity,
        /// The `death_id` of the killing hit.
        id: DeathId,
    }
}

record! {
    /// An entity and an ability that it gained or lost.
    AbilityGrant {
        /// The entity.
        entity: Entity,
        /// The ability.
        ability: AbilityId,
    }
}

record! {
    /// One run of an ability.
    AbilityRun {
        /// Who runs it.
        entity: Entity,
        /// The ability.
        ability: AbilityId,
        /// The run's id.
        lifecycle: LifecycleId,
    }
}

record! {
    /// A channel pulsed.
    AbilityPulsed {
        /// The run.
        run: AbilityRun,
        /// The pulse's number, from 1.
        number: u64,
    }
}

record! {
    /// A lifecycle ended without a fault.
    AbilityEnded {
        /// The run.
        run: AbilityRun,
        /// Why.
        reason: EndReason,
    }
}

record! {
    /// An activation was refused, or a cast or channel failed and so ended.
    AbilityFailed {
        /// The source.
        entity: Entity,
        /// The ability.
        ability: AbilityId,
        /// The lifecycle that ended, or `None` if none had begun.
        lifecycle: Option<LifecycleId>,
        /// Why.
        fault: Fault,
    }
}

record! {
    /// A queued activation ran.
    ActivationCompleted {
        /// The receipt that queueing returned.
        id: RequestId,
        /// The lifecycle that it began, or why it did not.
        result: Result<LifecycleId, Fault>,
    }
}

record! {
    /// A queued request ran. Each accepted request completes exactly once.
    Completion {
        /// The receipt that queueing returned.
        id: RequestId,
        /// The source entity that the request named.
        source: Option<Entity>,
        /// The target entity that the request named.
        target: Option<Entity>,
        /// What the direct call would have returned.
        result: Result<Outcome, Fault>,
    }
}

record! {
    /// An instance that was suspended or resumed.
    EffectSuspension {
        /// The instance and its entity.
        handle: EffectHandle,
        /// The effect definition.
        effect: EffectId,
    }
}

record! {
    /// A follow-up was refused.
    EffectFailed {
        /// The target.
        entity: Entity,
        /// The source.
        source: Option<Entity>,
        /// The effect definition: its last version, if it is unloaded.
        effect: EffectId,
        /// Why.
        fault: Fault,
    }
}

record! {
    /// Follow-ups were dropped, because the limit on them was reached.
    ChainCut {
        /// How many.
        dropped: u64,
    }
}

record! {
    /// A reactor stopped at a refusal, and passed it on. What it had done before stands.
    ReactorRefused {
        /// The kind of event that it was answering.
        on: EventKind,
        /// The entity that that event was about.
        entity: Option<Entity>,
        /// Why.
        fault: Fault,
    }
}

record! {
    /// An instant effect ran at a point, or a zone pulsed.
    EffectLanded {
        /// Where.
        point: [f32; 3],
        /// The source.
        source: Option<Entity>,
        /// The effect definition.
        effect: EffectId,
    }
}

record! {
    /// A zone that began or ended.
    ZoneChanged {
        /// Its id, which is counted with those of effect instances.
        id: InstanceId,
        /// Where it is.
        point: [f32; 3],
        /// The source.
        source: Option<Entity>,
        /// The effect definition.
        effect: EffectId,
    }
}

record! {
    /// An effect moves an entity, or asks the host to.
    MoveStarted {
        /// Who moves.
        entity: Entity,
        /// The effect's source.
        source: Option<Entity>,
        /// The effect definition.
        effect: EffectId,
        /// Where the move begins.
        from: [f32; 3],
        /// Where it ends.
        to: [f32; 3],
        /// How long it takes.
        duration: Duration,
        /// Whether it is left to the host.
        by_host: bool,
    }
}
