//! `battle` and `demo`, which differ only in where the battle comes from.

mod columns;
mod film;
mod findings;
mod inquiry;
mod json;
mod matrix_tables;
mod progress;
mod range;
mod report;
mod shared;
mod sheet;
mod single;
mod source;
mod studies;
mod tables;
mod text;

use std::io::Write;
use std::path::{Path, PathBuf};

use maniple::scenario::Study;

use super::printing::{print, warn};
use super::replay::Record;
use crate::failure::Failure;
use crate::output::Claims;
use crate::threads::Threads;
pub use findings::{After, Findings};
pub use inquiry::{Inquiry, Outputs, Question};
pub use json::fight_json;
use shared::SharedOptions;
pub use sheet::Cells;
use single::Notes;
pub use source::{Changes, RosterContents, Source, battle_file, load_document};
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
        warn(&source.warnings(battle)?);
        let mut claims = Claims::new(source.files(battle)?);
        let page = claims.claim(&report::KIND, self.shared.report.as_deref())?;
        let recorder = self.record.claim(&mut claims)?;
        let seed = self.shared.seed.unwrap_or(battle.seed());
        // The demo is there to show speed, so it counts deeds only for a program that reads them.
        let is_counted = self.shared.json || source.file().is_some();
        let notes = Notes { is_filmed: page.is_some(), is_counted };
        let run = single::fight(battle, seed, &recorder, notes)?;
        let reported = page.map_or(Ok(()), |page| {
            // Counting by ability would slow the fight that is timed, so it gets one of its own.
            let study = Study::new(1, seed).run(battle)?;
            Ok(page.write(report::of_one(source, battle, &study, &run))?)
        });
        let printed = print(|output| {
            if self.shared.json {
                return writeln!(output, "{}", json::report(&run));
            }
            text::write_report(output, &source.header(battle), &run)?;
            reported.iter().try_for_each(|()| self.shared.point_to_report(output))
        });
        Failure::gather([run.recorded, reported, printed])
    }
}
