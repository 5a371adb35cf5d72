//! Reading the state: entities, queries, selectors, gates and formulas.

pub(crate) mod abilities;
pub(crate) mod ahead;
pub(crate) mod attributes;
pub(crate) mod batch;
pub(crate) mod breakdown;
pub(crate) mod digests;
pub(crate) mod effects;
pub(crate) mod entity_ref;
pub(crate) mod estimates;
mod flights;
pub(crate) mod forecast;
pub(crate) mod formulas;
mod gates;
pub(crate) mod hit;
pub(crate) mod lanes;
pub(crate) mod life;
pub(crate) mod parties;
pub(crate) mod places;
pub(crate) mod query;
pub(crate) mod selector;
pub(crate) mod shown;
mod snapshots;
pub(crate) mod tallies;
pub(crate) mod triggers;
mod view;
pub(crate) mod zones;
