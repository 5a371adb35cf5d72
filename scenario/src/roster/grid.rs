//! Rows of cells, whatever kind of file they came from.

use super::error::Place;

/// How far down the header can be, in rows that are not blank.
pub(super) const MOST_TITLE_ROWS: usize = 100;
/// Each row becomes a template, and there can be no more of those.
pub(super) const MOST_ROWS: usize = i16::MAX as usize;

/// A row that is not blank.
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub place: Place,
    pub fields: Vec<Field>,
}

impl Row {
    pub(super) fn filled_width(&self) -> usize {
        self.fields.iter().rposition(|field| !field.text.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn has_number(&self) -> bool {
        self.filled().any(|field| field.text.starts_with(|sign: char| sign.is_ascii_digit()))
    }

    /// The cells that someone has filled in, so not those that a merged cell covers.
    pub(super) fn filled(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| !field.text.is_empty() && field.merge == Merge::None)
    }
}

/// One cell as the file has it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Field {
    /// With no spaces around it.
    pub text: String,
    pub kind: Kind,
    pub merge: Merge,
}

impl Field {
    pub(super) fn text(text: &str) -> Self {
        Self { text: text.trim().to_owned(), ..Self::default() }
    }
}

/// What a workbook knows about a cell. In a text file, all is text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(not(feature = "workbooks"), expect(dead_code))]
pub(super) enum Kind {
    #[default]
    Text,
    /// Its text has a decimal point, in whatever language the workbook was made.
    Number,
    Date,
    Error,
    /// A formula whose result was not saved.
    Uncalculated,
}

/// A cell's part in a merged cell. Those that it covers have a copy of its value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(not(feature = "workbooks"), expect(dead_code))]
pub(super) enum Merge {
    #[default]
    None,
    /// In its first column, under its first row.
    Below,
    /// In a later column.
    Beside,
}
