//! Request structs and their builders. They are data only.

pub(crate) mod abilities;
mod builders;
pub(crate) mod command;
pub(crate) mod damage;
pub(crate) mod effects;
pub(crate) mod entities;
pub(crate) mod handles;
pub(crate) mod projectiles;
pub(crate) mod remains;
pub(crate) mod seed;
pub(crate) mod snapshots;
