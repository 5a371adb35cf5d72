//! The command line's questions, answered on this machine or on a cluster.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use maniple::scenario::{Batch, Farm, Study};
use maniple_cli::{After, Cells, Failure, Inquiry, Question};
use pyo3::prelude::*;

use crate::battles::{Battle, Source};
use crate::errors::{Raised, Result, invalid};
use crate::threads::interruptibly;

/// Python's function from batches to their parts.
#[derive(Debug)]
struct Cluster {
    spread: Py<PyAny>,
    raised: Mutex<Option<PyErr>>,
}

impl Farm for Cluster {
    fn run(&self, batches: Vec<Batch>) -> Option<Vec<Vec<String>>> {
        let batches = batches.into_iter().map(|own| (own.text, own.jobs.start, own.jobs.end));
        let batches = Vec::from_iter(batches);
        let parts = Python::attach(|py| self.spread.call1(py, (batches,))?.extract(py));
        parts.map_err(|error| self.raised.lock().map(|mut own| own.replace(error))).ok()
    }
}

/// How many fights there are, and where they run.
#[derive(FromPyObject)]
pub struct Fights {
    runs: u64,
    seed: u64,
    threads: usize,
    spread: Option<Py<PyAny>>,
}

impl Fights {
    fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Study) -> std::result::Result<T, Failure> + Send,
    ) -> Result<T> {
        let study = Study::new(self.runs, self.seed);
        let Some(spread) = &self.spread else {
            return Ok(interruptibly(py, self.threads, || work(&study), || study.stop())??);
        };
        // On this thread, the wait for the cluster can be interrupted.
        let cluster = Arc::new(Cluster { spread: spread.clone_ref(py), raised: Mutex::default() });
        let result = py.detach(|| work(&study.with_farm(cluster.clone())));
        let raised = cluster.raised.lock().ok().and_then(|mut own| own.take());
        raised.map_or_else(|| Ok(result?), |error| Err(Raised(error)))
    }
}

/// The kind of question, its key or attribute, and its numbers.
#[derive(FromPyObject)]
pub struct Asked(String, Option<String>, Vec<f64>);

impl Asked {
    fn question(self) -> Result<Question> {
        Ok(match (&*self.0, self.1, &*self.2) {
            ("runs", ..) => Question::Runs,
            ("matrix", attribute, _) => Question::Matrix(attribute),
            ("sweep", Some(key), values) => Question::Sweep(key, values.to_vec()),
            ("solve", Some(key), &[low, high]) => Question::Solve(key, [low, high]),
            ("gate", _, runs) => Question::gate(runs.first().map(|&runs| runs as u32)),
            (kind, ..) => return Err(invalid(format_args!("a {kind} needs a key"))),
        })
    }
}

#[pyfunction]
pub fn ask(
    py: Python,
    source: &Source,
    asked: Asked,
    after: Option<(PyRef<Source>, Vec<String>)>,
    fights: Fights,
    csv: Option<PathBuf>,
    report: Option<PathBuf>,
) -> Result<String> {
    let after = after.map(|(source, changes)| After { source: source.0.clone(), changes });
    let inquiry = Inquiry::new(&source.0, asked.question()?, after)?;
    let outputs = inquiry.claim(csv.as_deref(), report.as_deref())?;
    let findings = fights.run(py, |study| inquiry.answer(study))?;
    let (study, answer) = (Study::new(fights.runs, fights.seed), findings.json().to_string());
    let write = || Failure::gather(inquiry.write(outputs, &study, &findings, Cells::default()));
    if let Err(failure) = interruptibly(py, fights.threads, write, || ())? {
        // The fights may have taken hours.
        let Raised(error) = failure.into();
        let result = py.import("json")?.call_method1("loads", (answer,))?;
        error.value(py).setattr("result", result)?;
        return Err(error.into());
    }
    Ok(answer)
}

#[pyfunction]
pub fn study_each(py: Python, battles: Vec<PyRef<Battle>>, fights: Fights) -> Result<String> {
    let battles = Vec::from_iter(battles.iter().map(|battle| battle.0.clone()));
    let results = fights.run(py, |study| Ok(study.run_each(&battles)?))?;
    serde_json::to_string(&results).map_err(invalid)
}

/// What a cluster's worker does.
#[pyfunction]
pub fn run_part(py: Python, batch: &str, start: u64, stop: u64) -> Result<String> {
    Ok(interruptibly(py, 1, || Study::run_part(batch, start..stop), || ())??)
}
