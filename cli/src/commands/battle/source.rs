//! Where a battle comes from, and the changes that options make to it.

use std::path::{Path, PathBuf};

use maniple::scenario::{Battle, BattleOptions, Document};

use super::above_zero;
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Changes {
    /// A CSV file to read in place of the battle's roster
    #[arg(long, value_name = "PATH")]
    roster: Option<PathBuf>,
    /// Multiply every count of units by this
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = above_zero)]
    scale: f64,
    /// Change one number of the file, such as templates.guard.attributes.health=150
    #[arg(long, value_name = "KEY=NUMBER", value_parser = assignment)]
    set: Vec<(String, f64)>,
    /// Fight one kind of the battle's units against another
    #[arg(long, num_args = 2, value_names = ["FIRST", "SECOND"], action = clap::ArgAction::Set)]
    pub(super) duel: Option<Vec<String>>,
    /// The units on each side of --duel and --matrix, up to 2048
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=2048))]
    pub(super) side: u16,
}

pub(super) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn assignment(text: &str) -> Result<(String, f64), &'static str> {
    let parts = text.rsplit_once('=');
    (parts.and_then(|(key, value)| Some((key.trim().to_owned(), number(value)?))))
        .ok_or("expected a key, `=` and a number")
}

impl Changes {
    /// The battle in `file`, or the demo, with these changes and one more value.
    pub fn load(&self, file: Option<&Path>, also: Option<(&str, f64)>) -> Result<Battle, Failure> {
        let options = BattleOptions::new().with_scale(self.scale);
        let options = self.roster.iter().fold(options, BattleOptions::with_roster);
        let values = self.set.iter().map(|(key, value)| (key.as_str(), *value)).chain(also);
        let options = values.fold(options, |options, (key, value)| options.with_value(key, value));
        let battle = match file {
            Some(file) => Battle::from_document(&Document::load(file)?, &options)?,
            None => Battle::demo(&options)?,
        };
        let Some([first, second]) = self.duel.as_deref() else { return Ok(battle) };
        let refuse = |cause: &dyn std::fmt::Display| Failure::Call(format!("--duel: {cause}"));
        (battle.duel([first, second], self.side).map_err(|error| refuse(error.problem()))?)
            .ok_or_else(|| refuse(&format!("`{first}` and `{second}` must both be in an army")))
    }

    /// The words of a command that fights this battle once, but for its seed.
    pub(super) fn command(&self, file: Option<&Path>) -> Vec<String> {
        let mut words = vec!["maniple".to_owned()];
        match file {
            Some(file) => words.extend(["battle".to_owned(), file.display().to_string()]),
            None => words.push("demo".to_owned()),
        }
        let mut option = |name: &str, values: &[String]| {
            words.push(name.to_owned());
            words.extend_from_slice(values);
        };
        self.roster.iter().for_each(|path| option("--roster", &[path.display().to_string()]));
        self.set.iter().for_each(|(key, value)| option("--set", &[format!("{key}={value}")]));
        self.duel.iter().for_each(|names| option("--duel", names));
        if self.scale != 1.0 {
            option("--scale", &[self.scale.to_string()]);
        }
        if self.side != 1 {
            option("--side", &[self.side.to_string()]);
        }
        words
    }
}
