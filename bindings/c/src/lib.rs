//! Maniple for C and C++: a thin adapter with no rule of its own.
//!
//! Every function checks for null, and catches panics. What it cannot check is the one safety contract
//! of the whole crate: a pointer that is not null is valid for the call, for as many items as stated.
#![allow(unsafe_code, clippy::missing_safety_doc)]

mod arrays;
mod boundary;
mod callbacks;
mod events;
mod hits;
mod ids;
mod layout;
mod names;
mod numbers;
mod own;
mod persist;
mod reading;
mod requests;
mod units;
mod world;

pub use boundary::maniple_last_error;
pub use callbacks::*;
pub use events::*;
pub use hits::*;
pub use names::*;
pub use numbers::*;
pub use persist::*;
pub use reading::*;
pub use requests::*;
pub use units::*;
pub use world::{
    ManipleWorld, maniple_rate, maniple_set_parallel, maniple_tick, maniple_tick_length,
    maniple_world_free, maniple_world_from_file, maniple_world_from_text,
};

/// What the Python package is built on, beside the flat structs. None of it is in the header.
pub mod adapter {
    pub use crate::boundary::{Failure, Status, entity, optional, refusal};
    pub use crate::events::made_by;
    pub use crate::ids::{bits_of_id, id_of_bits};
    pub use crate::own::Own;
    pub use crate::world::{Access, Held};
}
