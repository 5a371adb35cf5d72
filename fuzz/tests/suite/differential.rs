//! The engine against the model, on generated scenarios.

use maniple_fuzz::{differential, generate};

use crate::seeds;

#[test]
fn the_engine_gives_the_models_trace_in_every_mode() {
    seeds::for_each(120, |seed| differential::check(&generate::from_seed(seed), seed));
}
