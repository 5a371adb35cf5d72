#![doc = include_str!("../README.md")]

#[cfg(feature = "net")]
pub mod net;
#[cfg(feature = "scenario")]
pub mod scenario;

#[cfg(feature = "scenario")]
pub use maniple_scenario::load_definitions;

// The world.
pub use maniple_core::{FixedStep, Phase, Queue};
pub use maniple_phases::{Parallelism, TickReport, World};

// Reading it.
pub use maniple_core::{Estimate, Lifecycle, LifecycleStage, LinkedMagnitude};
pub use maniple_phases::Preview;
pub use maniple_phases::{
    AbilityState, EffectState, EntityRef, Query, Selected, Selector, View, ZoneState,
};
pub use maniple_phases::{AttributeBreakdown, ModifierStanding, ModifierState};

// Handles and ids.
pub use maniple_core::{
    AbilityId, ActorId, AttributeId, CooldownGroupId, DamageId, DeathId, DenialId, EffectHandle,
    EffectId, Entity, FlightId, InstanceId, LifecycleId, ParamId, ProjectileId, RequestId, TagId,
    TemplateId,
};

// Definitions.
pub use maniple_core::{
    AbilityAim, AbilityChange, AbilityDefinition, AbilityOp, Area, Around, AtLimit,
    AttributeDefinition, Burst, Change, ChangeOp, Channel, Charges, Cost, DamageDefinition,
    DamageStage, DeathPolicy, Definition, DefinitionSet, Definitions, Dispel, EffectDefinition,
    Fan, Hit, Limits, Magnitude, Mitigation, Modifier, ModifierOp, Motion, Movement, NamedId,
    NumberOrAttribute, Operand, Party, Place, ProjectileDefinition, QueueLimits, Relation,
    Replaceable, ReplaceableId, SharedCooldown, Span, StackBy, StackExpiry, Stacking, StageOp,
    Summon, TableDefinition, TemplateDefinition, Trigger, Whose,
};

// Requests.
pub use maniple_core::{Context, Impact};
pub use maniple_phases::{
    Activate, AddAttribute, ApplyEffect, BindActor, Cancel, CancelFlight, CapturedSource,
    ChangeAbility, ChangeAttribute, ChangeTag, Command, Damage, Destroy, Grant, Interrupt, Launch,
    Queueable, Queued, RemoveAttribute, RemoveEffect, ReportImpact, Request, RestoreAttributes,
    RestoreState, Revoke, SetPosition, SetSeed, Spawn, UnbindActor,
};

// Their results.
pub use maniple_core::{
    AttributeOutcome, Cause, DamageOutcome, DeathResult, Disposition, EffectOutcome, Outcome,
    StageOutcome, TagOutcome,
};

// Events.
pub use maniple_core::{
    AbilityEnded, AbilityFailed, AbilityGrant, AbilityPulsed, AbilityRun, ActivationCompleted,
    AttributeChanged, ChainCut, Completion, DeactivationRequested, EffectApplied, EffectExecuted,
    EffectFailed, EffectLanded, EffectPulsed, EffectRemoved, EffectStacked, EffectSuspension,
    EndReason, EntityDestroyed, EntityKilled, EntitySpawned, Event, EventData, EventKind,
    EventKinds, Flight, FlightResult, ImpactFailed, MoveStarted, ProjectileFinished,
    ReactorRefused, RemovalReason, TagChanged, ZoneChanged,
};
pub use maniple_phases::{Events, ListenerId, Logged, LoggedHit, LoggedPulse, Reactor};

// The host's own code and data.
pub use maniple_phases::{Chunk, Columns, PositionColumn, WholeWorld, Writable};
pub use maniple_phases::{
    Column, DenyIfSame, Output, Policy, PolicyQuery, Receipt, Receipts, ReceivedEffect,
    ReceivedHit, Reception, Resource, StageQuery, Verdict,
};

// Snapshots.
pub use maniple_phases::{AbilitySnapshot, AttributeSnapshot, EntitySnapshot};

// Checkpoints, saves and replays.
pub use maniple_phases::{Checkpoint, Difference, Divergence, Playback, Replay, Save, SaveError};
pub use maniple_phases::{EventHistory, FrameEvents};

// Patches.
pub use maniple_core::Migration;
pub use maniple_phases::{PatchError, PatchReport};

// Errors.
pub use maniple_core::{DefinitionError, DefinitionProblem, Error, Fault, HostError};

#[cfg(doctest)]
mod forbidden;

/// The Rust blocks of the manual run as tests.
#[cfg(all(doctest, feature = "scenario"))]
mod manual {
    #[doc = include_str!("../docs/guides/abilities.md")]
    struct Abilities;
    #[doc = include_str!("../docs/guides/areas.md")]
    struct Areas;
    #[doc = include_str!("../docs/balancing/battles.md")]
    struct Battles;
    #[doc = include_str!("../docs/debugging.md")]
    struct Debugging;
    #[doc = include_str!("../docs/guides/death.md")]
    struct Death;
    #[doc = include_str!("../docs/guides/damage.md")]
    struct Damage;
    #[doc = include_str!("../docs/reference/definitions.md")]
    struct Definitions;
    #[doc = include_str!("../docs/guides/determinism.md")]
    struct Determinism;
    #[doc = include_str!("../docs/guides/effects.md")]
    struct Effects;
    #[doc = include_str!("../docs/guides/entities.md")]
    struct Entities;
    #[doc = include_str!("../docs/guides/events.md")]
    struct Events;
    #[doc = include_str!("../docs/guides/hud.md")]
    struct Hud;
    #[doc = include_str!("../docs/guides/host-data.md")]
    struct HostData;
    #[cfg(feature = "net")]
    #[doc = include_str!("../docs/multiplayer.md")]
    struct Multiplayer;
    #[doc = include_str!("../docs/guides/places.md")]
    struct Places;
    #[doc = include_str!("../docs/reference/ordering.md")]
    struct Ordering;
    #[doc = include_str!("../docs/guides/patches.md")]
    struct Patches;
    #[doc = include_str!("../docs/guides/projectiles.md")]
    struct Projectiles;
    #[doc = include_str!("../docs/reference/requests.md")]
    struct Requests;
    #[doc = include_str!("../docs/guides/rollback.md")]
    struct Rollback;
    #[doc = include_str!("../docs/guides/saves.md")]
    struct Saves;
    #[doc = include_str!("../docs/balancing/scenarios.md")]
    struct Scenarios;
    #[doc = include_str!("../docs/balancing/studies.md")]
    struct Studies;
    #[doc = include_str!("../docs/guides/instances.md")]
    struct Instances;
    #[doc = include_str!("../docs/guides/magnitudes.md")]
    struct Magnitudes;
    #[doc = include_str!("../docs/guides/triggers.md")]
    struct Triggers;
    #[doc = include_str!("../docs/quickstart.md")]
    struct Quickstart;
    #[doc = include_str!("../docs/tutorial.md")]
    struct Tutorial;
}
