//! One cell, read as what its column is for.

use super::content::{Content, Purpose};
use super::dice;
use super::error::{Place, RosterError};
use super::number::{DecimalMark, Readings, Unreadable};

#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub place: Place,
    pub column: &'a str,
    pub text: &'a str,
    pub mark: Option<DecimalMark>,
}

impl Cell<'_> {
    fn error(self, problem: &str) -> RosterError {
        let shown: String = self.text.chars().take(40).collect();
        let problem = match shown.as_str() {
            "" => "the cell is empty".to_owned(),
            _ => format!("`{}` {problem}", shown.escape_debug()),
        };
        RosterError::in_column(self.place, self.column, problem)
    }

    /// The text, with each run of spaces and line breaks as one space.
    pub(super) fn word(self) -> Result<String, RosterError> {
        let word = self.text.split_whitespace().collect::<Vec<_>>().join(" ");
        if word.is_empty() { Err(self.error("is empty")) } else { Ok(word) }
    }

    fn number(self) -> Result<f64, RosterError> {
        Readings::of(self.text).value(self.mark).map_err(|unreadable| match unreadable {
            Unreadable::NotANumber => self.error("is not a number"),
            Unreadable::Either(point, comma) => self.error(&format!(
                "could be {point} or {comma}; give the roster `decimal = \".\"` or `decimal = \",\"`"
            )),
        })
    }

    pub(super) fn count(self) -> Result<u64, RosterError> {
        let number = self.number()?;
        let whole = number >= 0.0 && number.fract() == 0.0;
        whole.then_some(number as u64).ok_or_else(|| self.error("is not a count of units"))
    }

    pub(super) fn content(self, purpose: Purpose) -> Result<Content, RosterError> {
        match purpose {
            _ if self.text.is_empty() => Ok(Content::Empty),
            Purpose::Abilities | Purpose::Tags { .. } => {
                let items = self.text.split(['|', ',', ';', '\n', '\r']).map(str::trim);
                Ok(Content::List(
                    items.filter(|item| !item.is_empty()).map(str::to_owned).collect(),
                ))
            }
            Purpose::Dice { .. } => dice::read(self.text).map(Content::Dice).ok_or_else(|| {
                self.error("is neither a whole number nor up to 1024 dice, such as `2d6+4`")
            }),
            Purpose::Param { .. } | Purpose::Attribute(_) => {
                let value = self.number()? as f32;
                value
                    .is_finite()
                    .then_some(Content::Number(value))
                    .ok_or_else(|| self.error("is too large"))
            }
        }
    }
}
