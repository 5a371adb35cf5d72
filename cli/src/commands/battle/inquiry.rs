//! A question about a battle, from its loading to the files of its answer.

use std::path::Path;

use maniple::scenario::{Battle, Matrix, Study, Warning};

use super::findings::{self, After, Findings};
use super::report;
use super::sheet::{self, Cells};
use super::source::Source;
use crate::failure::Failure;
use crate::output::{Claims, Output};

/// Enough for a gate to find an even fight within five points of 50%.
const MOST_RUNS_OF_A_GATE: u64 = 6400;
/// About how many values a search tries, for the bar of progress.
const USUAL_TRIES: usize = 12;

/// What to find out.
pub enum Question {
    /// Who wins?
    Runs,
    /// Which kind of unit beats which? The ranking can be held against an attribute.
    Matrix(Option<String>),
    /// What happens at each of these values of a key?
    Sweep(String, Vec<f64>),
    /// Where in this range of a key is the fight even?
    Solve(String, [f64; 2]),
    /// Do the file's expectations hold? It takes up to this many runs to tell.
    Gate(u64),
}

impl Question {
    /// The gate with exactly these `runs`, or with as many as it usually needs.
    pub fn gate(runs: Option<u32>) -> Self {
        Self::Gate(runs.map_or(MOST_RUNS_OF_A_GATE, u64::from))
    }
}

/// A question whose battles are loaded.
pub struct Inquiry {
    source: Source,
    question: Question,
    /// The battle that is asked about.
    pub battle: Battle,
    /// The second version, if runs or matrices are to be compared.
    pub(super) after: Option<(After, Battle)>,
}

/// The files that an answer goes to.
pub struct Outputs {
    csv: Option<Output>,
    page: Option<Output>,
}

impl Inquiry {
    /// Loads the battles.
    pub fn new(source: &Source, question: Question, after: Option<After>) -> Result<Self, Failure> {
        let load = |source: &Source| match question {
            Question::Matrix(_) => source.load_whole(),
            _ => source.load(),
        };
        let battle = load(source)?;
        let after = after.map(|after| load(&after.source).map(|battle| (after, battle)));
        Ok(Self { source: source.clone(), battle, after: after.transpose()?, question })
    }

    /// What `check` says of either battle.
    pub(super) fn warnings(&self) -> Result<Vec<Warning>, Failure> {
        let mut warnings = self.source.warnings(&self.battle)?;
        if let Some((after, battle)) = &self.after {
            let mut added = after.source.warnings(battle)?;
            added.retain(|warning| !warnings.contains(warning));
            warnings.append(&mut added);
        }
        Ok(warnings)
    }

    /// Tries the paths of a CSV file and a report, before any fight.
    pub fn claim(&self, csv: Option<&Path>, report: Option<&Path>) -> Result<Outputs, Failure> {
        let mut inputs = self.source.files(&self.battle)?;
        if let Some((after, battle)) = &self.after {
            inputs.extend(after.source.files(battle)?);
        }
        let mut claims = Claims::new(inputs);
        let csv = claims.claim(&sheet::KIND, csv)?;
        Ok(Outputs { csv, page: claims.claim(&report::KIND, report)? })
    }

    /// About how many fights the answer takes.
    pub(super) fn fights(&self, study: &Study) -> u64 {
        let battles = match &self.question {
            Question::Sweep(_, values) => values.len(),
            Question::Solve(..) => USUAL_TRIES,
            Question::Matrix(_) => (0..self.battle.kinds().len()).sum(),
            Question::Runs | Question::Gate(_) => 1,
        };
        study.runs().saturating_mul(battles as u64 * (1 + u64::from(self.after.is_some())))
    }

    /// Fights.
    pub fn answer(&self, study: &Study) -> Result<Findings, Failure> {
        let battle = &self.battle;
        let load = |key, value| findings::at_value(&self.source, key, value).load();
        Ok(match (&self.question, &self.after) {
            (Question::Matrix(attribute), _) => self.matrix(attribute.as_deref(), study)?,
            (Question::Runs, None) => Findings::Runs(study.run(battle)?.into()),
            (Question::Runs, Some((after, changed))) => {
                Findings::Comparison(study.compare(battle, changed)?.into(), after.clone())
            }
            (Question::Sweep(key, values), _) => {
                Findings::Sweep(study.sweep(key, values, |value| load(key, value))?)
            }
            (Question::Solve(key, range), _) => {
                Findings::Sweep(study.solve(key, *range, |value| load(key, value))?)
            }
            (&Question::Gate(most_runs), _) => {
                battle.check_expectations()?;
                Findings::Gate(study.gate(battle, most_runs)?)
            }
        })
    }

    fn matrix(&self, attribute: Option<&str>, study: &Study) -> Result<Findings, Failure> {
        // A misspelt attribute should not cost the fights.
        let rater = |battle: &Battle| {
            let id = attribute.map(|name| battle.ruleset().definitions().id(name));
            let id = (id.transpose())
                .map_err(|error| Failure::Call(format!("--correlate: {}", error.problem())))?;
            let battle = battle.clone();
            Ok::<_, Failure>(move |own| {
                id.into_iter().fold(own, |own: Matrix, id| own.rated_by(&battle, id))
            })
        };
        let (rate, size) = (rater(&self.battle)?, self.source.size());
        let Some((after, changed)) = &self.after else {
            return Ok(Findings::Matrix(rate(study.matrix(&self.battle, size)?).into()));
        };
        let rate_after = rater(changed)?;
        let mut found = study.compare_matrices(&self.battle, changed, size)?;
        (found.before, found.after) = (rate(found.before), rate_after(found.after));
        Ok(Findings::MatrixComparison(found.into(), after.clone()))
    }

    /// Writes the CSV file and the report, and returns how each ended.
    pub fn write(
        &self,
        Outputs { csv, page }: Outputs,
        study: &Study,
        findings: &Findings,
        cells: Cells,
    ) -> [Result<(), Failure>; 2] {
        let report = || report::of_many(&self.source, &self.battle, study, findings);
        [
            csv.map_or(Ok(()), |csv| Ok(csv.write(sheet::bytes(findings, cells)?)?)),
            page.map_or(Ok(()), |page| Ok(page.write(report()?)?)),
        ]
    }
}
