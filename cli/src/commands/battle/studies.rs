//! The options that fight more than once.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use maniple::scenario::{Battle, Study};
use serde_json::json;

use super::findings::{self, Correlation, Findings};
use super::shared::SharedOptions;
use super::source::{Change, Source};
use super::sweep::Sweep;
use super::{progress, report, sheet, tables};
use crate::commands::printing::{print, warn};
use crate::failure::Failure;
use crate::output::Claims;
use crate::wording::{counted, grouped};

/// The pairs of a matrix take memory, and a million of them are more than anyone reads.
const MOST_KINDS: usize = 1024;

#[derive(clap::Args)]
#[group(id = "study", multiple = true, conflicts_with = "record")]
#[command(next_help_heading = "Many fights")]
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
    /// Study each value of one number, such as Brute.Health=80..160:20. The key is as for --set
    #[arg(long, value_name = "KEY=FROM..TO:STEP", value_parser = Sweep::parse, conflicts_with = "after")]
    sweep: Option<Sweep>,
    /// Also fight a changed battle on the same seeds, and give the differences: another battle file, a .csv roster or KEY=VALUE
    #[arg(long, value_name = "CHANGE", value_parser = Change::parse)]
    after: Vec<Change>,
    /// Write the results to PATH as CSV; with `-`, to standard output in place of the tables
    #[arg(long, value_name = "PATH")]
    csv: Option<PathBuf>,
}

impl Studies {
    pub(super) fn is_wanted(&self) -> bool {
        self.runs.is_some()
            || self.matrix
            || self.sweep.is_some()
            || !self.after.is_empty()
            || self.csv.is_some()
    }

    pub(super) fn run(&self, settings: &SharedOptions, source: &Source) -> Result<(), Failure> {
        let to_stdout = self.csv.as_deref() == Some(Path::new("-"));
        if to_stdout && settings.json {
            return Err(Failure::Call("`--csv -` and `--json` cannot both print".to_owned()));
        }
        let battle = &if self.matrix { source.load_whole()? } else { source.load()? };
        let changed = findings::after(source, &self.after);
        let after = (!self.after.is_empty()).then(|| changed.load()).transpose()?;
        let (mut inputs, mut warnings) = (source.files(battle)?, source.warnings(battle)?);
        if let Some(after) = &after {
            inputs.extend(changed.files(after)?);
            let mut added = changed.warnings(after)?;
            added.retain(|warning| !warnings.contains(warning));
            warnings.append(&mut added);
        }
        warn(&warnings);
        let mut claims = Claims::new(inputs);
        let csv = claims.claim(&sheet::KIND, self.csv.as_deref().filter(|_| !to_stdout))?;
        let page = claims.claim(&report::KIND, settings.report.as_deref())?;

        let study =
            Study::new(self.runs.map_or(100, u64::from), settings.seed.unwrap_or(battle.seed()));
        let started = Instant::now();
        let findings = progress::counting(&study, self.fights(battle, &study), || {
            self.find(source, battle, after.as_ref(), &study)
        })?;
        let (seconds, fights) = (started.elapsed().as_secs_f64(), study.fights_started());
        let threads = rayon::current_num_threads();

        let tabulated = csv.map_or(Ok(()), |csv| Ok(csv.write(sheet::bytes(&findings)?)?));
        let reported = page.map_or(Ok(()), |page| {
            Ok(page.write(report::of_many(source, battle, &study, &findings)?)?)
        });
        let printed = print(|output| {
            if to_stdout {
                return output.write_all(&sheet::bytes(&findings)?);
            }
            if settings.json {
                let timing = json!({ "threads": threads, "seconds": seconds, "fights": fights });
                let all = json!({ "results": findings.json(), "timing": timing });
                return writeln!(output, "{all}");
            }
            tables::write(output, &findings, &source.command())?;
            let (fights, plural) = (grouped(fights), if fights == 1 { "" } else { "s" });
            let (threads, seed) = (counted(threads as u64, "thread", "threads"), study.seed());
            writeln!(
                output,
                "\n{fights} fight{plural} from seed {seed}, in {seconds:.2} s on {threads}."
            )?;
            reported.iter().try_for_each(|()| settings.point_to_report(output))
        });
        Failure::gather([tabulated, reported, printed])
    }

    fn fights(&self, battle: &Battle, study: &Study) -> u64 {
        let battles = match &self.sweep {
            Some(sweep) => sweep.values.len(),
            None if self.matrix => (0..battle.kinds().len()).sum(),
            None => 1 + usize::from(!self.after.is_empty()),
        };
        study.runs().saturating_mul(battles as u64)
    }

    fn find(
        &self,
        source: &Source,
        battle: &Battle,
        after: Option<&Battle>,
        study: &Study,
    ) -> Result<Findings, Failure> {
        if let Some(after) = after {
            let comparison = Box::new(study.compare(battle, after)?);
            return Ok(Findings::Comparison(comparison, self.after.clone()));
        }
        if let Some(Sweep { key, values }) = &self.sweep {
            let load = |value| findings::at_value(source, key, value).load();
            // A bad value late in the range should not cost the fights before it.
            values.iter().try_for_each(|&value| load(value).map(drop))?;
            let points = values.iter().map(|&value| Ok((value, study.run(&load(value)?)?)));
            return Ok(Findings::Sweep(key.clone(), points.collect::<Result<_, Failure>>()?));
        }
        if !self.matrix {
            return Ok(Findings::Runs(Box::new(study.run(battle)?)));
        }
        let kinds = battle.kinds().len();
        if !(2..=MOST_KINDS).contains(&kinds) {
            let reason =
                format!("--matrix needs 2 to {MOST_KINDS} kinds of unit; this battle has {kinds}");
            return Err(Failure::Call(reason));
        }
        let definitions = battle.ruleset().definitions();
        let attribute = (self.correlate.as_ref().map(|name| definitions.id(name)).transpose())
            .map_err(|error| Failure::Call(format!("--correlate: {}", error.problem())))?;
        let matrix = study.matrix(battle, source.side())?;
        let correlation = attribute.map(|attribute| Correlation {
            attribute: definitions.name(attribute).to_owned(),
            spearman: matrix.rank_correlation(battle, attribute),
        });
        Ok(Findings::Matrix(matrix, correlation))
    }
}
