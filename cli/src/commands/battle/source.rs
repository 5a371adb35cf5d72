//! Where a battle comes from, and the changes that options make to it.

use std::path::{Path, PathBuf};

use maniple::scenario::{Battle, BattleOptions, Document, Format, Warning};

use crate::failure::Failure;
use crate::wording::shell_word;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Changes to the battle")]
pub struct Changes {
    /// A CSV file to read in place of the battle's roster
    #[arg(long, value_name = "PATH")]
    roster: Option<PathBuf>,
    /// Multiply every count of units by this
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = above_zero)]
    scale: f64,
    /// Change a cell of the roster, such as Brute.Damage=2d12, or a key of the file, such as damage.weapon.minimum=2
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Fight one kind of the battle's units against another
    #[arg(long, num_args = 2, value_names = ["FIRST", "SECOND"], action = clap::ArgAction::Set)]
    duel: Option<Vec<String>>,
    /// The units on each side of --duel and --matrix, up to 2048 [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=2048))]
    side: Option<u32>,
}

pub(super) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn above_zero(text: &str) -> Result<f64, &'static str> {
    number(text).filter(|&scale| scale > 0.0).ok_or("expected a number above 0, such as 0.1")
}

/// A name can hold `=`, and a formula `>=`, so the cut is at the last `=` that compares nothing.
fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let cuts = text.rmatch_indices('=').map(|(place, _)| (&text[..place], &text[place + 1..]));
    cuts.filter(|(key, value)| !key.ends_with(['<', '>', '!', '=']) && !value.starts_with('='))
        .map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned()))
        .find(|(key, value)| !key.is_empty() && !value.is_empty())
        .ok_or("expected a key, `=` and a value, such as Brute.Health=120.5")
}

fn is_roster(path: &Path) -> bool {
    let is_one_of = |ending: &std::ffi::OsStr| {
        let endings = ["csv", "tsv", "xlsx", "xlsm", "xls", "ods"];
        endings.iter().any(|own| ending.eq_ignore_ascii_case(own))
    };
    path.extension().is_some_and(is_one_of)
}

/// Reads a file of rules. A spreadsheet is what a newcomer has at hand, so that gets a way forward.
pub fn load_document(path: &Path) -> Result<Document, Failure> {
    if is_roster(path) {
        let roster = shell_word(&path.display().to_string());
        return Err(Failure::Call(format!(
            "{roster} is a roster, which needs a battle file for its rules; write one with \
             `maniple init my-game`, then run `maniple battle my-game --roster {roster}`"
        )));
    }
    Ok(Document::load(path)?)
}

/// The file that a path stands for: itself, or the one that `init` wrote in that folder.
pub fn battle_file(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("battle.toml") } else { path.to_owned() }
}

/// One way in which a comparison's second battle differs from its first.
#[derive(Clone, Debug)]
pub(super) enum Change {
    File(PathBuf),
    Roster(PathBuf),
    Value(String, String),
}

impl Change {
    pub(super) fn parse(text: &str) -> Result<Self, &'static str> {
        let path = Path::new(text);
        if Format::of(path).is_some() || path.is_dir() {
            return Ok(Self::File(battle_file(path)));
        }
        if is_roster(path) {
            return Ok(Self::Roster(path.to_owned()));
        }
        (assignment(text).map(|(key, value)| Self::Value(key, value)))
            .map_err(|_| "expected a .toml or .json battle, a .csv roster, or KEY=VALUE")
    }
}

impl std::fmt::Display for Change {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(path) | Self::Roster(path) => path.display().fmt(formatter),
            Self::Value(key, value) => write!(formatter, "{key}={value}"),
        }
    }
}

/// All that makes a battle, so that a command can make it again.
#[derive(Clone)]
pub struct Source {
    /// `None` for the demo.
    file: Option<PathBuf>,
    changes: Changes,
}

impl Source {
    pub fn new(file: Option<&Path>, changes: &Changes) -> Self {
        Self { file: file.map(battle_file), changes: changes.clone() }
    }

    pub(super) fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The battle's file, the rosters that it names, and those that `loaded` read in their place.
    pub(super) fn files(&self, loaded: &Battle) -> Result<Vec<PathBuf>, Failure> {
        let mut files: Vec<_> = loaded.roster_files().map(Path::to_owned).collect();
        if let Some(file) = &self.file {
            files.push(file.clone());
            files.extend(Battle::files_named_in(&load_document(file)?));
        }
        Ok(files)
    }

    /// What `check` says of the file that `loaded` came from.
    pub fn warnings(&self, loaded: &Battle) -> Result<Vec<Warning>, Failure> {
        let Some(file) = &self.file else { return Ok(Vec::new()) };
        Ok(loaded.ruleset().warnings(&load_document(file)?))
    }

    pub(super) fn with(mut self, change: &Change) -> Self {
        match change.clone() {
            Change::File(path) => self.file = Some(path),
            Change::Roster(path) => self.changes.roster = Some(path),
            Change::Value(key, value) => self.changes.set.push((key, value)),
        }
        self
    }

    pub(super) fn with_duel(mut self, names: [&str; 2]) -> Self {
        self.changes.duel = Some(names.map(str::to_owned).into());
        self
    }

    pub(super) fn side(&self) -> u32 {
        self.changes.side.unwrap_or(1)
    }

    pub fn load(&self) -> Result<Battle, Failure> {
        let battle = self.load_whole()?;
        let Some([first, second]) = self.changes.duel.as_deref() else {
            return match self.changes.side {
                Some(_) => Err(Failure::Call("--side needs --duel or --matrix".to_owned())),
                None => Ok(battle),
            };
        };
        let refuse = |cause: &dyn std::fmt::Display| Failure::Call(format!("--duel: {cause}"));
        (battle.duel([first, second], self.side()).map_err(|error| refuse(error.problem()))?)
            .ok_or_else(|| refuse(&format!("`{first}` and `{second}` must both be in an army")))
    }

    /// The battle that duels are cut from.
    pub(super) fn load_whole(&self) -> Result<Battle, Failure> {
        let Changes { roster, scale, set, .. } = &self.changes;
        let options = BattleOptions::new().with_scale(*scale);
        let options = roster.iter().fold(options, BattleOptions::with_roster);
        let options = set.iter().fold(options, |all, (key, value)| match number(value) {
            Some(number) => all.with_value(key, number),
            None => all.with_text(key, value),
        });
        Ok(match &self.file {
            Some(file) => Battle::from_document(&load_document(file)?, &options)?,
            None => Battle::demo(&options)?,
        })
    }

    /// A command for a POSIX shell that fights this battle once, but for its seed.
    pub(super) fn command(&self) -> String {
        let Changes { roster, scale, set, duel, side } = &self.changes;
        let mut words = vec!["maniple".to_owned()];
        match &self.file {
            Some(file) => words.extend(["battle".to_owned(), file.display().to_string()]),
            None => words.push("demo".to_owned()),
        }
        let mut option = |name: &str, values: &[String]| {
            words.push(name.to_owned());
            words.extend_from_slice(values);
        };
        roster.iter().for_each(|path| option("--roster", &[path.display().to_string()]));
        set.iter().for_each(|(key, value)| option("--set", &[format!("{key}={value}")]));
        duel.iter().for_each(|names| option("--duel", names));
        side.iter().for_each(|side| option("--side", &[side.to_string()]));
        if *scale != 1.0 {
            option("--scale", &[scale.to_string()]);
        }
        words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
    }
}
