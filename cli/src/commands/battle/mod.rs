//! `battle` and `demo`, which differ only in where the battle comes from.

mod film;
mod findings;
mod json;
mod progress;
mod report;
mod shared;
mod sheet;
mod single;
mod source;
mod studies;
mod sweep;
mod tables;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use maniple::scenario::Study;

use super::replay::Record;
use crate::failure::Failure;
use crate::files::{check_outputs, write_whole};
use crate::threads::Threads;
use shared::SharedOptions;
pub(super) use source::{Changes, Source, battle_file, load_document};
use studies::Studies;

#[derive(clap::Args)]
pub struct BattleCommand {
    /// A .toml or .json battle file, or a folder with a battle.toml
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
    #[command(flatten)]
    shared: SharedOptions,
    #[command(flatten)]
    record: Record,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    studies: Studies,
    #[command(flatten)]
    changes: Changes,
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
        let source = Source::new(file, &self.changes);
        self.threads.install(|| match self.studies.is_wanted() {
            true => self.studies.run(&self.shared, &source),
            false => self.fight_once(&source),
        })
    }

    fn fight_once(&self, source: &Source) -> Result<(), Failure> {
        let battle = &source.load()?;
        let outputs =
            [("--report", self.shared.report.as_deref()), ("--record", self.record.path())];
        check_outputs(&outputs, source.file().into_iter().chain(battle.roster_files()))?;
        let seed = self.shared.seed.unwrap_or(battle.seed());
        let run = single::fight(battle, seed, &self.record, self.shared.report.is_some())?;
        if let Some(path) = &self.shared.report {
            // Counting by ability would slow the fight that is timed, so it gets one of its own.
            let study = Study::new(1, seed).run(battle)?;
            write_whole(path, report::of_one(source, &study, &run).as_bytes())?;
        }
        let mut output = io::stdout().lock();
        if self.shared.json {
            return Ok(writeln!(output, "{}", json::report(&run.result, &run.timing))?);
        }
        text::write_report(&mut output, &run.result, &run.timing)?;
        Ok(self.shared.point_to_report(&mut output)?)
    }
}
