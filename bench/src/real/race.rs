//! Times the cases of a row in interleaved rounds, on each number of threads.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use maniple::HostError;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Deserialize;

use super::row::Reference;
use super::{Case, Row, RowTimes, Setup, Trial};

/// How to time a row.
#[derive(Clone, Debug)]
pub struct Race {
    /// What its cases are built from.
    pub setup: Setup,
    /// The sizes of the pools.
    pub threads: Vec<usize>,
    /// The number of rounds, at least 1.
    pub rounds: usize,
    /// The program `real` from another build, which then runs the subject once in each round.
    pub baseline: Option<PathBuf>,
}

struct Entrant {
    case: Case,
    trial: Box<dyn Trial>,
    /// Nanoseconds for one operation in each round.
    times: Vec<f64>,
    first_checksum: u64,
}

/// A row's cases on one pool. The subject comes first.
struct Heat {
    pool: ThreadPool,
    entrants: Vec<Entrant>,
    baseline_times: Vec<f64>,
}

/// What is read of the baseline's output.
#[derive(Deserialize)]
struct BaselineLine {
    ns_per_op: f64,
    checksum: String,
}

impl Entrant {
    fn new(case: Case, setup: &Setup) -> Result<Self, HostError> {
        Ok(Self { case, trial: case.build(setup)?, times: Vec::new(), first_checksum: 0 })
    }

    fn round(&mut self) -> Result<(), HostError> {
        self.trial.prepare()?;
        let start = Instant::now();
        self.trial.work()?;
        let nanoseconds = start.elapsed().as_nanos() as f64;
        self.times.push(nanoseconds / self.trial.finish() as f64);
        if self.times.len() == 1 {
            self.first_checksum = self.trial.checksum();
        }
        Ok(())
    }
}

impl Race {
    /// The times of `row` on each pool. It fails if a checksum is not the known one, or if two runs
    /// of the same work end differently.
    pub fn run(&self, row: &Row) -> Result<Vec<RowTimes>, HostError> {
        let heats = self.threads.iter().map(|&threads| self.heat(row, threads));
        let mut heats = heats.collect::<Result<Vec<_>, _>>()?;
        for _ in 0..self.rounds {
            for Heat { pool, entrants, baseline_times } in &mut heats {
                pool.install(|| entrants.iter_mut().try_for_each(Entrant::round))?;
                self.verify(entrants)?;
                if let Some(program) = &self.baseline {
                    let threads = pool.current_num_threads();
                    baseline_times.push(self.run_baseline(program, &entrants[0], threads)?);
                }
            }
        }
        check_agreement(heats.iter().flat_map(|heat| &heat.entrants))?;
        let on_one = heats.iter().find(|heat| heat.pool.current_num_threads() == 1);
        Ok(heats.iter().map(|heat| summary(row, heat, on_one)).collect())
    }

    fn heat(&self, row: &Row, threads: usize) -> Result<Heat, HostError> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        let cases = [row.subject].into_iter().chain(row.references.iter().map(|&(_, case)| case));
        let entrants = pool.install(|| {
            cases.map(|case| Entrant::new(case, &self.setup)).collect::<Result<_, _>>()
        })?;
        Ok(Heat { pool, entrants, baseline_times: Vec::new() })
    }

    /// Names every wrong checksum, so that one run gives all the lines for a new case.
    fn verify(&self, entrants: &[Entrant]) -> Result<(), HostError> {
        let results = entrants.iter().map(|one| one.case.verify(&self.setup, one.first_checksum));
        let errors: Vec<_> = results.filter_map(|result| Some(result.err()?.to_string())).collect();
        if errors.is_empty() { Ok(()) } else { Err(errors.join("; ").into()) }
    }

    fn run_baseline(
        &self,
        program: &Path,
        subject: &Entrant,
        threads: usize,
    ) -> Result<f64, HostError> {
        let mut command = Command::new(program);
        command.arg(subject.case.to_string()).args(["--alone", "--json", "--rounds", "1"]);
        command.args(["--size", self.setup.size.name(), "--threads", &threads.to_string()]);
        if let Some(roster) = &self.setup.roster {
            command.arg("--roster").arg(roster);
        }
        let output = command
            .output()
            .map_err(|error| format!("cannot run {}: {error}", program.display()))?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr);
            return Err(format!("the baseline failed: {}", message.trim()).into());
        }
        let BaselineLine { ns_per_op, checksum } = serde_json::from_slice(&output.stdout)?;
        if checksum != format!("{:016x}", subject.first_checksum) {
            return Err(format!("the baseline has another checksum, {checksum}").into());
        }
        Ok(ns_per_op)
    }
}

fn check_agreement<'a>(entrants: impl Iterator<Item = &'a Entrant>) -> Result<(), HostError> {
    let mut results = BTreeMap::new();
    for Entrant { case, trial, .. } in entrants {
        let checksum = trial.checksum();
        if *results.entry(case.result()).or_insert(checksum) != checksum {
            return Err(format!("two runs of `{}` ended differently", case.result()).into());
        }
    }
    Ok(())
}

fn summary(row: &Row, heat: &Heat, on_one: Option<&Heat>) -> RowTimes {
    let (subject, threads) = (&heat.entrants[0], heat.pool.current_num_threads());
    let mut references: Vec<_> = (row.references.iter().zip(&heat.entrants[1..]))
        .map(|(&(reference, _), entrant)| (reference, entrant.times.clone()))
        .collect();
    if !heat.baseline_times.is_empty() {
        references.push((Reference::Baseline, heat.baseline_times.clone()));
    }
    RowTimes {
        subject: subject.case,
        threads,
        checksum: subject.first_checksum,
        times: subject.times.clone(),
        on_one_thread: on_one.filter(|_| threads > 1).map(|one| one.entrants[0].times.clone()),
        references,
    }
}
