//! Where a battle comes from, and the changes that options make to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use maniple::scenario::{
    Battle, BattleOptions, Document, DuelSize, Format, Setting, Warning, WarningKind,
};

use crate::failure::Failure;
use crate::wording::shell_word;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Changes to the battle")]
pub struct Changes {
    /// A CSV file to read in place of the battle's roster
    #[arg(long, value_name = "PATH")]
    pub roster: Option<PathBuf>,
    /// Multiply every count of units by this
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = above_zero)]
    pub scale: f64,
    /// Change a cell of the roster, such as Brute.Damage=2d12, or a key of the file, such as damage.weapon.minimum=2. +=10, -=10 and +=10% are relative
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<Setting>,
    /// Fight one kind of the battle's units against another
    #[arg(long, num_args = 2, value_names = ["FIRST", "SECOND"], action = clap::ArgAction::Set)]
    pub duel: Option<Vec<String>>,
    /// The units on each side of --duel and --matrix, up to 2048 [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=2048))]
    pub side: Option<u32>,
    /// Give each army, or each side of --duel and --matrix, the units that this buys at the battle's cost
    #[arg(long, value_name = "N", value_parser = above_zero, conflicts_with_all = ["side", "scale"])]
    pub budget: Option<f64>,
}

pub(super) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn above_zero(text: &str) -> Result<f64, &'static str> {
    number(text).filter(|&scale| scale > 0.0).ok_or("expected a number above 0, such as 0.1")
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

fn named_rosters(document: &Document) -> impl Iterator<Item = PathBuf> + use<> {
    Battle::rosters_in(document).into_values().flatten()
}

/// One way in which a comparison's second battle differs from its first.
#[derive(Clone, Debug)]
pub(super) enum Change {
    File(PathBuf),
    Roster(PathBuf),
    Value(Setting),
}

impl Change {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let path = Path::new(text);
        if Format::of(path).is_some() || path.is_dir() {
            return Ok(Self::File(battle_file(path)));
        }
        if is_roster(path) {
            return Ok(Self::Roster(path.to_owned()));
        }
        text.parse::<Setting>().map(Self::Value).map_err(|error| match text.contains('=') {
            true => error.to_string(),
            false => "expected a .toml or .json battle, a roster, or KEY=VALUE".to_owned(),
        })
    }
}

impl std::fmt::Display for Change {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(path) | Self::Roster(path) => path.display().fmt(formatter),
            Self::Value(setting) => setting.fmt(formatter),
        }
    }
}

/// A roster's name, and the path and the bytes of its file.
pub type RosterContents = (String, PathBuf, Arc<[u8]>);

/// All that makes a battle, so that a command can make it again.
#[derive(Clone)]
pub struct Source {
    /// `None` for the demo.
    file: Option<PathBuf>,
    /// What stands for the file, which is then not read.
    document: Option<Arc<Document>>,
    /// The rosters whose files are not read.
    rosters: Vec<RosterContents>,
    changes: Changes,
}

impl Source {
    pub fn new(file: Option<&Path>, changes: &Changes) -> Self {
        let (file, changes) = (file.map(battle_file), changes.clone());
        Self { file, document: None, rosters: Vec::new(), changes }
    }

    /// A battle that is in memory. With no `document`, it is the demo.
    pub fn held(
        document: Option<Document>,
        rosters: Vec<RosterContents>,
        changes: Changes,
    ) -> Self {
        let file = document.as_ref().map(|document| document.name().into());
        Self { file, document: document.map(Arc::new), rosters, changes }
    }

    pub(super) fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// `None` for the demo.
    fn document(&self) -> Result<Option<Arc<Document>>, Failure> {
        match (&self.document, &self.file) {
            (None, Some(file)) => Ok(Some(Arc::new(load_document(file)?))),
            (held, _) => Ok(held.clone()),
        }
    }

    /// The battle's file, the rosters that it names, and those that `loaded` read in their place.
    pub(super) fn files(&self, loaded: &Battle) -> Result<Vec<PathBuf>, Failure> {
        let read = loaded.roster_files().map(Path::to_owned).chain(self.file.clone());
        Ok(read.chain(self.document()?.iter().flat_map(|own| named_rosters(own))).collect())
    }

    /// What `check` says of the file that `loaded` came from. An unread column may be a rating, which
    /// is not worth a note at every fight.
    pub fn warnings(&self, loaded: &Battle) -> Result<Vec<Warning>, Failure> {
        let all = self.document()?.map_or(Vec::new(), |own| loaded.ruleset().warnings(&own));
        Ok(all.into_iter().filter(|own| own.kind() != WarningKind::UnreadColumn).collect())
    }

    pub(super) fn with(mut self, change: &Change) -> Self {
        match change.clone() {
            Change::File(path) => self.file = Some(path),
            Change::Roster(path) => self.changes.roster = Some(path),
            Change::Value(setting) => self.changes.set.push(setting),
        }
        self
    }

