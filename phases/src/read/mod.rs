//! Reading the state: entities, queries, selectors, gates and formulas.

pub(crate) mod abilities;
pub(crate) mod ahead;
pub(crate) mod attributes;
pub(crate) mod breakdown;
pub(crate) mod capture;
pub(crate) mod effects;
pub(crate) mod entity_ref;
pub(crate) mod flights;
pub(crate) mod formulas;
pub(crate) mod gates;
pub(crate) mod hit;
pub(crate) mod lanes;
pub(crate) mod query;
pub(crate) mod selector;
pub(crate) mod snapshots;
pub(crate) mod triggers;
pub(crate) mod view;
