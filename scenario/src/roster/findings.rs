//! What the stages of reading a roster have to say of its rows.

use std::collections::BTreeMap;

use super::error::{Place, RosterError};

/// Why a row gives no unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Omission {
    OtherArmy,
    Remark,
    Sums,
    Repeat,
}

impl Omission {
    fn reason_and_advice(self) -> (&'static str, &'static str) {
        match self {
            Self::OtherArmy => (
                "of armies that the battle does not name",
                "list them in the roster's `other_armies` to say that this is meant",
            ),
            Self::Remark => {
                ("with no values", "begin a heading or a remark with `#` to say that this is meant")
            }
            Self::Sums => ("of sums", "if such a row is a unit, give it another name"),
            Self::Repeat => (
                "that an earlier row already has, count and all",
                "for more units, raise the count of the first row",
            ),
        }
    }
}

/// The most names that one note lists.
const MOST_NAMED: usize = 8;

/// Each stage goes on past a bad row, so that the error is of the first bad row, whichever stage
/// finds it.
#[derive(Default)]
pub(crate) struct Findings {
    error: Option<RosterError>,
    left_out: BTreeMap<Omission, Vec<(Place, String)>>,
}

impl Findings {
    /// The value, or `None` once the error has been noted.
    pub(crate) fn check<T>(&mut self, result: Result<T, RosterError>) -> Option<T> {
        result.map_err(|error| self.refuse(error)).ok()
    }

    pub(crate) fn refuse(&mut self, error: RosterError) {
        if self.is_before_error(error.place) {
            self.error = Some(error);
        }
    }

    /// Whether an error in this row would be the first.
    pub(crate) fn is_before_error(&self, place: Place) -> bool {
        self.error.as_ref().is_none_or(|error| place.row < error.place.row)
    }

    /// `name` is what the note calls the row.
    pub(crate) fn leave_out(&mut self, omission: Omission, place: Place, name: &str) {
        let name = name.chars().take(40).collect();
        self.left_out.entry(omission).or_default().push((place, name));
    }

    /// A note and its advice for each kind of row that was left out.
    pub(crate) fn finish(self) -> Result<Vec<(RosterError, &'static str)>, RosterError> {
        let notes = self.left_out.into_iter().map(|(omission, mut rows)| {
            rows.sort_by_key(|(place, _)| place.row);
            let mut names = Vec::new();
            for (_, name) in &rows {
                if names.len() <= MOST_NAMED && !names.contains(&&**name) {
                    names.push(name);
                }
            }
            let more = if names.len() > MOST_NAMED { " and more" } else { "" };
            names.truncate(MOST_NAMED);
            let (reason, advice) = omission.reason_and_advice();
            let (count, names) = (rows.len(), names.join("`, `"));
            let plural = if count == 1 { "" } else { "s" };
            let note = format!("left out {count} row{plural} {reason}: `{names}`{more}");
            (RosterError::new(rows[0].0, note), advice)
        });
        self.error.map_or_else(|| Ok(notes.collect()), Err)
    }
}
