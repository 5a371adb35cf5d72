//! Tests of the model, the generator and the trace checks themselves.

mod comparison;
mod conformance;
mod generated;
mod invariants;
