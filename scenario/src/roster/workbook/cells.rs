//! Gathers a sheet's cells into rows, within the limits on size.

use std::collections::BTreeMap;

use calamine::{Data, Dimensions};

use crate::FileProblem;
use crate::roster::error::Place;
use crate::roster::grid::{Field, Kind, Merge, Row};

const MOST_CELLS: u64 = 1 << 22;
const MOST_TEXT_BYTES: u64 = 64 << 20;

/// What a workbook has come to so far. A few bytes of it can stand for any number of cells.
#[derive(Default)]
pub(super) struct Size {
    cells: u64,
    text_bytes: u64,
}

impl Size {
    pub(super) fn add(&mut self, cells: u64, text_bytes: u64) -> Result<(), FileProblem> {
        self.cells = self.cells.saturating_add(cells);
        self.text_bytes = self.text_bytes.saturating_add(text_bytes);
        if self.cells > MOST_CELLS {
            let what = "cells in a workbook, with the empty ones before the last that is filled";
            return Err(FileProblem::too_many(what, MOST_CELLS));
        }
        if self.text_bytes > MOST_TEXT_BYTES {
            return Err(FileProblem::too_many("bytes of text in a workbook", MOST_TEXT_BYTES));
        }
        Ok(())
    }
}

pub(super) fn field(value: &Data) -> Field {
    let (text, kind) = match value {
        Data::Empty | Data::String(_) | Data::Bool(_) => (value.to_string(), Kind::Text),
        Data::Int(number) => (number.to_string(), Kind::Number),
        Data::Float(number) => {
            // A spreadsheet shows 15 digits, so that 0.1 * 30 is 3.
            let shown = format!("{number:.14e}").parse().unwrap_or(*number);
            (shown.to_string(), Kind::Number)
        }
        Data::DateTime(serial) => {
            let (year, month, day, hour, minute, ..) = serial.to_ymd_hms_milli();
            let (date, time) =
                (format!("{year}-{month:02}-{day:02}"), format!("{hour}:{minute:02}"));
            (if serial.as_f64() < 1.0 { time } else { date }, Kind::Date)
        }
        Data::DateTimeIso(text) | Data::DurationIso(text) => (text.clone(), Kind::Date),
        Data::Error(error) => (error.to_string(), Kind::Error),
    };
    Field { kind, ..Field::text(&text) }
}

pub(super) fn uncalculated() -> Field {
    Field { kind: Kind::Uncalculated, ..Field::text("=…") }
}

/// The first rows of a sheet that are not blank.
pub(super) struct Cells {
    rows: BTreeMap<u32, Vec<Field>>,
    most_rows: usize,
    size: Size,
}

impl Cells {
    pub(super) fn new(most_rows: usize) -> Self {
        Self { rows: BTreeMap::new(), most_rows, size: Size::default() }
    }

    /// Says whether there is room for more.
    pub(super) fn put(
        &mut self,
        (row, column): (u32, u32),
        field: Field,
    ) -> Result<bool, FileProblem> {
        if field.text.is_empty() {
            return Ok(true);
        }
        if self.rows.len() == self.most_rows && !self.rows.contains_key(&row) {
            return Ok(false);
        }
        let (fields, column) = (self.rows.entry(row).or_default(), column as usize);
        let added = (column + 1).saturating_sub(fields.len());
        self.size.add(added.max(1) as u64, field.text.len() as u64)?;
        fields.resize(fields.len() + added, Field::default());
        fields[column] = field;
        Ok(true)
    }

    /// Gives each merged cell's value to the cells that it covers.
    pub(super) fn into_rows(mut self, merged: &[Dimensions]) -> Result<Vec<Row>, FileProblem> {
        for &Dimensions { start, end } in merged.iter().filter(|area| area.start.0 <= area.end.0) {
            let first = self.rows.get(&start.0).and_then(|row| row.get(start.1 as usize));
            let Some(first) = first.filter(|first| !first.text.is_empty()).cloned() else {
                continue;
            };
            let rows: Vec<_> = self.rows.range(start.0..=end.0).map(|(&row, _)| row).collect();
            self.size.add(rows.len() as u64, 0)?;
            let covered =
                rows.into_iter().flat_map(|row| (start.1..=end.1).map(move |at| (row, at)));
            for cell in covered.filter(|&cell| cell != start) {
                let merge = if cell.1 == start.1 { Merge::Below } else { Merge::Beside };
                self.put(cell, Field { merge, ..first.clone() })?;
            }
        }
        let place = |row: u32| Place { offset: 0, row: row as usize + 1 };
        Ok(self.rows.into_iter().map(|(row, fields)| Row { place: place(row), fields }).collect())
    }
}
