//! The vocabulary of Maniple: handles, time, definitions, formulas, events and errors.
//!
//! This crate is internal and has no stable API. Depend on `maniple`.

#[macro_use]
mod macros;

pub mod archive;
mod authored;
mod canonical;
mod context;
mod definition_error;
mod definitions;
mod entity;
mod error;
mod event;
mod event_kind;
mod fault;
pub mod formula;
mod ids;
mod kind;
mod limits;
mod lookup;
mod names;
mod outcome;
mod phase;
mod read_set;
mod registry;
pub mod rules;
#[cfg(feature = "schema")]
mod schema;
mod tags;
pub mod time;

pub use archive::Migration;
pub use authored::{
    AbilityAim, AbilityChange, AbilityDefinition, AbilityOp, Area, Around, AtLimit,
    AttributeDefinition, Burst, Change, ChangeOp, Channel, Charges, Cost, DamageDefinition,
    DamageStage, DeathPolicy, DefinitionSet, Dispel, EffectDefinition, Fan, Hit, Magnitude,
    Mitigation, Modifier, ModifierOp, Motion, Movement, NumberOrAttribute, Operand, Party, Place,
    ProjectileDefinition, Relation, SharedCooldown, Span, StackBy, StackExpiry, Stacking, StageOp,
    Summon, TableDefinition, TemplateDefinition, Trigger, Whose,
};
pub use context::{Cause, Context, Impact};
pub use definition_error::{DefinitionError, DefinitionProblem};
pub use definitions::{Definition, Definitions, NamedId, Replaceable, ReplaceableId};
pub use entity::{ActorId, Entity};
pub use error::{Error, HostError};
pub use event::{
    AbilityEnded, AbilityFailed, AbilityGrant, AbilityPulsed, AbilityRun, ActivationCompleted,
    AttributeChanged, ChainCut, Completion, DeactivationRequested, EffectApplied, EffectExecuted,
    EffectFailed, EffectLanded, EffectPulsed, EffectRemoved, EffectStacked, EffectSuspension,
    EndReason, EntityDestroyed, EntityKilled, EntitySpawned, Event, EventData, Flight,
    FlightResult, ImpactFailed, MoveStarted, ProjectileFinished, ReactorRefused, RemovalReason,
    TagChanged, ZoneChanged,
};
pub use event_kind::{EventKind, EventKinds};
pub use fault::Fault;
pub use formula::odds::Estimate;
pub use ids::{
    AbilityId, AttributeId, CooldownGroupId, DamageId, DeathId, DenialId, EffectHandle, EffectId,
    FlightId, InstanceId, LifecycleId, ParamId, ProjectileId, TagId, TemplateId,
};
pub use limits::{Limits, QueueLimits};
pub use lookup::LookupHasher;
pub use names::{compare_names, likely_spelling};
pub use outcome::{
    AttributeOutcome, DamageOutcome, DeathResult, Disposition, EffectOutcome, Lifecycle,
    LifecycleStage, Outcome, StageOutcome, TagOutcome,
};
pub use phase::{Phase, Queue, RequestId};
pub use read_set::ReadSet;
pub use registry::{NameSlot, Registry, VersionIndex};
pub use rules::LinkedMagnitude;
pub use tags::{TagBit, TagGate, TagList, TagShortcut, TagTree};
pub use time::FixedStep;
