//! A deterministic combat engine.

#[cfg(feature = "scenario")]
pub mod scenario;

#[cfg(feature = "scenario")]
pub use maniple_scenario::load_definitions;
