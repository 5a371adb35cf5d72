//! Finds the table in a CSV file: its separator, its header and the rows under that.

use maniple_core::likely_spelling;

use super::error::{Place, RosterError};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header can be, in rows that are not blank.
const MOST_TITLE_ROWS: usize = 100;
/// Each row becomes a template, and there can be no more of those.
const MOST_ROWS: usize = i16::MAX as usize;

pub(super) struct Row {
    pub place: Place,
    pub cells: Vec<String>,
}

/// The wanted columns of a table, in the order in which they were asked for.
pub(super) struct Sheet {
    pub separator: u8,
    pub rows: Vec<Row>,
}

impl Sheet {
    /// The header is the first row that names every one of `columns`, with any separator.
    pub(super) fn read(text: &str, columns: &[&str]) -> Result<Self, RosterError> {
        let keys: Vec<_> = columns.iter().map(|column| key(column)).collect();
        let (separator, header) = find_header(text, &keys)
            .ok_or_else(|| RosterError::new(Place { offset: 0, row: 1 }, "the file is empty"))?;
        let header_keys: Vec<_> = header.cells.iter().map(|cell| key(cell)).collect();
        let positions = (columns.iter().zip(&keys))
            .map(|(column, key)| position(&header, &header_keys, column, key))
            .collect::<Result<Vec<_>, _>>()?;
        let width = filled_width(&header.cells);

        let mut rows = Vec::new();
        for row in read_rows(text, separator) {
            let Row { place, cells } = row?;
            if place.offset <= header.place.offset {
                continue;
            }
            let refuse = |problem: String| Err(RosterError::new(place, problem));
            if rows.len() == MOST_ROWS {
                return refuse(format!("too many rows: the limit is {MOST_ROWS}"));
            }
            // Either way the cells may have slid under other headings.
            let filled = filled_width(&cells);
            if filled > header.cells.len() {
                return refuse(format!(
                    "it has {filled} cells, but the header has {width}; \
                     put quotes around a cell that holds a `{}`",
                    char::from(separator).escape_default()
                ));
            }
            if let Some(missing) = positions.iter().find(|&&position| position >= cells.len()) {
                return refuse(format!("it ends before column `{}`", header.cells[*missing]));
            }
            let cells = positions.iter().map(|&position| cells[position].clone()).collect();
            rows.push(Row { place, cells });
        }
        if rows.is_empty() {
            return Err(RosterError::new(header.place, "there are no rows under this header"));
        }
        Ok(Self { separator, rows })
    }
}

/// A heading without the differences that people do not see: case, spaces and underscores.
pub(crate) fn key(heading: &str) -> String {
    let kept = |letter: &char| !letter.is_whitespace() && !matches!(letter, '_' | '-');
    heading.chars().filter(kept).flat_map(char::to_lowercase).collect()
}

fn filled_width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// The row that names the most `keys`, so that a misspelt heading can be pointed at.
fn find_header(text: &str, keys: &[String]) -> Option<(u8, Row)> {
    let candidates = SEPARATORS.into_iter().flat_map(|separator| {
        let rows = read_rows(text, separator).map_while(Result::ok).take(MOST_TITLE_ROWS + 1);
        rows.map(move |row| (separator, row))
    });
    candidates.min_by_key(|(_, row)| {
        let headings: Vec<_> = row.cells.iter().map(|cell| key(cell)).collect();
        let missing = keys.iter().filter(|key| !headings.contains(key)).count();
        let width = if missing == 0 { 0 } else { filled_width(&row.cells) };
        (missing, std::cmp::Reverse(width), row.place.offset)
    })
}

fn position(header: &Row, keys: &[String], column: &str, key: &str) -> Result<usize, RosterError> {
    let mut found = (0..keys.len()).filter(|&position| keys[position] == key);
    let problem = match (found.next(), found.next()) {
        (Some(position), None) => return Ok(position),
        (Some(first), Some(second)) => {
            format!("columns {} and {} are both called `{column}`", first + 1, second + 1)
        }
        (None, _) => match likely_spelling(column, header.cells.iter().map(String::as_str)) {
            Some(close) => format!("there is no column `{column}`; did you mean `{close}`?"),
            None => format!("there is no column `{column}`"),
        },
    };
    Err(RosterError::new(header.place, problem))
}

/// The rows that are not blank, with their cells trimmed.
fn read_rows(text: &str, separator: u8) -> impl Iterator<Item = Result<Row, RosterError>> {
    let mut builder = csv::ReaderBuilder::new();
    let builder = builder.delimiter(separator).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let (mut counted, mut line, mut breaks_in_cells) = (0, 1, 0);
    std::iter::from_fn(move || {
        loop {
            // The reader's own line count leaves out the blank lines before a record.
            let after_last = &text[reader.position().byte() as usize..];
            let start = text.len() - after_last.trim_start_matches(['\r', '\n']).len();
            line += line_breaks(&text[counted..start]);
            counted = start;
            let place = Place { offset: start, row: line.saturating_sub(breaks_in_cells) };
            match reader.read_record(&mut record) {
                Ok(true) => {}
                Ok(false) => return None,
                Err(error) => return Some(Err(RosterError::new(place, error.to_string()))),
            }
            let breaks: usize = record.iter().map(line_breaks).sum();
            breaks_in_cells += breaks;
            // The reader lets an open quote swallow the rows after it.
            let source = &text[start..reader.position().byte() as usize];
            if breaks > 0 && source.matches('"').count() % 2 == 1 {
                return Some(Err(RosterError::new(place, "a quote is opened and never closed")));
            }
            let cells: Vec<_> = record.iter().map(|cell| cell.trim().to_owned()).collect();
            if filled_width(&cells) > 0 {
                return Some(Ok(Row { place, cells }));
            }
        }
    })
}

fn line_breaks(text: &str) -> usize {
    text.matches(['\r', '\n']).count() - text.matches("\r\n").count()
}
