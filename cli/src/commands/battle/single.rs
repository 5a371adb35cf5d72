//! One fight, timed phase by phase.

use std::time::{Duration, Instant};

use maniple::Phase;
use maniple::scenario::{Battle, BattleResult, DeedCounter, Deeds};

use super::film::Film;
use super::progress::Progress;
use crate::commands::replay::Recorder;
use crate::failure::Failure;

/// What to keep of a fight beside its result.
#[derive(Clone, Copy)]
pub(super) struct Notes {
    pub is_filmed: bool,
    pub is_counted: bool,
}

pub(super) struct Run {
    pub result: BattleResult,
    /// By army and template, if they were counted.
    pub deeds: Option<Vec<Vec<Deeds>>>,
    pub timing: Timing,
    pub film: Option<Film>,
    /// How the writing of its replay ended.
    pub recorded: Result<(), Failure>,
}

/// The part of a report that differs from run to run.
pub(super) struct Timing {
    pub threads: usize,
    pub deployment: Duration,
    /// All steps: the phases, and the driver's work between ticks.
    pub fight: Duration,
    pub phases: Vec<PhaseTotal>,
}

pub(super) struct PhaseTotal {
    pub phase: Phase,
    pub operations: u64,
    pub time: Duration,
}

impl Timing {
    pub(super) fn driver(&self) -> Duration {
        self.fight.saturating_sub(self.phases.iter().map(|total| total.time).sum())
    }

    pub(super) fn each_second(&self, count: u64) -> u64 {
        (count as f64 / self.fight.as_secs_f64().max(1e-9)) as u64
    }
}

pub(super) fn fight(
    battle: &Battle,
    seed: u64,
    recorder: &Recorder,
    notes: Notes,
) -> Result<Run, Failure> {
    let mut progress = Progress::new(battle);
    let started = Instant::now();
    let mut fight = battle.start(seed)?;
    recorder.start(fight.world_mut())?;
    let phases = (Phase::ALL.iter())
        .map(|&phase| PhaseTotal { phase, operations: 0, time: Duration::ZERO })
        .collect();
    let (threads, deployment) = (rayon::current_num_threads(), started.elapsed());
    let mut timing = Timing { threads, deployment, fight: Duration::ZERO, phases };
    let mut counter = notes.is_counted.then(|| DeedCounter::new(battle, &mut fight));
    let mut film = notes.is_filmed.then(|| Film::new(battle, &fight));
    loop {
        let started = Instant::now();
        let Some(report) = fight.step()? else { break };
        timing.fight += started.elapsed();
        for total in &mut timing.phases {
            total.operations += report.operations(total.phase);
            total.time += report.time(total.phase);
        }
        film.iter_mut().for_each(|film| film.follow(&fight));
        counter.iter_mut().for_each(|counter| counter.count(&mut fight));
        progress.show(&fight);
    }
    let recorded = recorder.finish(fight.world_mut());
    let deeds = counter.map(|counter| counter.finish(&fight));
    Ok(Run { result: fight.result(), deeds, timing, film, recorded })
}
