//! A deterministic combat engine.
