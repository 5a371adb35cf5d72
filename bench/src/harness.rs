//! Runs the implementations of a workload in interleaved rounds and checks that they did the same work.
//!
//! A shared machine's speed drifts from one second to the next. So ratios are taken within each round,
//! and the median of those is reported.

use std::sync::Arc;

use clap::ValueEnum;
use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};

use crate::digest::Tally;
use crate::implementation::Implementation;
use crate::scenario::{Scale, Scenario};
use crate::simulation::Run;
use crate::statistics::median;
use crate::workload::Workload;

/// How to run a comparison.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The size of the thread pool.
    pub threads: usize,
    /// The number of timed rounds, at least 1.
    pub rounds: usize,
    /// The size of the workload.
    pub scale: Scale,
    /// Runs this implementation alone.
    pub only: Option<Implementation>,
}

/// Why a comparison has no result.
#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    /// The threads could not be started.
    #[error("cannot start the thread pool: {0}")]
    Pool(#[from] ThreadPoolBuildError),
    /// `Settings::only` names an implementation that lacks the workload.
    #[error("that implementation does not run {0}{hint}", hint = if cfg!(feature = "peers") { "" } else { " without `--features peers`" })]
    NotImplemented(Workload),
    /// The implementations did not do the same work.
    #[error("the checksums of {0} differ: {1}")]
    Mismatch(Workload, String),
}

/// The times of implementations that all reached the same checksum.
#[derive(Debug)]
pub struct Comparison {
    /// What was run.
    pub workload: Workload,
    /// The size of the thread pool.
    pub threads: usize,
    /// Of the logged events in order and of the final state.
    pub checksum: u64,
    /// What was logged, the warm-up included.
    pub tally: Tally,
    /// Nanoseconds for one operation in each round.
    rounds: Vec<(Implementation, Vec<f64>)>,
}

impl Comparison {
    /// The implementations that took part.
    pub fn implementations(&self) -> impl Iterator<Item = Implementation> {
        self.rounds.iter().map(|&(implementation, _)| implementation)
    }

    /// The median time for one operation.
    pub fn ns_per_op(&self, implementation: Implementation) -> Option<f64> {
        median(self.rounds_of(implementation)?.to_vec())
    }

    /// The median over the rounds of one implementation's time divided by another's.
    pub fn ratio(&self, dividend: Implementation, divisor: Implementation) -> Option<f64> {
        let pairs = self.rounds_of(dividend)?.iter().zip(self.rounds_of(divisor)?);
        median(pairs.map(|(dividend, divisor)| dividend / divisor).collect())
    }

    fn rounds_of(&self, wanted: Implementation) -> Option<&[f64]> {
        self.rounds
            .iter()
            .find(|(implementation, _)| *implementation == wanted)
            .map(|(_, rounds)| &rounds[..])
    }
}

/// Times every implementation of `workload`, all inside one pool of `settings.threads` threads.
pub fn compare(workload: Workload, settings: Settings) -> Result<Comparison, CompareError> {
    ThreadPoolBuilder::new().num_threads(settings.threads).build()?.install(|| {
        let scenario = Arc::new(Scenario::new(workload, settings.scale));
        let mut entrants: Vec<_> = Implementation::value_variants()
            .iter()
            .filter(|&&implementation| settings.only.is_none_or(|only| only == implementation))
            .filter_map(|&implementation| {
                let mut run = Run::new(&scenario, implementation.build(&scenario)?);
                run.warm_up();
                Some((implementation, run, Vec::new()))
            })
            .collect();
        for _ in 0..settings.rounds {
            for (_, run, times) in &mut entrants {
                let sample = run.round();
                times.push(sample.elapsed.as_nanos() as f64 / sample.operations as f64);
            }
        }
        let checksums: Vec<_> = entrants
            .iter()
            .map(|(implementation, run, _)| (*implementation, run.checksum()))
            .collect();
        Ok(Comparison {
            workload,
            threads: settings.threads,
            checksum: agreed(workload, &checksums)?,
            tally: entrants[0].1.tally(),
            rounds: entrants
                .into_iter()
                .map(|(implementation, _, times)| (implementation, times))
                .collect(),
        })
    })
}

fn agreed(workload: Workload, checksums: &[(Implementation, u64)]) -> Result<u64, CompareError> {
    let &(_, first) = checksums.first().ok_or(CompareError::NotImplemented(workload))?;
    if checksums.iter().all(|&(_, checksum)| checksum == first) {
        return Ok(first);
    }
    let listed: Vec<_> =
        checksums.iter().map(|(name, checksum)| format!("{name} {checksum:016x}")).collect();
    Err(CompareError::Mismatch(workload, listed.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::Implementation::{Bevy, Floor, Maniple};
    use super::*;

    #[test]
    fn one_differing_checksum_fails_the_run() {
        let result = agreed(Workload::Damage, &[(Maniple, 1), (Bevy, 1), (Floor, 2)]);
        assert!(matches!(result, Err(CompareError::Mismatch(..))));
    }

    #[test]
    fn a_ratio_is_the_median_of_each_rounds_ratio() {
        let rounds = vec![(Maniple, vec![1.0, 2.0, 10.0]), (Bevy, vec![6.0, 20.0, 40.0])];
        let comparison = Comparison {
            workload: Workload::Damage,
            threads: 1,
            checksum: 0,
            tally: Tally::default(),
            rounds,
        };
        // The rounds give 6, 10 and 4. The ratio of the medians would be 10.
        assert_eq!(comparison.ratio(Bevy, Maniple), Some(6.0));
        assert_eq!(comparison.ratio(Maniple, Floor), None);
    }
}
