//! Plans: all of a request that can be worked out without writing, for one request or a batch.

pub(crate) mod activation;
pub(crate) mod area;
pub(crate) mod batches;
pub(crate) mod changes;
pub(crate) mod effect;
pub(crate) mod gamble;
pub(crate) mod hints;
pub(crate) mod hit;
pub(crate) mod launch;
pub(crate) mod parallelism;
pub(crate) mod piece;
pub(crate) mod plans;
pub(crate) mod pulse;
pub(crate) mod source;
pub(crate) mod stages;
