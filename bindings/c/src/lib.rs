//! Maniple for C and C++: a thin adapter with no rule of its own.
//!
//! Every function checks for null, and catches panics. What it cannot check is the one safety contract
//! of the whole crate: a pointer that is not null is valid for the call, for as many items as stated.
#![allow(unsafe_code, clippy::missing_safety_doc)]

mod arrays;
mod boundary;
mod callbacks;
mod client;
mod events;
mod ground;
mod history;
mod hits;
mod host_data;
mod ids;
mod layout;
mod messages;
mod names;
mod numbers;
mod outcomes;
mod own;
mod passes;
mod persist;
mod reading;
mod receiver;
mod replays;
mod requests;
mod rules;
mod selection;
mod server;
mod threads;
mod ticks;
mod tooltips;
mod types;
mod units;
mod version;
mod world;

pub use callbacks::*;
pub use client::*;
pub use events::*;
pub use ground::*;
pub use history::*;
pub use hits::*;
pub use host_data::*;
pub use messages::*;
pub use names::*;
pub use numbers::*;
pub use outcomes::*;
pub use own::ManipleReceipt;
pub use passes::*;
pub use persist::*;
pub use reading::*;
pub use receiver::*;
pub use replays::*;
pub use requests::*;
pub use rules::*;
pub use selection::*;
pub use server::*;
pub use threads::{maniple_set_threads, maniple_stop_threads};
pub use ticks::*;
pub use tooltips::*;
pub use types::*;
pub use units::*;
pub use version::*;
pub use world::ManipleWorld;

/// What the Python package is built on, beside the flat structs. None of it is in the header.
pub mod adapter {
    pub use maniple_phases::bindings::{UntypedColumn, UntypedColumns, UntypedSlices};

    pub use crate::boundary::{Failure, Status, entity, optional, refusal};
    pub use crate::events::made_by;
    pub use crate::ids::{bits_of_id, id_of_bits};
    pub use crate::own::Own;
    pub use crate::threads::{IN_OWN_POOL, pool};
    pub use crate::world::{Access, Held};
}
