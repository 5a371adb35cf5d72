//! The host's code that rules call, and the recorder of what it does.

pub(crate) mod failure;
pub(crate) mod hooks;
pub(crate) mod policy;
pub(crate) mod receiver;
pub(crate) mod recorder;
pub(crate) mod stages;
