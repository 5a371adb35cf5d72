//! The phases of a tick.

pub(crate) mod agenda;
pub(crate) mod coordinator;
pub(crate) mod damage;
pub(crate) mod deaths;
pub(crate) mod effects;
pub(crate) mod expiry;
pub(crate) mod homing;
pub(crate) mod lifecycles;
pub(crate) mod merge;
pub(crate) mod projectiles;
pub(crate) mod pulses;
pub(crate) mod queues;
pub(crate) mod report;
pub(crate) mod scheduler;
pub(crate) mod shots;
#[cfg(feature = "tracing")]
mod spans;
