//! Likely mistakes in a file that is valid.

mod finding;

mod starts;
mod unused;

use std::fmt::{self, Display};

use serde_json::Value;

use finding::Finding;

use crate::{Document, FileError, FileProblem, Ruleset};

/// The most warnings of one kind. To find a line takes a pass over the file.
const MOST_OF_A_KIND: usize = 100;

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarningKind {
    /// A definition that nothing leads to.
    Unused,
    /// A template or a row of a roster whose life starts at 0 or less.
    StartsDead,
    /// Rows of a roster that give no unit, such as those of other armies. This is only a note.
    RowsLeftOut,
    /// A column of a roster whose attribute nothing reads. This is only a note, since it may be a rating.
    UnreadColumn,
}

/// A likely mistake. It prints as a [`FileError`] does, and then its advice.
#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    kind: WarningKind,
    place: FileError,
    advice: String,
}

impl Warning {
    /// What it is about.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// Whether it only tells what was done, and is most likely no mistake.
    #[doc(hidden)]
    pub fn is_note(&self) -> bool {
        matches!(self.kind, WarningKind::RowsLeftOut | WarningKind::UnreadColumn)
    }

    /// The file's path, or the name that its text was given.
    pub fn file(&self) -> &str {
        self.place.file()
    }

    /// The line, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.place.line()
    }

    /// The keys, and list positions counted from 0, that lead to the value.
    pub fn path(&self) -> &[String] {
        self.place.path()
    }

    /// What will happen.
    pub fn message(&self) -> String {
        self.place.problem().to_string()
    }

    /// What to change.
    pub fn advice(&self) -> &str {
        &self.advice
    }
}

impl Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.fmt(formatter)?;
        let separator = if formatter.alternate() { "\n  advice: " } else { "; " };
        write!(formatter, "{separator}{}", self.advice.replace(char::is_control, " "))
    }
}

impl Ruleset {
    /// The likely mistakes in `document`, from which these rules were read, in the order of their
    /// lines, and then those in its rosters. There are at most 100 of each kind. A file with none may
    /// still have mistakes.
    pub fn warnings(&self, document: &Document) -> Vec<Warning> {
        let definitions = &**self.definitions();
        let tree: Value = document.root().rest().unwrap_or_default();
        let findings = [
            (WarningKind::Unused, unused::find(definitions, document, &tree)),
            (WarningKind::StartsDead, starts::find(self, &tree)),
            (WarningKind::UnreadColumn, unused::find_columns(&tree)),
        ];
        let mut warnings = Vec::new();
        for (kind, findings) in findings {
            for Finding { path, template, message, advice } in
                findings.into_iter().take(MOST_OF_A_KIND)
            {
                let place = match template.and_then(|template| self.rows.get(&template)) {
                    Some(row) => row.error(message),
                    None => document.error(&path, FileProblem::invalid(message)),
                };
                warnings.push(Warning { kind, place, advice });
            }
        }
        warnings.extend(self.notes.iter().map(|(place, advice)| Warning {
            kind: WarningKind::RowsLeftOut,
            place: place.clone(),
            advice: (*advice).to_owned(),
        }));
        let file = |warning: &Warning| {
            (warning.file() != document.name()).then(|| warning.file().to_owned())
        };
        warnings.sort_by_cached_key(|warning| (file(warning), warning.line()));
        warnings
    }
}
