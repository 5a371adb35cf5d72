//! Rosters: CSV files with one kind of unit in each row, as spreadsheets save them.

mod number;
mod sheet;

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;

use number::{DecimalMark, Readings, Unreadable};
pub(crate) use sheet::Place;
use sheet::{Row, Sheet};

/// A `[rosters.NAME]` table: which file, and what its columns mean.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RosterTable {
    pub file: String,
    /// The template that each row starts from.
    pub template: Option<String>,
    #[serde(default = "default_name_column")]
    pub name_column: String,
    pub army_column: Option<String>,
    pub count_column: Option<String>,
    pub decimal: Option<DecimalMark>,
    /// From attribute to column.
    pub attributes: BTreeMap<String, String>,
}

fn default_name_column() -> String {
    "Name".to_owned()
}

/// One row.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub place: Place,
    pub name: String,
    pub army: Option<String>,
    pub count: Option<u64>,
    /// In the order of [`RosterTable::attributes`], with `None` for an empty cell.
    pub values: Vec<Option<f32>>,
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

impl RosterTable {
    /// Reads the rows of `text`, which is the whole file.
    pub(crate) fn read(&self, text: &str) -> Result<Vec<Entry>, RosterError> {
        let words = std::iter::once(&self.name_column).chain(&self.army_column);
        let first_number = words.clone().count();
        let numbers = self.count_column.iter().chain(self.attributes.values());
        let columns: Vec<_> = words.chain(numbers).map(String::as_str).collect();
        let sheet = Sheet::read(text, &columns)?;
        let mark = self.decimal.or_else(|| decimal_mark(&sheet, first_number));
        sheet.rows.iter().map(|row| self.entry(row, &columns, mark)).collect()
    }

    fn entry(
        &self,
        row: &Row,
        columns: &[&str],
        mark: Option<DecimalMark>,
    ) -> Result<Entry, RosterError> {
        let place = row.place;
        let mut cells =
            columns.iter().zip(&row.cells).map(|(column, text)| Cell { place, column, text, mark });
        let mut cell_if = |wanted: bool| wanted.then(|| cells.next()).flatten();
        let name = cell_if(true).map(Cell::word).transpose()?.unwrap_or_default();
        let army = cell_if(self.army_column.is_some()).map(Cell::word).transpose()?;
        let count = cell_if(self.count_column.is_some()).map(Cell::count).transpose()?;
        let values = cells.map(Cell::value).collect::<Result<Vec<_>, _>>()?;
        let refuse = |problem| Err(RosterError::in_column(place, &self.name_column, problem));
        if ["total", "totals", "grand total", "subtotal", "sum"].contains(&&*name.to_lowercase()) {
            return refuse(format!("`{name}` looks like a row of sums; delete it or rename it"));
        }
        if !values.is_empty() && values.iter().all(Option::is_none) && count.is_none() {
            return refuse(format!("`{name}` has no values; if the row is a note, delete it"));
        }
        Ok(Entry { place, name, army, count, values })
    }
}

/// The mark that the file's other numbers prove. With no proof, commas between cells mean that no
/// spreadsheet used them as the mark.
fn decimal_mark(sheet: &Sheet, first_number: usize) -> Option<DecimalMark> {
    let cells = || sheet.rows.iter().flat_map(|row| &row.cells[first_number..]);
    let mut proofs = cells().filter_map(|cell| Readings::of(cell).proves());
    match proofs.next() {
        Some(first) => proofs.all(|mark| mark == first).then_some(first),
        None => (sheet.separator == b',' && !cells().any(|cell| cell.contains(',')))
            .then_some(DecimalMark::Point),
    }
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    place: Place,
    column: &'a str,
    text: &'a str,
    mark: Option<DecimalMark>,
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
    fn word(self) -> Result<String, RosterError> {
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

    fn count(self) -> Result<u64, RosterError> {
        let number = self.number()?;
        let whole = number >= 0.0 && number.fract() == 0.0;
        whole.then_some(number as u64).ok_or_else(|| self.error("is not a count of units"))
    }

    fn value(self) -> Result<Option<f32>, RosterError> {
        if self.text.is_empty() {
            return Ok(None);
        }
        let value = self.number()? as f32;
        value.is_finite().then_some(Some(value)).ok_or_else(|| self.error("is too large"))
    }
}
