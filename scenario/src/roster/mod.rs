//! Rosters: CSV files with one kind of unit in each row, as spreadsheets save them.

mod cell;
mod content;
mod dice;
mod error;
mod number;
mod sheet;

use std::collections::BTreeMap;

use serde::Deserialize;

use cell::Cell;
pub(crate) use content::{Content, Purpose};
pub(crate) use dice::{PARTS as DICE_PARTS, read as read_dice};
pub(crate) use error::{Place, RosterError, RowOrigin};
use number::{DecimalMark, Readings};
pub(crate) use sheet::key as heading_key;
use sheet::{Row, Sheet};

/// A `[rosters.NAME]` table: which file, and what its columns mean.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
    #[serde(default)]
    pub attributes: BTreeMap<String, String>,
    /// From ability to parameter to column.
    #[serde(default)]
    pub params: BTreeMap<String, BTreeMap<String, String>>,
    /// The same, for columns of dice.
    #[serde(default)]
    pub dice: BTreeMap<String, BTreeMap<String, String>>,
    /// From a parent tag to the column that lists its children.
    #[serde(default)]
    pub tags: BTreeMap<String, String>,
    pub tags_column: Option<String>,
    pub abilities_column: Option<String>,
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
    /// In the order of [`RosterTable::columns`].
    pub values: Vec<Content>,
}

impl RosterTable {
    /// The columns that make up a template. Abilities come before their parameters.
    pub(crate) fn columns(&self) -> Vec<(Purpose<'_>, &str)> {
        let mut columns: Vec<(_, &str)> = Vec::new();
        columns.extend(self.abilities_column.as_deref().map(|column| (Purpose::Abilities, column)));
        columns.extend(
            self.tags_column.as_deref().map(|column| (Purpose::Tags { parent: None }, column)),
        );
        for (parent, column) in &self.tags {
            columns.push((Purpose::Tags { parent: Some(parent) }, column));
        }
        for (ability, names) in &self.dice {
            columns.extend(
                names.iter().map(|(name, column)| (Purpose::Dice { ability, name }, &**column)),
            );
        }
        for (ability, names) in &self.params {
            columns.extend(
                names.iter().map(|(name, column)| (Purpose::Param { ability, name }, &**column)),
            );
        }
        columns.extend(
            self.attributes.iter().map(|(name, column)| (Purpose::Attribute(name), &**column)),
        );
        columns
    }

    /// Reads the rows of `text`, which is the whole file.
    pub(crate) fn read(&self, text: &str) -> Result<Vec<Entry>, RosterError> {
        let purposes = self.columns();
        let words = std::iter::once(&self.name_column).chain(&self.army_column);
        let (columns, numeric): (Vec<_>, Vec<_>) = (words.map(|column| (&**column, false)))
            .chain(self.count_column.as_deref().map(|column| (column, true)))
            .chain(purposes.iter().map(|&(purpose, column)| (column, purpose.is_numeric())))
            .unzip();
        let sheet = Sheet::read(text, &columns)?;
        let mark = self.decimal.or_else(|| decimal_mark(&sheet, &numeric));
        sheet.rows.iter().map(|row| self.entry(row, &columns, &purposes, mark)).collect()
    }

    fn entry(
        &self,
        row: &Row,
        columns: &[&str],
        purposes: &[(Purpose, &str)],
        mark: Option<DecimalMark>,
    ) -> Result<Entry, RosterError> {
        let place = row.place;
        let mut cells =
            columns.iter().zip(&row.cells).map(|(column, text)| Cell { place, column, text, mark });
        let mut cell_if = |wanted: bool| wanted.then(|| cells.next()).flatten();
        let name = cell_if(true).map(Cell::word).transpose()?.unwrap_or_default();
        let army = cell_if(self.army_column.is_some()).map(Cell::word).transpose()?;
        let count = cell_if(self.count_column.is_some()).map(Cell::count).transpose()?;
        let values = cells
            .zip(purposes)
            .map(|(cell, &(purpose, _))| cell.content(purpose))
            .collect::<Result<Vec<_>, _>>()?;
        let refuse = |problem| Err(RosterError::in_column(place, &self.name_column, problem));
        if ["total", "totals", "grand total", "subtotal", "sum"].contains(&&*name.to_lowercase()) {
            return refuse(format!("`{name}` looks like a row of sums; delete it or rename it"));
        }
        if !values.is_empty()
            && values.iter().all(|value| *value == Content::Empty)
            && count.is_none()
        {
            return refuse(format!("`{name}` has no values; if the row is a note, delete it"));
        }
        Ok(Entry { place, name, army, count, values })
    }
}

/// The mark that the file's other numbers prove. With no proof, commas between cells mean that no
/// spreadsheet used them as the mark.
fn decimal_mark(sheet: &Sheet, numeric: &[bool]) -> Option<DecimalMark> {
    let cells = || {
        sheet
            .rows
            .iter()
            .flat_map(|row| row.cells.iter().zip(numeric))
            .filter_map(|(cell, numeric)| numeric.then_some(cell))
    };
    let mut proofs = cells().filter_map(|cell| Readings::of(cell).proves());
    match proofs.next() {
        Some(first) => proofs.all(|mark| mark == first).then_some(first),
        None => (sheet.separator == b',' && !cells().any(|cell| cell.contains(',')))
            .then_some(DecimalMark::Point),
    }
}
