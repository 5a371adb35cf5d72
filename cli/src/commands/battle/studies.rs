//! The options that fight more than once.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use maniple::scenario::{Battle, GateVerdict, Matrix, Study};
use serde_json::json;

use super::findings::{self, Findings};
use super::range::Range;
use super::shared::SharedOptions;
use super::sheet::Cells;
use super::source::{Change, Source};
use super::{progress, report, sheet, tables};
use crate::commands::printing::{print, warn};
use crate::failure::Failure;
use crate::output::Claims;
use crate::wording::{counted, grouped, printable};

const USUAL_RUNS: u64 = 100;
/// Enough for a gate to find an even fight within five points of 50%.
const MOST_RUNS_OF_A_GATE: u64 = 6400;
/// About how many values a search tries, for the bar of progress.
const USUAL_TRIES: usize = 12;

#[derive(clap::Args)]
#[group(id = "study", multiple = true, conflicts_with = "record")]
#[command(next_help_heading = "Many fights")]
pub(super) struct Studies {
    /// Fight N times, and give rates with their intervals [default with the options below: 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Fight each kind of unit against each other kind, rank them, and find counters and misfits
    #[arg(long, conflicts_with_all = ["sweep", "solve", "duel"])]
    matrix: bool,
    /// Hold the matrix's ranking against this attribute [default: the battle's cost]
    #[arg(long, value_name = "ATTRIBUTE", requires = "matrix")]
    correlate: Option<String>,
    /// Study each value of one number, such as Brute.Health=80..160:20. The key is as for --set
    #[arg(long, value_name = "KEY=FROM..TO:STEP", value_parser = Range::parse_steps, conflicts_with = "after")]
    sweep: Option<Range>,
    /// Find the value of one number at which the fight is even, such as Knight.Cost=50..400
    #[arg(long, value_name = "KEY=FROM..TO", value_parser = Range::parse_ends, conflicts_with_all = ["sweep", "after"])]
    solve: Option<Range>,
    /// Also fight a changed battle on the same seeds, and give the differences: another battle file, a roster, or a change as for --set
    #[arg(long, value_name = "CHANGE", value_parser = Change::parse)]
    after: Vec<Change>,
    /// Test the file's [[battle.expect]] tables. The status is 1 if one fails, and 3 if the runs are too few to tell
    #[arg(long, conflicts_with_all = ["matrix", "sweep", "solve", "after", "duel"])]
    gate: bool,
    /// Write the results to PATH as CSV; with `-`, to standard output in place of the tables
    #[arg(long, value_name = "PATH")]
    csv: Option<PathBuf>,
    /// What the cells of a matrix's CSV hold
    #[arg(long, value_enum, default_value_t, requires_all = ["matrix", "csv"], conflicts_with = "after")]
    cells: Cells,
}

impl Studies {
    pub(super) fn is_wanted(&self) -> bool {
        self.runs.is_some()
            || self.matrix
            || self.sweep.is_some()
            || self.solve.is_some()
            || !self.after.is_empty()
            || self.gate
            || self.csv.is_some()
    }

