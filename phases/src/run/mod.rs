//! Running requests: blocks, publication, listeners and follow-ups.

pub(crate) mod activation;
pub(crate) mod blocks;
pub(crate) mod calls;
mod chains;
pub(crate) mod engine;
pub(crate) mod enqueue;
pub(crate) mod execute;
pub(crate) mod follow_ups;
pub(crate) mod listeners;
pub(crate) mod publish;
pub(crate) mod reactor;
pub(crate) mod request;
pub(crate) mod survivors;
