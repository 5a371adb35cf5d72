//! The engine against the model, and against itself.
//!
//! One run of the engine traces everything, and is judged by the invariants and the model. The
//! engine chooses its paths by who wants which events, and by its threads and layout, so it then
//! runs in several other [`Mode`]s. Each must give the very same lines, less those that it left out,
//! and the same state after every tick.

mod calls;
mod host;
mod layout;
mod mode;
mod orders;
mod player;
mod restores;
mod state;

use std::sync::LazyLock;

pub use host::add_host_code;
use maniple::scenario::{FileError, Format, Tracing};
use maniple::{Checkpoint, EventKind, SaveError, World};
pub use mode::Mode;
use player::{NAMING_ACTORS, Player};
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
    // With calls, an observer writes the trace. It leaves the log free.
    let mut first = Mode::PLAIN;
    if scenario.has_calls() {
        first.tracing = Tracing::Observer;
    }
    let prepare = |mode, world: &mut World| {
        if scenario.has_calls() {
            world.log_events(NAMING_ACTORS);
        }
        tamper(mode, world);
    };
    let mut player = play(scenario, &plain, first, prepare, |_, world| {
        states.push(State::of(world, Checkpoint::new())?);
        Ok(())
    })?;
    let whole = player.take_trace();
    let mut lines = trace::parse(&whole).expect("a trace is JSON Lines");
    if scenario.has_calls() {
        player.add_actors(&mut lines);
    }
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
        let file = if mode.padded { &padded } else { &plain };
        let run = || play(scenario, file, mode, &tamper, compare);
        let found = if mode.is_threaded() { POOL.install(run) } else { run() }?.take_trace();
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
        let file = read(scenario)?;
        let played =
            POOL.install(|| play(scenario, &file, mode, |_, _| {}, |_, _| Ok(())))?.take_trace();
        Ok::<_, Failure>(trace::parse(&played).expect("a trace is JSON Lines"))
    };
    invariants::check_pacing(&run(one)?, &run(other)?).map_err(Failure::Pacing)
}

/// The scenario as the engine reads it, without its calls. TOML, unlike JSON, can hold `nan`.
pub fn read(scenario: &Scenario) -> Result<maniple::scenario::Scenario, FileError> {
    let text = scenario.without_calls().to_toml().expect("TOML holds any scenario");
    maniple::scenario::Scenario::parse(&text, Format::Toml)
}

/// Runs every step. `visit` gets the count of steps and the world, after each step that ticks and
/// after the last.
fn play<'a>(
    scenario: &'a Scenario,
    file: &maniple::scenario::Scenario,
    mode: Mode,
    tamper: impl Fn(Mode, &mut World),
    mut visit: impl FnMut(usize, &World) -> Result<(), SaveError>,
) -> Result<Player<'a>, SaveError> {
    let mut player = Player::new(scenario, file, mode.options());
    let shuffler = layout::Shuffler::install(player.runner.world_mut(), mode.shuffle);
    tamper(mode, player.runner.world_mut());
    for step in 1..=file.step_count() {
        let ticks = player.runner.world().ticks();
        player.step();
        let world = player.runner.world_mut();
        shuffler.shuffle(world, step as u64);
        if world.ticks() > ticks || step == file.step_count() {
            visit(step, world)?;
        }
    }
    Ok(player)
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
