//! The engine against the model, and against itself.
//!
//! One run of the engine traces everything, and is judged by the invariants and the model. The
//! engine chooses its paths by who wants which events, and by its threads and layout, so it then
//! runs in several other [`Mode`]s. Each must give the very same lines, less those that it left out.

mod layout;
mod mode;

use std::sync::LazyLock;

use maniple::scenario::{FileError, Format, Runner};
use maniple::{EventKind, World};
pub use mode::Mode;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::Value;

use crate::scenario::Scenario;
use crate::{invariants, model, trace};

static POOL: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(2).build().expect("two threads start"));

/// How the engine went wrong.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// It refused a valid scenario.
    #[error(transparent)]
    Refused(#[from] FileError),
    /// Its trace breaks an invariant.
    #[error(transparent)]
    Invariant(#[from] invariants::Violation),
    /// Its trace is not the model's.
    #[error("against the model, {0}")]
    Model(#[from] Box<trace::Difference>),
    /// Its trace depends on the mode.
    #[error("in {0:?}, {1}")]
    Trace(Mode, Box<trace::Difference>),
}

/// Runs `scenario` on the model, and on the engine in the modes that `seed` chooses.
pub fn check(scenario: &Scenario, seed: u64) -> Result<(), Failure> {
    check_tampered(scenario, seed, |_, _| {})
}

/// As [`check`], but `tamper` gets each world before its first step. Canaries plant faults with it.
pub fn check_tampered(
    scenario: &Scenario,
    seed: u64,
    tamper: impl Fn(Mode, &mut World) + Sync,
) -> Result<(), Failure> {
    let (plain, padded) = (read(scenario)?, read(&layout::padded(scenario))?);
    let run = |mode: Mode| play(if mode.padded { &padded } else { &plain }, mode, &tamper);

    let whole = run(Mode::PLAIN);
    let lines = trace::parse(&whole).expect("a trace is JSON Lines");
    invariants::check(&lines, &scenario.heard_events())?;
    trace::compare(&model::run(scenario), &lines)?;

    for mode in Mode::draw(seed) {
        let found = if mode.is_threaded() { POOL.install(|| run(mode)) } else { run(mode) };
        let expected = whole.lines().zip(&lines).filter(|(_, line)| mode.traces(kind_of(line)));
        same_lines(expected.map(|(text, _)| text), found.lines())
            .map_err(|difference| Failure::Trace(mode, difference))?;
    }
    Ok(())
}

/// The scenario as the engine reads it. TOML, unlike JSON, can hold `nan`.
pub fn read(scenario: &Scenario) -> Result<maniple::scenario::Scenario, FileError> {
    let text = scenario.to_toml().expect("TOML holds any scenario");
    maniple::scenario::Scenario::parse(&text, Format::Toml)
}

fn play(
    scenario: &maniple::scenario::Scenario,
    mode: Mode,
    tamper: impl Fn(Mode, &mut World),
) -> String {
    let mut runner = Runner::new(scenario, mode.options(), Vec::new());
    let shuffler = layout::Shuffler::install(runner.world_mut(), mode.shuffle);
    tamper(mode, runner.world_mut());
    for step in 0..scenario.step_count() {
        runner.step().expect("a vector takes any write");
        shuffler.shuffle(runner.world_mut(), step as u64);
    }
    String::from_utf8(runner.with_output(std::mem::take)).expect("a trace is UTF-8")
}

/// `None` for the script's own lines.
fn kind_of(line: &Value) -> Option<EventKind> {
    line["event"].as_str().and_then(EventKind::from_name)
}

fn same_lines<'a>(
    mut expected: impl Iterator<Item = &'a str>,
    mut found: impl Iterator<Item = &'a str>,
) -> Result<(), Box<trace::Difference>> {
    let parse = |text: Option<&str>| text.and_then(|text| text.parse().ok());
    let mut line = 0;
    loop {
        line += 1;
        match (expected.next(), found.next()) {
            (None, None) => return Ok(()),
            (expected, found) if expected == found => {}
            (expected, found) => {
                let (expected, found) = (parse(expected), parse(found));
                return Err(Box::new(trace::Difference { line, expected, found }));
            }
        }
    }
}
