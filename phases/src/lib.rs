//! Maniple's `World`, in layers that each use only those before them: requests, state, read, log,
//! codec, host, plan, commit, run, pass, tick, persist and world.
//!
//! This crate is internal and has no stable API. Depend on `maniple`.

mod codec;
mod commit;
mod host;
mod log;
mod pass;
mod persist;
mod plan;
mod read;
mod requests;
mod run;
mod state;
mod tick;
mod world;

pub use codec::error::SaveError;
pub use host::policy::{DenyIfSame, Policy, PolicyQuery, Verdict};
pub use host::receiver::{ReceivedEffect, ReceivedHit, Reception};
pub use host::stages::StageQuery;
pub use log::compact::LoggedPulse;
pub use log::events::Events;
pub use log::history::{EventHistory, FrameEvents};
pub use log::hits::LoggedHit;
pub use log::rows::LoggedRow;
pub use log::slices::Logged;
pub use pass::{Chunk, Columns, Output, PositionColumn, Receipt, Receipts, WholeWorld, Writable};
pub use persist::diff::Difference;
pub use persist::replay::Replay;
pub use plan::parallelism::Parallelism;
pub use read::abilities::AbilityState;
pub use read::attributes::ModifierStanding;
pub use read::breakdown::{AttributeBreakdown, ModifierState};
pub use read::effects::EffectState;
pub use read::entity_ref::EntityRef;
pub use read::query::Query;
pub use read::selector::{Selected, Selector};
pub use read::zones::ZoneState;
pub use requests::abilities::{Activate, Cancel, ChangeAbility, Grant, Interrupt, Revoke};
pub use requests::command::Command;
pub use requests::damage::{CapturedSource, Damage};
pub use requests::effects::{ApplyEffect, RemoveEffect};
pub use requests::entities::{
    AddAttribute, BindActor, ChangeAttribute, ChangeTag, Destroy, RemoveAttribute, SetPosition,
    Spawn, UnbindActor,
};
pub use requests::handles::{Column, Resource};
pub use requests::projectiles::{CancelFlight, Launch, ReportImpact};
pub use requests::seed::SetSeed;
pub use requests::snapshots::{
    AbilitySnapshot, AttributeSnapshot, EntitySnapshot, RestoreAttributes, RestoreState,
};
pub use run::listeners::ListenerId;
pub use run::reactor::Reactor;
pub use run::request::{Queueable, Queued, Request};
pub use state::audit::{AuditRow, AuditedAction};
pub use state::view::View;
pub use tick::report::TickReport;
pub use world::World;
#[doc(hidden)]
pub use world::abilities::Outlook;
pub use world::checkpoint::Checkpoint;
pub use world::migration::PatchReport;
pub use world::patch::PatchError;
pub use world::playback::{Divergence, Playback};
pub use world::preview::Preview;
pub use world::save::Save;

/// What `maniple-net` needs to read an entity on a server, and to show it on a client.
pub mod replication {
    pub use crate::read::digests::{Digester, Reference};
    pub use crate::read::shown::digest_of;
    pub use crate::state::shown::{
        Measures, Portrait, ShownAim, ShownEffect, ShownFlight, ShownGlide, ShownParam, ShownRun,
        ShownStatus, ShownTenure, ShownTimer, ShownZone,
    };
    pub use crate::world::replica::ReplicaState;
}

/// What the bindings for other languages need, beyond the API of `maniple`.
pub mod bindings {
    pub use crate::pass::untyped::{MOST_UNTYPED, UntypedColumn, UntypedColumns, UntypedSlices};
    pub use crate::plan::parallelism::{Lender, Workers};
}
