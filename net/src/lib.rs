//! Authority, replicas and prediction for Maniple, as bytes in and bytes out.
//!
//! `wire` has the formats, `server` decides what each client is sent, and `client` shows it. The head
//! of `server/backlog.rs` says why a replica ends up right, whatever the link loses.
//!
//! This crate is internal and has no stable API. Depend on `maniple`, with the feature `net`.

mod action;
mod client;
mod error;
mod events;
mod interest;
mod server;
mod settings;
mod wire;

pub use action::{Action, Answer, Rejection, RequestKey};
pub use client::{Client, Status};
pub use error::{NetError, Refusal};
pub use events::{ClientEvent, HitEvent, KillEvent};
pub use interest::Interest;
pub use server::{ClientId, Server};
pub use settings::{ServerSettings, Visibility};
pub use wire::envelope::reseal;
