//! Real rules: whole battles, hits with formulas and triggers, steering, and searches for a target.
//!
//! A [`Case`] is one piece of work on one implementation. A [`Row`] sets a case beside those that
//! it is judged against, and a [`Race`] times them in interleaved rounds.

mod battle;
mod case;
mod hits;
pub(crate) mod monsters;
mod nearest;
mod race;
mod roster;
mod row;
mod srd_loop;
mod steering;
mod times;

use maniple::{HostError, Parallelism};

pub use case::Case;
pub use race::Race;
pub use row::Row;
pub use times::RowTimes;

/// How much work a case does. Each size has a known checksum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Size {
    /// Small enough for callgrind and for a debug build.
    Small,
    /// About a tenth of the full size, for a quick timing.
    Medium,
    /// The size of the published figures.
    Full,
}

impl Size {
    fn pick<T>(self, small: T, medium: T, full: T) -> T {
        match self {
            Self::Small => small,
            Self::Medium => medium,
            Self::Full => full,
        }
    }

    fn name(self) -> &'static str {
        self.pick("small", "medium", "full")
    }
}

/// What a case is built from.
#[derive(Clone, Debug)]
pub struct Setup {
    /// How much work it does.
    pub size: Size,
    /// A CSV file of monsters for the SRD battle, in place of the made-up ones.
    pub roster: Option<std::path::PathBuf>,
    /// Where Maniple runs its passes.
    pub parallelism: Parallelism,
}

impl Setup {
    /// The small size with no pool, whose instructions can be counted.
    pub fn counted() -> Self {
        Self { size: Size::Small, roster: None, parallelism: Parallelism::Serial }
    }
}

/// A case that is built and warmed up. A round is `prepare`, `work` and `finish`.
pub trait Trial: Send {
    /// Makes the round's inputs, outside the measured span.
    fn prepare(&mut self) -> Result<(), HostError> {
        Ok(())
    }

    /// The measured span.
    fn work(&mut self) -> Result<(), HostError>;

    /// Ends the round, and gives the number of its operations.
    fn finish(&mut self) -> u64;

    /// A checksum of the result so far.
    fn checksum(&self) -> u64;
}
