//! The options that fight more than once.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use maniple::scenario::{GateVerdict, Study};
use serde_json::json;

use super::findings::{After, Findings};
use super::inquiry::{Inquiry, Question};
use super::range::Range;
use super::shared::SharedOptions;
use super::sheet::Cells;
use super::source::{Change, Source};
use super::{progress, sheet, tables};
use crate::commands::printing::{print, warn};
use crate::failure::Failure;
use crate::wording::{counted, grouped, printable};

const USUAL_RUNS: u64 = 100;

#[derive(clap::Args)]
#[group(id = "study", multiple = true, conflicts_with = "record")]
#[command(next_help_heading = "Many fights")]
pub(super) struct Studies {
    /// Fight N times, and give rates with their intervals [default with the options below: 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Fight each kind of unit against each other kind, rank them, and find counters and misfits
    #[arg(long, conflicts_with = "duel")]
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
        if self.matrix && (self.sweep.is_some() || self.solve.is_some()) {
            return Err(Failure::Call(
                "--sweep and --solve study one battle, and --matrix is many; use `--duel FIRST SECOND` \
                 for one pair, or `--matrix --after KEY=VALUE` to try a value against every kind"
                    .to_owned(),
            ));
        }
        let after = (!self.after.is_empty()).then(|| After {
            source: self.after.iter().fold(source.clone(), Source::with),
            changes: self.after.iter().map(Change::to_string).collect(),
        });
        let inquiry = Inquiry::new(source, self.question(), after)?;
        let battle = &inquiry.battle;
        if let Some((_, after)) = &inquiry.after {
            source.check_after(&self.after, [battle, after])?;
        }
        warn(&inquiry.warnings()?);
        let csv = self.csv.as_deref().filter(|_| !to_stdout);
        let outputs = inquiry.claim(csv, settings.report.as_deref())?;

        let runs = self.runs.map_or(USUAL_RUNS, u64::from);
        let study = Study::new(runs, settings.seed.unwrap_or(battle.seed()));
        let started = Instant::now();
        let findings =
            progress::counting(&study, inquiry.fights(&study), || inquiry.answer(&study))?;
        let (seconds, fights) = (started.elapsed().as_secs_f64(), study.fights_started());
        let threads = rayon::current_num_threads();

        let [tabulated, reported] = inquiry.write(outputs, &study, &findings, self.cells);
        let printed = print(|output| {
            if to_stdout {
                return output.write_all(&sheet::bytes(&findings, self.cells)?);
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

    fn question(&self) -> Question {
        if self.matrix {
            Question::Matrix(self.correlate.clone())
        } else if let Some(Range { key, values }) = self.sweep.clone() {
            Question::Sweep(key, values)
        } else if let Some(Range { key, values }) = self.solve.clone() {
            Question::Solve(key, [values[0], values[1]])
        } else if self.gate {
            Question::gate(self.runs)
        } else {
            Question::Runs
        }
    }
}
