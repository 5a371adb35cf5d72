//! One cell, read as what its column is for.

use maniple_core::{Definitions, TagId};
use unicode_normalization::UnicodeNormalization;

use super::content::{Content, Purpose};
use super::dice;
use super::error::{Place, RosterError};
use super::grid::{Field, Kind};
use super::number::{self, DecimalMark, Readings, Unreadable};

#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub place: Place,
    pub column: &'a str,
    pub field: &'a Field,
    pub mark: Option<DecimalMark>,
}

impl<'a> Cell<'a> {
    pub(super) fn error(self, problem: &str) -> RosterError {
        let shown: String = self.field.text.chars().take(40).collect();
        let problem = match shown.as_str() {
            "" => "the cell is empty".to_owned(),
            _ => format!("`{}` {problem}", shown.escape_debug()),
        };
        RosterError::in_column(self.place, self.column, problem)
    }

    fn text(self) -> Result<&'a str, RosterError> {
        let problem = match self.field.kind {
            Kind::Text | Kind::Number => return Ok(&self.field.text),
            Kind::Date => {
                "is a date or a time, which a spreadsheet makes out of text such as `1/4` or `3-5`; \
                 give the cell the format Text or Number, and type it again"
            }
            Kind::Error => "is the error of a formula",
            Kind::Uncalculated => {
                "is a formula with no saved result; recalculate the workbook in a spreadsheet \
                 program, and save it"
            }
        };
        Err(self.error(problem))
    }

    /// The text, with each run of spaces and line breaks as one space, and each accent joined to
    /// its letter as a keyboard types it.
    pub(super) fn words(self) -> Result<String, RosterError> {
        Ok(self.text()?.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect())
    }

    fn number(self) -> Result<f64, RosterError> {
        let text = self.text()?;
        let mark =
            if self.field.kind == Kind::Number { Some(DecimalMark::Point) } else { self.mark };
        Readings::of(text).value(mark).or_else(|unreadable| match unreadable {
            Unreadable::NotANumber => {
                number::truth(text).map(f64::from).ok_or_else(|| self.error("is not a number"))
            }
            Unreadable::Either(point, comma) => Err(self.error(&format!(
                "could be {point} or {comma}; give the roster `decimal = \".\"` or `decimal = \",\"`"
            ))),
        })
    }

    pub(super) fn count(self) -> Result<u64, RosterError> {
        whole_count(self.number()?).ok_or_else(|| self.error("is not a count of units"))
    }

    pub(super) fn content(
        self,
        purpose: Purpose,
        definitions: &Definitions,
    ) -> Result<Content, RosterError> {
        let text = self.text()?;
        if let Purpose::Tags { parent: Some(parent) } = purpose
            && let Some(is_set) = flag(text, parent, definitions)
        {
            return Ok(Content::Flag(is_set));
        }
        match purpose {
            _ if text.is_empty() => Ok(Content::Empty),
            Purpose::Abilities | Purpose::Tags { .. } => {
                let items = text.split(['|', ',', ';', '\n', '\r']).map(str::trim);
                let items = items.filter(|item| !matches!(*item, "" | "-" | "–" | "—"));
                // Rows are ordered by their values, so what has one meaning gets one spelling.
                let mut items: Vec<_> = items.map(str::to_ascii_lowercase).collect();
                if matches!(purpose, Purpose::Tags { .. }) {
                    items.sort_unstable();
                    items.dedup();
                }
                Ok(if items.is_empty() { Content::Empty } else { Content::List(items) })
            }
            Purpose::Dice { .. } => {
                // A whole number may have been saved as `3.0` or `1,200`.
                let whole = || dice::read(&self.number().ok()?.to_string());
                dice::read(text).or_else(whole).map(Content::Dice).ok_or_else(|| {
                    self.error("is neither a whole number nor up to 1024 dice, such as `2d6+4`")
                })
            }
            Purpose::Param { .. } | Purpose::Attribute(_) | Purpose::Operand => {
                let value = self.number()? as f32;
                value
                    .is_finite()
                    .then_some(Content::Number(value))
                    .ok_or_else(|| self.error("is too large"))
            }
        }
    }
}

pub(super) fn whole_count(number: f64) -> Option<u64> {
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

/// A yes or a no for the tag `parent` itself, unless the text is meant as a tag under it.
fn flag(text: &str, parent: &str, definitions: &Definitions) -> Option<bool> {
    let is_under = |tag: TagId| {
        let name = definitions.name(tag).split_at_checked(parent.len());
        name.is_some_and(|(head, rest)| head.eq_ignore_ascii_case(parent) && rest.starts_with('.'))
    };
    let mark = match text {
        "1" | "x" | "X" | "y" | "Y" => Some(true),
        "0" | "n" | "N" => Some(false),
        _ => None,
    };
    let is_child = || definitions.id::<TagId>(&format!("{parent}.{text}")).is_ok();
    let has_children = || definitions.ids().into_iter().any(is_under);
    number::truth(text).filter(|_| !is_child()).or_else(|| mark.filter(|_| !has_children()))
}
