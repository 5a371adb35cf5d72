//! A world's state, kept to compare with another's.

use maniple::{Checkpoint, Difference, SaveError, World};

pub struct State {
    hash: u64,
    pub checkpoint: Checkpoint,
}

/// How two states differ.
#[derive(Debug, thiserror::Error)]
pub enum Departure {
    /// In this field.
    #[error("{0:?}")]
    Field(Box<Difference>),
    /// In nothing that `diff` shows.
    #[error("only in the hash")]
    Hash,
}

impl State {
    /// It overwrites `checkpoint`.
    pub fn of(world: &World, mut checkpoint: Checkpoint) -> Result<Self, SaveError> {
        world.checkpoint(&mut checkpoint)?;
        Ok(Self { hash: world.state_hash(), checkpoint })
    }

    /// The hash covers the rules, so a world that `is_padded` is compared field by field.
    pub fn compare(&self, world: &World, is_padded: bool) -> Result<(), Departure> {
        if !is_padded && world.state_hash() == self.hash {
            return Ok(());
        }
        match self.checkpoint.view().expect("it was filled").diff(world) {
            Some(difference) => Err(Departure::Field(difference.into())),
            None if is_padded => Ok(()),
            None => Err(Departure::Hash),
        }
    }
}
