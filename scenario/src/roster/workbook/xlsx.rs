//! Excel's workbooks, read a cell at a time.

use std::io::Cursor;

use calamine::{DataRef, Reader};

use super::cells::{self, Cells};
use super::package::damaged;
use crate::FileProblem;
use crate::roster::grid::Row;

pub(super) struct Xlsx<'a> {
    reader: calamine::Xlsx<Cursor<&'a [u8]>>,
    /// A script that writes formulas cannot work them out. Some save 0 for each, and ask for this.
    is_calculated_on_load: bool,
}

impl<'a> Xlsx<'a> {
    /// `settings` is the part that lists the sheets.
    pub(super) fn open(bytes: &'a [u8], settings: &str) -> Result<Self, FileProblem> {
        let reader = calamine::Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
        Ok(Self { reader, is_calculated_on_load: settings.contains("fullCalcOnLoad=\"1\"") })
    }

    pub(super) fn sheets(&self) -> &[calamine::Sheet] {
        self.reader.sheets_metadata()
    }

    pub(super) fn rows(&mut self, sheet: &str, most: usize) -> Result<Vec<Row>, FileProblem> {
        let merged = self.reader.merge_cells_by_sheet_name(sheet).map_err(damaged)?;
        let mut reader = self.reader.worksheet_cells_reader(sheet).map_err(damaged)?;
        let mut cells = Cells::new(most);
        while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
            let is_placeholder = self.is_calculated_on_load && cell.value == DataRef::Float(0.0);
            let has_no_value = cell.value == DataRef::Empty || is_placeholder;
            let field = match cell.formula {
                Some(_) if has_no_value => cells::uncalculated(),
                _ => cells::field(&cell.value.into()),
            };
            if !cells.put(cell.pos, field)? {
                break;
            }
        }
        cells.into_rows(&merged)
    }
}
