//! The engine against the model, and against itself.
//!
//! One run of the engine traces everything, and is judged by the invariants and the model. The
//! engine chooses its paths by who wants which events, and by its threads and layout, so it then
//! runs in several other [`Mode`]s. Each must give the very same lines, less those that it left out,
//! and the same state after every tick.

mod host;
mod layout;
mod mode;
mod restores;

use std::sync::LazyLock;

pub use host::add_host_code;
use maniple::scenario::{FileError, Format, Runner};
use maniple::{EventKind, SaveError, World};
pub use mode::Mode;
use rayon::{ThreadPool, ThreadPoolBuilder};
pub use restores::{Route, check_restores, check_tampered_restores};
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
    /// Its state depends on the mode.
    #[error("in {0:?}, the state hash differs after {1} steps")]
    State(Mode, usize),
    /// A count of pulses or stacks depends on the lengths of the ticks.
    #[error("with other tick lengths, {0}")]
    Pacing(Box<trace::Difference>),
    /// It could not be saved.
    #[error(transparent)]
    Unsaved(#[from] SaveError),
    /// A restored run departs from the uninterrupted one.
    #[error("restored by {0:?} after {1} steps, {2}")]
    Restored(Route, usize, String),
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
    let lines = trace::parse(&whole.trace).expect("a trace is JSON Lines");
    invariants::check(&lines, scenario)?;
    trace::compare(&model::run(scenario), &lines)?;

    for mode in Mode::draw(seed) {
        let found = if mode.is_threaded() { POOL.install(|| run(mode)) } else { run(mode) };
        let expected = whole.trace.lines().zip(&lines);
        let expected = expected.filter(|(_, line)| mode.traces(kind_of(line)));
        same_lines(expected.map(|(text, _)| text), found.trace.lines())
            .map_err(|difference| Failure::Trace(mode, difference))?;
        if let Some((&(steps, _), _)) = whole.hashes.iter().zip(&found.hashes).find(|(a, b)| a != b)
        {
            return Err(Failure::State(mode, steps));
        }
    }
    Ok(())
}

/// Runs two scenarios that differ only in the lengths of their ticks, in a mode that `seed` chooses.
pub fn check_pacings([one, other]: &[Scenario; 2], seed: u64) -> Result<(), Failure> {
    let mode = Mode::draw(seed)[seed as usize % 2];
    let run = |scenario| {
        let scenario = read(scenario)?;
        let played = POOL.install(|| play(&scenario, mode, |_, _| {}));
        Ok::<_, Failure>(trace::parse(&played.trace).expect("a trace is JSON Lines"))
    };
    invariants::check_pacing(&run(one)?, &run(other)?).map_err(Failure::Pacing)
}

/// The scenario as the engine reads it. TOML, unlike JSON, can hold `nan`.
pub fn read(scenario: &Scenario) -> Result<maniple::scenario::Scenario, FileError> {
    let text = scenario.to_toml().expect("TOML holds any scenario");
    maniple::scenario::Scenario::parse(&text, Format::Toml)
}

struct Played {
    trace: String,
    /// The count of steps and the state hash, after each step that ticks and after the last.
    hashes: Vec<(usize, u64)>,
}

fn play(
    scenario: &maniple::scenario::Scenario,
    mode: Mode,
    tamper: impl Fn(Mode, &mut World),
) -> Played {
    let mut runner = Runner::new(scenario, mode.options(), Vec::new());
    let shuffler = layout::Shuffler::install(runner.world_mut(), mode.shuffle);
    add_host_code(runner.world_mut());
    tamper(mode, runner.world_mut());
    let mut hashes = Vec::new();
    for step in 1..=scenario.step_count() {
        let ticks = runner.world().ticks();
        runner.step().expect("a vector takes any write");
        shuffler.shuffle(runner.world_mut(), step as u64);
        if runner.world().ticks() > ticks || step == scenario.step_count() {
            hashes.push((step, runner.world().state_hash()));
        }
    }
    let trace = String::from_utf8(runner.with_output(std::mem::take)).expect("a trace is UTF-8");
    Played { trace, hashes }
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
