//! A run that is restored at any tick against the run that was never interrupted.

use std::error::Error;

use maniple::scenario::{Progress, RunOptions, Tracing};
use maniple::{Checkpoint, Replay, Save, SaveError, World};

use super::{Failure, Mode, POOL, Player, State, layout, read, same_lines};
use crate::scenario::{Action, Scenario};

/// How the state gets into the world that continues the run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Route {
    /// As the bytes of a save, into a fresh world.
    Save,
    /// The same, where unused definitions have shifted all ids.
    SaveWithOtherIds,
    /// As a checkpoint, into a fresh world.
    Checkpoint,
    /// As a checkpoint, into a world that has run ahead.
    Rollback,
}

/// The uninterrupted run, just after a tick.
struct Moment {
    progress: Progress,
    state: State,
    save: Save,
    /// The trace since the moment before.
    trace: String,
}

/// Restores the state after each tick by three routes, and runs each copy for at most `horizon`
/// more ticks. `seed` chooses the mode.
pub fn check_restores(scenario: &Scenario, seed: u64, horizon: usize) -> Result<(), Failure> {
    check_tampered_restores(scenario, seed, horizon, |_| {})
}

/// As [`check_restores`], but `tamper` gets each world once it is restored.
pub fn check_tampered_restores(
    scenario: &Scenario,
    seed: u64,
    horizon: usize,
    tamper: impl Fn(&mut World) + Sync,
) -> Result<(), Failure> {
    let scenario = with_single_ticks(scenario);
    let mode = Mode::draw(seed)[seed as usize % 2];
    let runner = |file| Ok::<_, Failure>(Player::new(&scenario, &read(file)?, mode.options()));
    let padded = layout::padded(&scenario);
    let (mut plain, mut padded) = (runner(&scenario)?, runner(&padded)?);
    POOL.install(|| {
        let moments = record(&mut plain)?;
        for (place, moment) in moments.iter().enumerate() {
            let save = if place % 2 == 0 { Route::Save } else { Route::SaveWithOtherIds };
            for route in [Route::Rollback, Route::Checkpoint, save] {
                let run = if route == Route::SaveWithOtherIds { &mut padded } else { &mut plain };
                let fail = |problem| Failure::Restored(route, moment.progress.steps_run(), problem);
                restore(run, moment, route).map_err(|error| fail(error.to_string()))?;
                tamper(run.runner.world_mut());
                same_state(run, moment, route).map_err(fail)?;
                for later in moments[place + 1..].iter().take(horizon) {
                    catch_up(run, later, route).map_err(fail)?;
                }
            }
        }
        Ok(())
    })
}

/// Records a whole run, and plays the recording.
pub fn check_replay(scenario: &Scenario) -> Result<(), Failure> {
    let options = RunOptions::new().with_tracing(Tracing::Off);
    let mut run = Player::new(scenario, &read(scenario)?, options);
    let mut replay = || -> Result<_, Box<dyn Error>> {
        run.runner.world_mut().start_recording()?;
        while run.step() {}
        let playback =
            Replay::from_bytes(run.runner.world_mut().finish_recording()?.as_bytes())?.play()?;
        Ok((playback.divergence, playback.world.diff(run.runner.world())))
    };
    match replay() {
        Ok((None, None)) => Ok(()),
        other => Err(Failure::Replayed(format!("{other:?}"))),
    }
}

/// A runner stops only between steps, so each tick gets a step, and one more ends the script.
fn with_single_ticks(scenario: &Scenario) -> Scenario {
    let steps = scenario.steps.iter().flat_map(|step| match &step.action {
        Action::Tick { count: Some(count), delta } => {
            vec![Action::Tick { count: None, delta: delta.clone() }.into(); *count as usize]
        }
        _ => vec![step.clone()],
    });
    let last = Action::Tick { count: None, delta: None }.into();
    Scenario { steps: steps.chain([last]).collect(), ..scenario.clone() }
}

fn record(run: &mut Player) -> Result<Vec<Moment>, SaveError> {
    let mut moments = Vec::<Moment>::new();
    while let Some(trace) = run_through_tick(run) {
        let (world, mut checkpoint) = (run.runner.world(), Checkpoint::new());
        // A checkpoint that is filled again must keep nothing of what it held.
        if let Some(earlier) = moments.get(moments.len() / 2) {
            checkpoint.clone_from(&earlier.state.checkpoint);
        }
        let (state, save) = (State::of(world, checkpoint)?, world.save()?);
        moments.push(Moment { progress: run.runner.progress(), state, save, trace });
    }
    Ok(moments)
}

/// The trace up to the end of the next tick, if there is one.
fn run_through_tick(run: &mut Player) -> Option<String> {
    let ticks = run.runner.world().ticks();
    while run.runner.world().ticks() == ticks {
        run.step().then_some(())?;
    }
    Some(run.take_trace())
}

fn restore(run: &mut Player, moment: &Moment, route: Route) -> Result<(), SaveError> {
    if route != Route::Rollback {
        run.renew_world();
    }
    run.runner.set_progress(moment.progress.clone());
    match route {
        Route::Checkpoint | Route::Rollback => {
            Ok(run.runner.world_mut().restore(&moment.state.checkpoint)?)
        }
        _ => {
            run.repeat_edits();
            run.runner.world_mut().load(&Save::from_bytes(moment.save.as_bytes())?)
        }
    }
}

fn catch_up(run: &mut Player, moment: &Moment, route: Route) -> Result<(), String> {
    let trace = run_through_tick(run).unwrap_or_default();
    same_lines(moment.trace.lines(), trace.lines()).map_err(|difference| difference.to_string())?;
    same_state(run, moment, route)
}

fn same_state(run: &Player, moment: &Moment, route: Route) -> Result<(), String> {
    let steps = moment.progress.steps_run();
    let verdict = moment.state.compare(run.runner.world(), route == Route::SaveWithOtherIds);
    verdict.map_err(|departure| format!("the state differs after {steps} steps: {departure}"))
}
