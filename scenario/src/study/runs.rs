//! A study's runs and their seeds.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use maniple_core::{Error, Fault};
use maniple_phases::Parallelism;

use crate::battle::mix;
use crate::{Battle, Fight};

/// A number of runs and their seeds. They are spread over the caller's rayon pool, and the results
/// are the same on any number of threads. Each thread holds one fight at a time.
#[derive(Clone, Debug)]
pub struct Study {
    pub(super) runs: u64,
    seed: u64,
    started: Arc<AtomicU64>,
    is_stopped: Arc<AtomicBool>,
    pub(super) farm: Option<Arc<dyn Farm>>,
}

/// Work for a [`Farm`].
#[doc(hidden)]
pub struct Batch {
    /// For [`Study::run_part`], in the same release.
    pub text: String,
    /// The jobs to do.
    pub jobs: Range<u64>,
}

/// Other machines.
#[doc(hidden)]
pub trait Farm: Send + Sync + fmt::Debug {
    /// For each batch, what [`Study::run_part`] gives for ranges that have each of its jobs once, in
    /// their order. `None` stops the study.
    fn run(&self, batches: Vec<Batch>) -> Option<Vec<Vec<String>>>;
}

/// The first run of a study that could not be fought to its end, or why none could begin.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StudyError {
    /// The run's seed, or the study's if it was refused.
    pub seed: u64,
    /// What stopped it.
    pub error: Error,
    /// Why it was refused before any fight, if it was.
    refusal: Option<String>,
}

impl StudyError {
    /// Whether the question was at fault, and not one of its fights.
    #[doc(hidden)]
    pub fn is_refusal(&self) -> bool {
        self.refusal.is_some()
    }
}

impl fmt::Display for StudyError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.refusal {
            Some(reason) => formatter.write_str(reason),
            None => write!(formatter, "the fight with seed {} stopped: {}", self.seed, self.error),
        }
    }
}

impl std::error::Error for StudyError {}

impl Study {
    /// `runs` fights, and at least one, whose seeds follow from `seed`.
    pub fn new(runs: u64, seed: u64) -> Self {
        let (started, is_stopped) = Default::default();
        Self { runs: runs.max(1), seed, started, is_stopped, farm: None }
    }

    /// Leaves its fights to `farm`. The results are the same.
    #[doc(hidden)]
    #[must_use]
    pub fn with_farm(self, farm: Arc<dyn Farm>) -> Self {
        Self { farm: Some(farm), ..self }
    }

    /// Makes every fight of this study and its clones fail at its next tick. It is for another thread,
    /// as when the user cancels.
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    /// Runs a tick of one of its fights, and returns whether there was one left.
    pub(super) fn step(&self, fight: &mut Fight) -> Result<bool, Error> {
        if self.is_stopped.load(Ordering::Relaxed) {
            return Err(Error::about(Fault::HostFailed, "the study was stopped"));
        }
        Ok(fight.step()?.is_some())
    }

    /// How many fights each battle gets.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// The seed that those of the runs follow from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The seed of a run, for [`Battle::start`]. Run 0 has the study's own. The others are hashed, so
    /// that studies with neighbouring seeds share no run, and have 53 bits, so that JSON keeps them.
    pub fn seed_of(&self, run: u64) -> u64 {
        if run == 0 { self.seed } else { mix(mix(0, self.seed), run) >> 11 }
    }

    /// How many fights this study and its clones have begun. Another thread can show it as progress.
    #[doc(hidden)]
    pub fn fights_started(&self) -> u64 {
        self.started.load(Ordering::Relaxed)
    }

    pub(super) fn start(&self, battle: &Battle, run: u64) -> Result<Fight, Error> {
        self.started.fetch_add(1, Ordering::Relaxed);
        let mut fight = battle.start(self.seed_of(run))?;
        // The threads have whole fights to do.
        if self.runs > 1 {
            fight.set_parallelism(Parallelism::Serial);
        }
        Ok(fight)
    }

    pub(super) fn stopped(&self, run: u64, error: Error) -> StudyError {
        StudyError { seed: self.seed_of(run), error, refusal: None }
    }

    pub(super) fn refused(&self, reason: impl ToString) -> StudyError {
        let reason = reason.to_string();
        let error = Error::about(Fault::OutOfRange, &*reason);
        StudyError { seed: self.seed, error, refusal: Some(reason) }
    }
}
