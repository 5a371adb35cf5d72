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
