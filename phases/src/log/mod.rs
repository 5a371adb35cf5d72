//! The event log.

pub(crate) mod columns;
pub(crate) mod compact;
pub(crate) mod events;
pub(crate) mod history;
pub(crate) mod hits;
pub(crate) mod publisher;
pub(crate) mod rows;
pub(crate) mod slices;
pub(crate) mod store;
