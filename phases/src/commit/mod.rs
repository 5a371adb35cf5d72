//! The transaction, and the steps that write. Each file uses only those that cannot lead back to it.

pub(crate) mod abilities;
pub(crate) mod attributes;
pub(crate) mod body;
pub(crate) mod bulk_hits;
pub(crate) mod bulk_pulses;
pub(crate) mod consequences;
pub(crate) mod death;
pub(crate) mod effects;
pub(crate) mod entities;
pub(crate) mod finish;
pub(crate) mod flights;
pub(crate) mod grants;
pub(crate) mod hit;
pub(crate) mod instances;
pub(crate) mod journal;
pub(crate) mod lifecycles;
pub(crate) mod occurrence;
pub(crate) mod removal;
pub(crate) mod restore;
pub(crate) mod stages;
pub(crate) mod tags;
pub(crate) mod transaction;
pub(crate) mod triggers;
