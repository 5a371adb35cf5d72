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
mod state;

use std::sync::LazyLock;

pub use host::add_host_code;
use maniple::scenario::{FileError, Format, Runner};
use maniple::{Checkpoint, EventKind, SaveError, World};
pub use mode::Mode;
use rayon::{ThreadPool, ThreadPoolBuilder};
pub use restores::{Route, check_replay, check_restores, check_tampered_restores};
use serde_json::Value;
pub use state::Departure;
use state::State;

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
    #[error("in {0:?}, the state differs after {1} steps: {2}")]
    State(Mode, usize, Departure),
    /// A count of pulses or stacks depends on the lengths of the ticks.
    #[error("with other tick lengths, {0}")]
    Pacing(Box<trace::Difference>),
    /// It could not be saved.
    #[error(transparent)]
    Unsaved(#[from] SaveError),
    /// A restored run departs from the uninterrupted one.
    #[error("restored by {0:?} after {1} steps, {2}")]
    Restored(Route, usize, String),
    /// A replay departs from the run that it recorded.
    #[error("in a replay, {0}")]
    Replayed(String),
}

/// Runs `scenario` on the model, and on the engine in the modes that `seed` chooses.
pub fn check(scenario: &Scenario, seed: u64) -> Result<(), Failure> {
    check_tampered(scenario, seed, |_, _| {})
}

/// [`check`], then restores that each run for two more ticks, and a replay.
pub fn check_all(scenario: &Scenario, seed: u64) -> Result<(), Failure> {
    check(scenario, seed)?;
    check_restores(scenario, seed, 2)?;
    check_replay(scenario)
}

/// As [`check`], but `tamper` gets each world before its first step. Canaries plant faults with it.
pub fn check_tampered(
    scenario: &Scenario,
    seed: u64,
    tamper: impl Fn(Mode, &mut World) + Sync,
) -> Result<(), Failure> {
    let (plain, padded) = (read(scenario)?, read(&layout::padded(scenario))?);
    let mut states = Vec::new();
    let whole = play(&plain, Mode::PLAIN, &tamper, |_, world| {
        states.push(State::of(world, Checkpoint::new())?);
        Ok(())
    })?;
    let lines = trace::parse(&whole).expect("a trace is JSON Lines");
    invariants::check(&lines, scenario)?;
    trace::compare(&model::run(scenario), &lines)?;

    for mode in Mode::draw(seed) {
        // A difference in the trace says more, so one in the state waits for the end.
        let (mut states, mut departure) = (states.iter(), Ok(()));
        let compare = |steps, world: &World| {
            if let Some(state) = states.next().filter(|_| departure.is_ok()) {
                departure = state.compare(world, mode.padded).map_err(|how| (steps, how));
            }
            Ok(())
        };
        let run = || play(if mode.padded { &padded } else { &plain }, mode, &tamper, compare);
        let found = if mode.is_threaded() { POOL.install(run) } else { run() }?;
        let expected = whole.lines().zip(&lines);
        let expected = expected.filter(|(_, line)| mode.traces(kind_of(line)));
        same_lines(expected.map(|(text, _)| text), found.lines())
            .map_err(|difference| Failure::Trace(mode, difference))?;
        departure.map_err(|(steps, how)| Failure::State(mode, steps, how))?;
    }
    Ok(())
}

/// Runs two scenarios that differ only in the lengths of their ticks, in a mode that `seed` chooses.
pub fn check_pacings([one, other]: &[Scenario; 2], seed: u64) -> Result<(), Failure> {
    let mode = Mode::draw(seed)[seed as usize % 2];
    let run = |scenario| {
        let scenario = read(scenario)?;
        let played = POOL.install(|| play(&scenario, mode, |_, _| {}, |_, _| Ok(())))?;
        Ok::<_, Failure>(trace::parse(&played).expect("a trace is JSON Lines"))
    };
    invariants::check_pacing(&run(one)?, &run(other)?).map_err(Failure::Pacing)
}

/// The scenario as the engine reads it. TOML, unlike JSON, can hold `nan`.
pub fn read(scenario: &Scenario) -> Result<maniple::scenario::Scenario, FileError> {
    let text = scenario.to_toml().expect("TOML holds any scenario");
    maniple::scenario::Scenario::parse(&text, Format::Toml)
}

/// Returns the trace. `visit` gets the count of steps and the world, after each step that ticks and
/// after the last.
fn play(
    scenario: &maniple::scenario::Scenario,
    mode: Mode,
    tamper: impl Fn(Mode, &mut World),
    mut visit: impl FnMut(usize, &World) -> Result<(), SaveError>,
) -> Result<String, SaveError> {
    let mut runner = Runner::new(scenario, mode.options(), Vec::new());
    let shuffler = layout::Shuffler::install(runner.world_mut(), mode.shuffle);
    add_host_code(runner.world_mut());
    tamper(mode, runner.world_mut());
    for step in 1..=scenario.step_count() {
        let ticks = runner.world().ticks();
        runner.step().expect("a vector takes any write");
        shuffler.shuffle(runner.world_mut(), step as u64);
        if runner.world().ticks() > ticks || step == scenario.step_count() {
            visit(step, runner.world())?;
        }
    }
    Ok(String::from_utf8(runner.with_output(std::mem::take)).expect("a trace is UTF-8"))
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
