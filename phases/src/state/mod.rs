//! The state of a world, as flat columns and pools, and the raw writes to it. No gameplay rule lives here.

mod actors;
mod bits;
pub(crate) mod captures;
pub(crate) mod cohorts;
mod crowds;
pub(crate) mod denials;
pub(crate) mod departed;
mod depletion;
pub(crate) mod due;
pub(crate) mod due_list;
pub(crate) mod effects;
pub(crate) mod flights;
pub(crate) mod grants;
pub(crate) mod host_data;
pub(crate) mod lifecycles;
pub(crate) mod marks;
mod owners;
pub(crate) mod queues;
pub(crate) mod remainders;
mod remains;
pub(crate) mod rows;
pub(crate) mod timed;
mod timeline;
pub(crate) mod timers;
pub(crate) mod view;
mod writes;
