//! Why a request fails.

use serde::Serialize;
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    AlreadyBound,
    AlreadyGranted,
    AwaitingDestruction,
    BlockedTag,
    Busy,
    DefinitionChanged,
    EffectCapacity,
    EntityAlreadyInvalid,
    EntityCapacity,
    Ignored,
    Immune,
    Insufficient,
    LengthMismatch,
    LifecycleChanged,
    MissingAttribute,
    MissingColumn,
    MissingParam,
    MissingPosition,
    MissingTag,
    NoActiveAbility,
    NoCharges,
    NoReceiver,
    NoStageFunction,
    NonFinite,
    NotFound,
    NotGranted,
    NotInterruptible,
    OnCooldown,
    OutOfRange,
    OutOfReach,
    PolicyDenied,
    ProjectileCapacity,
    QueueFull,
    RecursionLimit,
    SelfDamage,
    SourceDead,
    SourceRequired,
    StackLimit,
    StaleSource,
    StaleTarget,
    Suspended,
    TagCapacity,
    TagOverflow,
    TargetDead,
    TargetRequired,
    TooClose,
    Unmet,
}

pub type Outcome<T = ()> = Result<T, Fault>;

pub fn require(condition: bool, fault: Fault) -> Outcome {
    if condition { Ok(()) } else { Err(fault) }
}

/// The `result` field of a trace line.
pub fn result<T>(outcome: &Outcome<T>) -> Value {
    match outcome {
        Ok(_) => json!("ok"),
        Err(fault) => json!(fault),
    }
}
