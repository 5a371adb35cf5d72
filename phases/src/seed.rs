use maniple_core::{Entity, Fault};

use crate::Request;
use crate::engine::Engine;
use crate::request::Execute;

/// Sets the seed of every later roll in a formula. A world's seed is 0 at first. It has no fault of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct SetSeed {
    pub(crate) seed: u64,
}

impl SetSeed {
    /// Sets the seed to `seed`.
    pub fn new(seed: u64) -> Self {
        Self { seed }
    }
}

impl Request for SetSeed {
    type Output = ();
}

impl Execute<()> for SetSeed {
    fn execute(&self, engine: &mut Engine) -> Result<(), Fault> {
        engine.parts.state.seed = self.seed;
        Ok(())
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [None, None]
    }
}
