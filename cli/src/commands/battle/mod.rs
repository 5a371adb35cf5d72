//! `battle` and `demo`, which differ only in where the battle comes from.

mod json;
mod progress;
mod text;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use maniple::scenario::{Battle, BattleOptions, BattleResult, Document};
use maniple::{Error, Phase};

use crate::failure::Failure;
use crate::threads::Threads;
use progress::Progress;

#[derive(clap::Args)]
pub struct BattleCommand {
    /// A .toml or .json battle file
    file: PathBuf,
    /// A CSV file to read in place of the battle's roster
    #[arg(long, value_name = "PATH")]
    roster: Option<PathBuf>,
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
    /// Multiply every count of units by this
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = above_zero)]
    scale: f64,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
}

pub(super) fn above_zero(text: &str) -> Result<f64, &'static str> {
    let sound = |scale: &f64| *scale > 0.0 && scale.is_finite();
    text.parse().ok().filter(sound).ok_or("expected a number above 0, such as 0.1")
}

impl BattleCommand {
    pub fn run(self) -> Result<(), Failure> {
        let options = self.roster.iter().fold(self.settings.options(), BattleOptions::with_roster);
        self.settings.run(&Battle::from_document(&Document::load(&self.file)?, &options)?)
    }
}

impl Demo {
    pub fn run(self) -> Result<(), Failure> {
        self.settings.run(&Battle::demo(&self.settings.options())?)
    }
}

impl Settings {
    fn options(&self) -> BattleOptions {
        BattleOptions::new().with_scale(self.scale)
    }

    fn run(&self, battle: &Battle) -> Result<(), Failure> {
        let seed = self.seed.unwrap_or(battle.seed());
        let (result, timing) = self.threads.install(|| {
            fight(battle, seed)
                .map_err(|error| Failure::Call(format!("the battle stopped: {error}")))
        })?;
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

fn fight(battle: &Battle, seed: u64) -> Result<(BattleResult, Timing), Error> {
    let mut progress = Progress::new(battle);
    let started = Instant::now();
    let mut fight = battle.start(seed)?;
    let deployment = started.elapsed();
    let mut phases: Vec<_> = (Phase::ALL.iter())
        .map(|&phase| PhaseTotal { phase, operations: 0, time: Duration::ZERO })
        .collect();
    while let Some(report) = fight.step()? {
        for total in &mut phases {
            total.operations += report.operations(total.phase);
            total.time += report.time(total.phase);
        }
        progress.show(&fight);
    }
    let (threads, time) = (rayon::current_num_threads(), started.elapsed() - deployment);
    Ok((fight.result(), Timing { threads, deployment, fight: time, phases }))
}
