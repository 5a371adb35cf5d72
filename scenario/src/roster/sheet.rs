//! Finds the table among a file's rows: its header, and the rows of units under that.

use std::cmp::Reverse;

use maniple_core::likely_spelling;
use unicode_normalization::UnicodeNormalization;

use super::error::RosterError;
use super::findings::{Findings, Omission};
use super::grid::{Field, MOST_ROWS, MOST_TITLE_ROWS, Merge, Row};

/// A heading without the differences that people do not see: case, spaces, underscores, and the
/// ways to write one letter.
pub(crate) fn key(heading: &str) -> String {
    let kept = |letter: &char| {
        !letter.is_whitespace() && !matches!(letter, '_' | '-' | '\u{200b}' | '\u{feff}')
    };
    heading.nfkc().filter(kept).flat_map(char::to_lowercase).collect()
}

/// The columns that a battle reads, each once.
#[derive(Default)]
pub(super) struct Wanted<'a> {
    headings: Vec<&'a str>,
    keys: Vec<String>,
}

impl<'a> Wanted<'a> {
    /// The column's index in the rows of a [`Sheet`].
    pub(super) fn add(&mut self, heading: &'a str) -> usize {
        let key = key(heading);
        self.keys.iter().position(|own| *own == key).unwrap_or_else(|| {
            self.headings.push(heading);
            self.keys.push(key);
            self.keys.len() - 1
        })
    }
}

/// The row that names the most of the wanted columns, so that a misspelt heading can be pointed at.
pub(super) struct Header {
    row: Row,
    keys: Vec<String>,
    pub missing: usize,
}

impl Header {
    pub(super) fn find(rows: impl Iterator<Item = Row>, wanted: &Wanted) -> Option<Self> {
        let candidates = rows.take(MOST_TITLE_ROWS + 1).map(|row| {
            let heading = |field: &Field| match field.merge {
                Merge::Beside => String::new(),
                _ => key(&field.text),
            };
            let keys: Vec<_> = row.fields.iter().map(heading).collect();
            let missing = wanted.keys.iter().filter(|key| !keys.contains(key)).count();
            Self { row, keys, missing }
        });
        candidates.min_by_key(Self::rank)
    }

    /// The least is the likeliest header.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        let width = if self.missing == 0 { 0 } else { self.row.filled().count() };
        (self.missing, Reverse(width), self.row.place.row)
    }

    fn position(&self, column: &str, key: &str) -> Result<usize, RosterError> {
        let mut found = (0..self.keys.len()).filter(|&position| self.keys[position] == key);
        let headings = self.row.fields.iter().map(|field| &*field.text);
        let problem = match (found.next(), found.next()) {
            (Some(position), None) => return Ok(position),
            (Some(first), Some(second)) => {
                format!("columns {} and {} are both called `{column}`", first + 1, second + 1)
            }
            (None, _) => match likely_spelling(column, headings) {
                Some(close) => format!("there is no column `{column}`; did you mean `{close}`?"),
                None => format!("there is no column `{column}`"),
            },
        };
        Err(RosterError::new(self.row.place, problem))
    }
}

/// The wanted columns of a table.
pub(super) struct Sheet {
    /// `None` for a workbook.
    pub separator: Option<u8>,
    pub rows: Vec<Row>,
}

impl Sheet {
    /// Takes those of `rows` that are under `header` and may be units.
    pub(super) fn read(
        header: &Header,
        rows: impl Iterator<Item = Result<Row, RosterError>>,
        separator: Option<u8>,
        wanted: &Wanted,
        findings: &mut Findings,
    ) -> Result<Self, RosterError> {
        let positions = (wanted.headings.iter().zip(&wanted.keys))
            .map(|(column, key)| header.position(column, key))
            .collect::<Result<Vec<_>, _>>()?;
        let (top, mut kept) = (header.row.place, Vec::new());
        let rows = rows.filter(|row| !matches!(row, Ok(row) if row.place.row <= top.row));
        let mut rows = rows.peekable();
        if rows.peek().is_none() {
            return Err(RosterError::new(top, "there are no rows under this header"));
        }
        for row in rows.by_ref().take(MOST_ROWS) {
            let Some(row) = findings.check(row) else { continue };
            let field = |position: usize| row.fields.get(position).cloned().unwrap_or_default();
            let fields: Vec<_> = positions.iter().copied().map(field).collect();
            let picked = Row { place: row.place, fields };
            let headings = picked.fields.iter().map(|field| key(&field.text));
            if is_section(&row, &picked) || headings.eq(wanted.keys.iter().map(String::as_str)) {
                continue;
            }
            let mut filled = row.filled();
            let first = filled.next().map_or("", |field| &field.text);
            let is_alone = filled.next().is_none() && positions.len() > 1;
            if is_alone || picked.filled().next().is_none() {
                findings.leave_out(Omission::Remark, row.place, first);
                continue;
            }
            match separator.and_then(|separator| misfit(&row, &header.row, &positions, separator)) {
                Some(problem) => findings.refuse(RosterError::new(row.place, problem)),
                None => kept.push(picked),
            }
        }
        if let Some(extra) = rows.next() {
            let problem = format!("too many rows: the limit is {MOST_ROWS}");
            return Err(RosterError::new(extra?.place, problem));
        }
        Ok(Self { separator, rows: kept })
    }
}

/// Whether the row is a heading within the table, such as `# Orc`. `#1 Guard` with values is a unit.
fn is_section(row: &Row, picked: &Row) -> bool {
    let mut filled = row.filled();
    let Some(first) = filled.next() else { return true };
    let is_alone = filled.next().is_none();
    let spans = row.fields.iter().any(|field| field.merge == Merge::Beside);
    let is_marked = first.text.starts_with('#');
    (is_alone && (is_marked || spans)) || (first.text.starts_with("# ") && !picked.has_number())
}

/// Why the cells of a line of text may have slid under other headings.
fn misfit(row: &Row, header: &Row, positions: &[usize], separator: u8) -> Option<String> {
    let filled = row.filled_width();
    if filled > header.fields.len() {
        return Some(format!(
            "it has {filled} cells, but the header has {}; put quotes around a cell that holds a `{}`",
            header.filled_width(),
            char::from(separator).escape_default()
        ));
    }
    let missing = positions.iter().filter(|&&position| position >= row.fields.len()).min()?;
    Some(format!("it ends before column `{}`", header.fields[*missing].text))
}
