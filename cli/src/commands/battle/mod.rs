//! `battle` and `demo`, which differ only in where the battle comes from.

mod json;
mod progress;
mod sheet;
mod source;
mod studies;
mod sweep;
mod tables;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use maniple::Phase;
use maniple::scenario::{Battle, BattleResult};

use super::replay::Record;
use crate::failure::Failure;
use crate::threads::Threads;
use progress::Progress;
pub(super) use source::Changes;
use studies::Studies;

#[derive(clap::Args)]
pub struct BattleCommand {
    /// A .toml or .json battle file
    file: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

#[derive(clap::Args)]
pub struct Demo {
    #[command(flatten)]
    settings: Settings,
}

#[derive(clap::Args)]
struct Settings {
    /// The seed of every roll [default: the battle's own]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    studies: Studies,
    #[command(flatten)]
    record: Record,
    #[command(flatten)]
    threads: Threads,
}

fn above_zero(text: &str) -> Result<f64, &'static str> {
    let sound = |scale: &f64| *scale > 0.0 && scale.is_finite();
    text.parse().ok().filter(sound).ok_or("expected a number above 0, such as 0.1")
}

impl BattleCommand {
    pub fn run(self) -> Result<(), Failure> {
        self.settings.run(Some(&self.file))
    }
}

impl Demo {
    pub fn run(self) -> Result<(), Failure> {
        self.settings.run(None)
    }
}

impl Settings {
    /// `file` is `None` for the demo.
    fn run(&self, file: Option<&Path>) -> Result<(), Failure> {
        let battle = &self.changes.load(file, None)?;
        if self.studies.is_wanted() {
            return self.studies.run(self, file, battle);
        }
        let seed = self.seed.unwrap_or(battle.seed());
        let input = file.unwrap_or(Path::new(""));
        let (result, timing) = self.threads.install(|| fight(battle, seed, &self.record, input))?;
        let mut output = io::stdout().lock();
        if self.json {
            writeln!(output, "{}", json::report(&result, &timing))?;
        } else {
            text::write_report(&mut output, &result, &timing)?;
        }
        Ok(())
    }
}

/// The part of a report that differs from run to run.
struct Timing {
    threads: usize,
    deployment: Duration,
    /// From the first step to the last: the phases, and the driver's work between ticks.
    fight: Duration,
    phases: Vec<PhaseTotal>,
}

struct PhaseTotal {
    phase: Phase,
    operations: u64,
    time: Duration,
}

impl Timing {
    fn driver(&self) -> Duration {
        self.fight.saturating_sub(self.phases.iter().map(|total| total.time).sum())
    }

    fn each_second(&self, count: u64) -> u64 {
        (count as f64 / self.fight.as_secs_f64().max(1e-9)) as u64
    }
}

fn fight(
    battle: &Battle,
    seed: u64,
    record: &Record,
    input: &Path,
) -> Result<(BattleResult, Timing), Failure> {
    let stopped = |error| Failure::Call(format!("the battle stopped: {error}"));
    let mut progress = Progress::new(battle);
    let started = Instant::now();
    let mut fight = battle.start(seed).map_err(stopped)?;
    record.start(fight.world_mut(), input)?;
    let deployment = started.elapsed();
    let mut phases: Vec<_> = (Phase::ALL.iter())
        .map(|&phase| PhaseTotal { phase, operations: 0, time: Duration::ZERO })
        .collect();
    while let Some(report) = fight.step().map_err(stopped)? {
        for total in &mut phases {
            total.operations += report.operations(total.phase);
            total.time += report.time(total.phase);
        }
        progress.show(&fight);
    }
    let (threads, time) = (rayon::current_num_threads(), started.elapsed() - deployment);
    record.finish(fight.world_mut())?;
    Ok((fight.result(), Timing { threads, deployment, fight: time, phases }))
}
