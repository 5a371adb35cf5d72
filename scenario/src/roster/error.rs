//! What is wrong with a row, and where that row is.

use std::fmt;
use std::sync::Arc;

use crate::{FileError, FileProblem};

/// Where a row is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    /// Of its first byte, in a text file.
    pub offset: usize,
    /// As a spreadsheet numbers it: blank rows count, and line breaks in cells do not.
    pub row: usize,
}

/// What holds a roster's rows.
#[derive(Debug)]
pub(crate) enum Source {
    Text {
        file: String,
        text: String,
    },
    #[cfg(feature = "workbooks")]
    Sheet {
        file: String,
        name: String,
    },
}

impl Source {
    pub(crate) fn error(&self, error: &RosterError) -> FileError {
        match self {
            Self::Text { file, text } => FileError::new(file, FileProblem::invalid(error))
                .at_offset(text, error.place.offset),
            #[cfg(feature = "workbooks")]
            Self::Sheet { file, name } => {
                FileError::new(file, FileProblem::invalid(format!("sheet `{name}`, {error}")))
            }
        }
    }
}

/// A row and the file that holds it.
#[derive(Clone, Debug)]
pub(crate) struct RowOrigin {
    pub source: Arc<Source>,
    pub place: Place,
}

impl RowOrigin {
    pub(crate) fn error(&self, problem: String) -> FileError {
        self.source.error(&RosterError::new(self.place, problem))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RosterError {
    pub place: Place,
    column: Option<String>,
    problem: String,
}

impl RosterError {
    pub(crate) fn new(place: Place, problem: impl Into<String>) -> Self {
        Self { place, column: None, problem: problem.into() }
    }

    pub(crate) fn in_column(place: Place, column: &str, problem: impl Into<String>) -> Self {
        Self { place, column: Some(column.to_owned()), problem: problem.into() }
    }
}

impl fmt::Display for RosterError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "row {}", self.place.row)?;
        if let Some(column) = &self.column {
            write!(formatter, ", column `{column}`")?;
        }
        write!(formatter, ": {}", self.problem)
    }
}
