//! OpenDocument workbooks.
//!
//! `calamine` expands every repeated row and cell as it opens one, and does not tell which cells are
//! merged. So a survey of the content comes first, which measures the sheets and finds those cells.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{Dimensions, Reader};
use quick_xml::events::{BytesStart, Event};

use super::cells::{self, Cells, Size};
use super::package::damaged;
use crate::FileProblem;
use crate::roster::grid::Row;

pub(super) struct Ods<'a> {
    reader: calamine::Ods<Cursor<&'a [u8]>>,
    /// By the name of the sheet.
    marks: BTreeMap<String, Marks>,
}

impl<'a> Ods<'a> {
    pub(super) fn open(bytes: &'a [u8], content: &str) -> Result<Self, FileProblem> {
        let marks = Survey::of(content)?.marks;
        Ok(Self { reader: calamine::Ods::new(Cursor::new(bytes)).map_err(damaged)?, marks })
    }

    pub(super) fn sheets(&self) -> &[calamine::Sheet] {
        self.reader.sheets_metadata()
    }

    pub(super) fn rows(&mut self, sheet: &str, most: usize) -> Result<Vec<Row>, FileProblem> {
        let values = self.reader.worksheet_range(sheet).map_err(damaged)?;
        let (top, left) = values.start().unwrap_or_default();
        let mut cells = Cells::new(most);
        for (row, column, value) in values.used_cells() {
            if !cells.put((top + row as u32, left + column as u32), cells::field(value))? {
                break;
            }
        }
        let Some(marks) = self.marks.get(sheet) else { return cells.into_rows(&[]) };
        for &cell in &marks.uncalculated {
            cells.put(cell, cells::uncalculated())?;
        }
        cells.into_rows(&marks.merged)
    }
}

/// What `calamine` does not tell of a sheet.
#[derive(Default)]
struct Marks {
    merged: Vec<Dimensions>,
    uncalculated: Vec<(u32, u32)>,
}

#[derive(Default)]
struct Survey {
    size: Size,
    marks: BTreeMap<String, Marks>,
    sheet: String,
    /// Where the row and the cell that are being read end, and how often they repeat.
    rows: Run,
    columns: Run,
    /// The sheet's columns and cells, from its corner to the last that is filled.
    width: u64,
    area: u64,
}

#[derive(Clone, Copy, Default)]
struct Run {
    end: u64,
    repeats: u64,
}

impl Run {
    fn next(self, repeats: u64) -> Self {
        Self { end: self.end.saturating_add(repeats), repeats }
    }
}

impl Survey {
    fn of(content: &str) -> Result<Self, FileProblem> {
        let (mut survey, mut reader) = (Self::default(), quick_xml::Reader::from_str(content));
        loop {
            match reader.read_event().map_err(damaged)? {
                Event::Start(element) => survey.enter(&element, false)?,
                Event::Empty(element) => survey.enter(&element, true)?,
                Event::Text(text) => survey.add_text(text.trim().len() as u64)?,
                Event::GeneralRef(_) => survey.add_text(1)?,
                Event::Eof => return Ok(survey),
                _ => {}
            }
        }
    }

    fn enter(&mut self, element: &BytesStart, is_empty: bool) -> Result<(), FileProblem> {
        let text = |name: &str| element.try_get_attribute(name).map_err(damaged);
        let count = |name: &str| match text(name)? {
            Some(count) => count.value.parse::<u64>().map(|count| count.max(1)).map_err(damaged),
            None => Ok(1),
        };
        match element.name().as_ref() {
            "table:table" => {
                let name = text("table:name")?.map(|name| name.value).unwrap_or_default();
                self.sheet = quick_xml::escape::unescape(&name).map_err(damaged)?.into_owned();
                (self.rows, self.columns, self.width, self.area) = Default::default();
            }
            "table:table-row" => {
                self.rows = self.rows.next(count("table:number-rows-repeated")?);
                self.columns = Run::default();
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let start = [self.rows.end - self.rows.repeats, self.columns.end];
                self.columns = self.columns.next(count("table:number-columns-repeated")?);
                let attributes = element.attributes_raw();
                if attributes.contains("office:") || attributes.contains("table:formula") {
                    self.fill(attributes.len() as u64)?;
                    let spans = [
                        count("table:number-rows-spanned")?,
                        count("table:number-columns-spanned")?,
                    ];
                    self.merge(start, spans);
                    // A formula that gives "" has no value either, but has an empty paragraph.
                    if is_empty && !attributes.contains("office:") {
                        let marks = self.marks.entry(self.sheet.clone()).or_default();
                        marks.uncalculated.push((start[0] as u32, start[1] as u32));
                    }
                }
            }
            "text:s" => self.add_text(count("text:c")?)?,
            "text:p" | "text:tab" | "text:line-break" => self.add_text(1)?,
            _ => {}
        }
        Ok(())
    }

    /// Counts a cell that has a value, and whose attributes take `bytes`.
    fn fill(&mut self, bytes: u64) -> Result<(), FileProblem> {
        self.width = self.width.max(self.columns.end);
        let area = self.width.saturating_mul(self.rows.end);
        self.size.add(area - self.area, 0)?;
        self.area = area;
        // So much is the names of the attributes, and not text.
        self.add_text(bytes.saturating_sub(256))
    }

    fn add_text(&mut self, bytes: u64) -> Result<(), FileProblem> {
        let copies = self.rows.repeats.saturating_mul(self.columns.repeats);
        self.size.add(0, bytes.saturating_mul(copies))
    }

    fn merge(&mut self, [row, column]: [u64; 2], spans: [u64; 2]) {
        if spans != [1, 1] {
            let last =
                |first: u64, span: u64| first.saturating_add(span - 1).min(u32::MAX.into()) as u32;
            let (start, end) =
                ((row as u32, column as u32), (last(row, spans[0]), last(column, spans[1])));
            self.marks
                .entry(self.sheet.clone())
                .or_default()
                .merged
                .push(Dimensions { start, end });
        }
    }
}