    pub(super) fn run(&self, settings: &SharedOptions, source: &Source) -> Result<(), Failure> {
        let to_stdout = self.csv.as_deref() == Some(Path::new("-"));
        if to_stdout && settings.json {
            return Err(Failure::Call("`--csv -` and `--json` cannot both print".to_owned()));
        }
        let load = |source: &Source| if self.matrix { source.load_whole() } else { source.load() };
        let (battle, changed) = (&load(source)?, findings::after(source, &self.after));
        let after = (!self.after.is_empty()).then(|| load(&changed)).transpose()?;
        let (mut inputs, mut warnings) = (source.files(battle)?, source.warnings(battle)?);
        if let Some(after) = &after {
            source.check_after(&self.after, [battle, after])?;
            inputs.extend(changed.files(after)?);
            let mut added = changed.warnings(after)?;
            added.retain(|warning| !warnings.contains(warning));
            warnings.append(&mut added);
        }
        warn(&warnings);
        let mut claims = Claims::new(inputs);
        let csv = claims.claim(&sheet::KIND, self.csv.as_deref().filter(|_| !to_stdout))?;
        let page = claims.claim(&report::KIND, settings.report.as_deref())?;

        let runs = self.runs.map_or(USUAL_RUNS, u64::from);
        let study = Study::new(runs, settings.seed.unwrap_or(battle.seed()));
        let started = Instant::now();
        let findings = progress::counting(&study, self.fights(battle, &study), || {
            self.find(source, battle, after.as_ref(), &study)
        })?;
        let (seconds, fights) = (started.elapsed().as_secs_f64(), study.fights_started());
        let threads = rayon::current_num_threads();

        let sheet = || sheet::bytes(&findings, self.cells);
        let tabulated = csv.map_or(Ok(()), |csv| Ok(csv.write(sheet()?)?));
        let reported = page.map_or(Ok(()), |page| {
            Ok(page.write(report::of_many(source, battle, &study, &findings)?)?)
        });
        let printed = print(|output| {
            if to_stdout {
                return output.write_all(&sheet()?);
            }
            if settings.json {
                let timing = json!({ "threads": threads, "seconds": seconds, "fights": fights });
                let all = json!({ "results": findings.json(), "timing": timing });
                return writeln!(output, "{all}");
            }
            let changes = self.after.iter().map(|change| format!("--after {change}"));
            let header: Vec<_> = source.header(battle).into_iter().chain(changes).collect();
            writeln!(output, "{}\n", printable(&header.join(", ")))?;
            tables::write(output, &findings, &source.command())?;
            let (fights, plural) = (grouped(fights), if fights == 1 { "" } else { "s" });
            let (threads, seed) = (counted(threads as u64, "thread", "threads"), study.seed());
            writeln!(
                output,
                "\n{fights} fight{plural} from seed {seed}, in {seconds:.2} s on {threads}."
            )?;
            reported.iter().try_for_each(|()| settings.point_to_report(output))
        });
        Failure::gather([tabulated, reported, printed])?;
        let Findings::Gate(gate) = findings else { return Ok(()) };
        match gate.verdict {
            GateVerdict::Passed => Ok(()),
            GateVerdict::TooFewRuns => Err(Failure::TooFewRuns),
            _ => Err(Failure::GateFailed),
        }
    }

    fn fights(&self, battle: &Battle, study: &Study) -> u64 {
        let battles = match &self.sweep {
            Some(sweep) => sweep.values.len(),
            None if self.solve.is_some() => USUAL_TRIES,
            None if self.matrix => (0..battle.kinds().len()).sum(),
            None => 1,
        };
        study.runs().saturating_mul(battles as u64 * (1 + u64::from(!self.after.is_empty())))
    }

    fn find(
        &self,
        source: &Source,
        battle: &Battle,
        after: Option<&Battle>,
        study: &Study,
    ) -> Result<Findings, Failure> {
        let load = |key, value| findings::at_value(source, key, value).load();
        Ok(if self.matrix {
            self.find_matrix(source, battle, after, study)?
        } else if let Some(after) = after {
            Findings::Comparison(study.compare(battle, after)?.into(), self.after.clone())
        } else if let Some(Range { key, values }) = &self.sweep {
            Findings::Sweep(study.sweep(key, values, |value| load(key, value))?)
        } else if let Some(Range { key, values }) = &self.solve {
            Findings::Sweep(study.solve(key, [values[0], values[1]], |value| load(key, value))?)
        } else if self.gate {
            battle.check_expectations()?;
            Findings::Gate(study.gate(battle, self.runs.map_or(MOST_RUNS_OF_A_GATE, u64::from))?)
        } else {
            Findings::Runs(study.run(battle)?.into())
        })
    }

    fn find_matrix(
        &self,
        source: &Source,
        battle: &Battle,
        after: Option<&Battle>,
        study: &Study,
    ) -> Result<Findings, Failure> {
        // A misspelt attribute should not cost the fights.
        let rater = |battle: &Battle| {
            let id = self.correlate.as_ref().map(|name| battle.ruleset().definitions().id(name));
            let id = (id.transpose())
                .map_err(|error| Failure::Call(format!("--correlate: {}", error.problem())))?;
            let battle = battle.clone();
            Ok::<_, Failure>(move |own| {
                id.into_iter().fold(own, |own: Matrix, id| own.rated_by(&battle, id))
            })
        };
        let rate = rater(battle)?;
        let Some(after) = after else {
            return Ok(Findings::Matrix(rate(study.sized_matrix(battle, source.size())?).into()));
        };
        let rate_after = rater(after)?;
        let mut found = study.compare_matrices(battle, after, source.size())?;
        (found.before, found.after) = (rate(found.before), rate_after(found.after));
        Ok(Findings::MatrixComparison(found.into(), self.after.clone()))
    }
}
