//! The options that fight more than once.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use maniple::scenario::{Battle, Comparison, Matrix, Study, StudyError, StudyResult};
use serde_json::{Value, json};

use super::sweep::Sweep;
use super::{Settings, progress, sheet, tables};
use crate::failure::Failure;
use crate::files::write_whole;

/// The pairs of a matrix take memory, and a million of them are more than anyone reads.
const MOST_KINDS: usize = 1024;

#[derive(clap::Args)]
#[group(id = "study", multiple = true, conflicts_with = "record")]
pub(super) struct Studies {
    /// Fight N times, and give rates with their intervals [default with the options below: 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Fight each kind of unit against each other kind, and rank them
    #[arg(long, conflicts_with_all = ["sweep", "after", "duel"])]
    matrix: bool,
    /// Give the rank correlation of the matrix's ranking with this attribute
    #[arg(long, value_name = "ATTRIBUTE", requires = "matrix")]
    correlate: Option<String>,
    /// Study each value of one number, such as templates.guard.attributes.health=80..160:20
    #[arg(long, value_name = "KEY=FROM..TO:STEP", value_parser = Sweep::parse, conflicts_with = "after")]
    sweep: Option<Sweep>,
    /// Also fight this version of the battle on the same seeds, and give the differences
    #[arg(long, value_name = "FILE")]
    after: Option<PathBuf>,
    /// Write the results to PATH as CSV; with `-`, to standard output in place of the tables
    #[arg(long, value_name = "PATH")]
    csv: Option<PathBuf>,
}

/// What a study found.
pub(super) enum Findings {
    Runs(StudyResult),
    /// With an attribute and its rank correlation, if one was asked for.
    Matrix(Matrix, Option<(String, Option<f64>)>),
    Sweep(String, Vec<(f64, StudyResult)>),
    Comparison(Box<Comparison>),
}

impl From<StudyError> for Failure {
    fn from(error: StudyError) -> Self {
        Self::Call(error.to_string())
    }
}

impl Studies {
    pub(super) fn is_wanted(&self) -> bool {
        self.runs.is_some()
            || self.matrix
            || self.sweep.is_some()
            || self.after.is_some()
            || self.csv.is_some()
    }

    pub(super) fn run(
        &self,
        settings: &Settings,
        file: Option<&Path>,
        battle: &Battle,
    ) -> Result<(), Failure> {
        let to_stdout = self.csv.as_deref() == Some(Path::new("-"));
        if to_stdout && settings.json {
            return Err(Failure::Call("`--csv -` and `--json` cannot both print".to_owned()));
        }
        if let Some(Ok(path)) = self.csv.as_deref().map(Path::canonicalize) {
            let mut inputs =
                file.into_iter().chain(self.after.as_deref()).chain(battle.roster_files());
            if inputs.any(|input| input.canonicalize().is_ok_and(|input| input == path)) {
                return Err(Failure::Call(format!(
                    "--csv: {} is a file of this battle",
                    path.display()
                )));
            }
        }
        let study = Study::new(self.runs.unwrap_or(100), settings.seed.unwrap_or(battle.seed()));
        let started = Instant::now();
        let (findings, threads) = progress::counting(&study, || {
            let find =
                || Ok((self.find(settings, file, battle, &study)?, rayon::current_num_threads()));
            settings.threads.install(find)
        })?;
        let (seconds, fights) = (started.elapsed().as_secs_f64(), study.fights_started());

        let mut output = io::stdout().lock();
        if let Some(path) = &self.csv {
            let sheet = sheet::bytes(&findings)?;
            if to_stdout {
                return Ok(output.write_all(&sheet)?);
            }
            write_whole(path, &sheet)?;
        }
        if settings.json {
            let timing = json!({ "threads": threads, "seconds": seconds, "fights": fights });
            return Ok(writeln!(
                output,
                "{}",
                json!({ "results": findings.json(), "timing": timing })
            )?);
        }
        tables::write(&mut output, &findings, &settings.changes.command(file))?;
        Ok(writeln!(
            output,
            "\nFights: {fights}. Seed: {}. Threads: {threads}. Time: {seconds:.2} s",
            study.seed()
        )?)
    }

    fn find(
        &self,
        settings: &Settings,
        file: Option<&Path>,
        battle: &Battle,
        study: &Study,
    ) -> Result<Findings, Failure> {
        if let Some(after) = &self.after {
            let after = settings.changes.load(Some(after), None)?;
            return Ok(Findings::Comparison(Box::new(study.compare(battle, &after)?)));
        }
        if let Some(Sweep { key, values }) = &self.sweep {
            let load = |value| settings.changes.load(file, Some((key, value)));
            // A bad value late in the range should not cost the fights before it.
            values.iter().try_for_each(|&value| load(value).map(drop))?;
            let points = values.iter().map(|&value| Ok((value, study.run(&load(value)?)?)));
            return Ok(Findings::Sweep(key.clone(), points.collect::<Result<_, Failure>>()?));
        }
        if !self.matrix {
            return Ok(Findings::Runs(study.run(battle)?));
        }
        let kinds = battle.kinds().len();
        if !(2..=MOST_KINDS).contains(&kinds) {
            let reason =
                format!("--matrix needs 2 to {MOST_KINDS} kinds of unit; this battle has {kinds}");
            return Err(Failure::Call(reason));
        }
        let attribute =
            (self.correlate.as_ref().map(|name| battle.ruleset().definitions().id(name)))
                .transpose()
                .map_err(|error| Failure::Call(format!("--correlate: {}", error.problem())))?;
        let matrix = study.matrix(battle, settings.changes.side)?;
        let correlation = attribute.map(|attribute| matrix.rank_correlation(battle, attribute));
        Ok(Findings::Matrix(matrix, self.correlate.clone().zip(correlation)))
    }
}

impl Findings {
    fn json(&self) -> Value {
        match self {
            Self::Runs(result) => json!(result),
            Self::Comparison(comparison) => json!(comparison),
            Self::Matrix(matrix, correlation) => {
                let mut results = json!(matrix);
                if let Some((attribute, spearman)) = correlation {
                    results["correlation"] =
                        json!({ "attribute": attribute, "spearman": spearman });
                }
                results
            }
            Self::Sweep(key, points) => {
                let points =
                    points.iter().map(|(value, study)| json!({ "value": value, "study": study }));
                json!({ "key": key, "points": points.collect::<Vec<_>>() })
            }
        }
    }
}