    /// Refuses an option that holds for both versions, and so would hide part of what `changes` do.
    /// `both` are the battles without them and with them.
    pub(super) fn check_after(
        &self,
        changes: &[Change],
        both: [&Battle; 2],
    ) -> Result<(), Failure> {
        let refuse = |option: String, what: &str| {
            Err(Failure::Call(format!(
                "{option} cancels --after: it holds for both battles, which differ in {what}; leave it out"
            )))
        };
        let found = both[0].replaced_values().iter().zip(both[1].replaced_values());
        for (setting, (old, new)) in self.changes.set.iter().zip(found) {
            let is_repeated = changes
                .iter()
                .any(|own| own.to_string().eq_ignore_ascii_case(&setting.to_string()));
            if !setting.is_relative() && (old != new || is_repeated) {
                return refuse(format!("--set {setting}"), "that value");
            }
        }
        let changed = changes.iter().fold(self.clone(), Self::with);
        let (Some(roster), Some(old), Some(new)) =
            (&self.changes.roster, &self.file, &changed.file)
        else {
            return Ok(());
        };
        // The contents of the rosters that a file names, as far as they exist.
        let named = |file| -> Result<Vec<_>, Failure> {
            let paths = named_rosters(&load_document(file)?);
            Ok(paths.map(|path| std::fs::read(path).ok()).collect())
        };
        if changed.changes.roster.as_ref() == Some(roster) && named(old)? != named(new)? {
            return refuse(format!("--roster {}", roster.display()), "their rosters");
        }
        Ok(())
    }

    pub(super) fn with_duel(mut self, names: [&str; 2]) -> Self {
        self.changes.duel = Some(names.map(str::to_owned).into());
        self
    }

    pub(super) fn size(&self) -> DuelSize {
        self.changes.budget.map_or(self.changes.side.unwrap_or(1).into(), DuelSize::Budget)
    }

    pub fn load(&self) -> Result<Battle, Failure> {
        let Some([first, second]) = self.changes.duel.as_deref() else {
            return match self.changes.side {
                Some(_) => Err(Failure::Call("--side needs --duel or --matrix".to_owned())),
                None => self.read(self.changes.budget),
            };
        };
        let duel = self.load_whole()?.duel([first, second], self.size());
        duel.map_err(|error| Failure::Call(format!("--duel: {error}")))
    }

    /// The battle that duels are cut from.
    pub(super) fn load_whole(&self) -> Result<Battle, Failure> {
        self.read(None)
    }

    fn read(&self, budget: Option<f64>) -> Result<Battle, Failure> {
        let Changes { roster, scale, set, .. } = &self.changes;
        let options = BattleOptions::new().with_scale(*scale);
        let options = budget.into_iter().fold(options, BattleOptions::with_budget);
        let options = roster.iter().fold(options, BattleOptions::with_roster);
        let options = set.iter().cloned().fold(options, BattleOptions::with_setting);
        let options = self
            .rosters
            .iter()
            .fold(options, |own, (name, path, bytes)| own.with_roster_contents(name, path, bytes));
        Ok(match self.document()? {
            Some(document) => Battle::from_document(&document, &options)?,
            None => Battle::demo(&options)?,
        })
    }

    /// Each option that changes the battle but `--roster`, with its values.
    fn options(&self) -> Vec<Vec<String>> {
        let Changes { roster: _, scale, set, duel, side, budget } = &self.changes;
        let mut options = Vec::new();
        let mut add =
            |name: &str, values: &[String]| options.push([&[name.to_owned()], values].concat());
        set.iter().for_each(|setting| add("--set", &[setting.to_string()]));
        duel.iter().for_each(|names| add("--duel", names));
        side.iter().for_each(|side| add("--side", &[side.to_string()]));
        budget.iter().for_each(|budget| add("--budget", &[budget.to_string()]));
        if *scale != 1.0 {
            add("--scale", &[scale.to_string()]);
        }
        options
    }

    /// What results are the results of: the file, each roster that `loaded` read, and each option.
    pub fn header(&self, loaded: &Battle) -> Vec<String> {
        let file =
            self.file.as_ref().map_or("The demo".to_owned(), |file| file.display().to_string());
        let rosters = loaded.roster_files().map(|path| format!("roster {}", path.display()));
        let options = self.options().into_iter().map(|words| words.join(" "));
        [file].into_iter().chain(rosters).chain(options).collect()
    }

    /// A command for a POSIX shell that fights this battle once, but for its seed.
    pub(super) fn command(&self) -> String {
        self.command_line("battle", &["demo"])
    }

    /// The same for `explain`, which also lacks its unit.
    pub(super) fn explain_command(&self) -> String {
        self.command_line("explain", &["explain", "--demo"])
    }

    fn command_line(&self, for_file: &str, for_demo: &[&str]) -> String {
        let mut words = vec!["maniple".to_owned()];
        match &self.file {
            Some(file) => words.extend([for_file.to_owned(), file.display().to_string()]),
            None => words.extend(for_demo.iter().map(|&word| word.to_owned())),
        }
        let named = Vec::from_iter(self.document.iter().flat_map(|own| named_rosters(own)));
        let held = self.rosters.iter().map(|(_, path, _)| path).filter(|own| !named.contains(own));
        for path in self.changes.roster.iter().chain(held) {
            words.extend(["--roster".to_owned(), path.display().to_string()]);
        }
        words.extend(self.options().concat());
        words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
    }
}
