//! Maniple's `World`: the coordinator, queues, transactions, publication and one module for each system.
//!
//! This crate is internal and has no stable API. Depend on `maniple`.

#[macro_use]
mod request;

mod abilities;
mod ahead;
mod attributes;
mod command;
mod consequences;
mod coordinator;
mod damage;
mod effects;
mod engine;
mod entities;
mod follow_ups;
mod host;
mod magnitudes;
mod parallelism;
mod pass;
mod persist;
mod projectiles;
mod publish;
mod reactor;
mod seed;
mod snapshots;
#[cfg(feature = "tracing")]
mod spans;
mod state;
mod tags;
mod touched;
mod transaction;
mod view;
mod world;

pub use abilities::{AbilityState, Activate, Cancel, Grant, Interrupt, Revoke};
pub use attributes::{ChangeAttribute, ModifierStanding};
pub use command::Command;
pub use coordinator::TickReport;
pub use damage::{Damage, DenyIfSame, Policy, PolicyQuery, StageQuery, Verdict};
pub use effects::{ApplyEffect, EffectState, ReceivedEffect, ReceivedHit, Reception, RemoveEffect};
pub use entities::{
    AddAttribute, BindActor, Destroy, RemoveAttribute, SetPosition, Spawn, UnbindActor,
};
pub use parallelism::Parallelism;
pub use pass::{Chunk, Columns, Output, PositionColumn, Receipt, Receipts, Writable};
pub use persist::{Checkpoint, Difference, Divergence, Playback, Replay, Save, SaveError};
pub use projectiles::{CancelFlight, Launch, ReportImpact};
pub use publish::{Events, ListenerId};
pub use reactor::Reactor;
pub use request::{Queueable, Queued, Request};
pub use seed::SetSeed;
pub use snapshots::{
    AbilitySnapshot, AttributeSnapshot, EntitySnapshot, RestoreAttributes, RestoreState,
};
pub use state::captures::CapturedSource;
pub use state::{Column, Resource, View};
pub use tags::ChangeTag;
pub use view::{AttributeBreakdown, ModifierState};
pub use view::{EntityRef, Query, Selected, Selector};
pub use world::World;
