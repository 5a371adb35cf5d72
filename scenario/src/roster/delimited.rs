//! Reads a text file with commas, or another separator, between its cells.

use super::error::{Place, RosterError};
use super::findings::Findings;
use super::grid::{Field, Row};
use super::sheet::{Header, Sheet, Wanted};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// The separator is the one that gives the best header.
pub(super) fn read(
    text: &str,
    wanted: &Wanted,
    findings: &mut Findings,
) -> Result<Sheet, RosterError> {
    let headers = SEPARATORS.into_iter().filter_map(|separator| {
        Some((separator, Header::find(read_rows(text, separator).map_while(Result::ok), wanted)?))
    });
    let (separator, header) = (headers.min_by_key(|(_, header)| header.rank()))
        .ok_or_else(|| RosterError::new(Place { offset: 0, row: 1 }, "the file is empty"))?;
    Sheet::read(&header, read_rows(text, separator), Some(separator), wanted, findings)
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
            if record.iter().any(|cell| !cell.trim().is_empty()) {
                return Some(Ok(Row { place, fields: record.iter().map(Field::text).collect() }));
            }
        }
    })
}

fn line_breaks(text: &str) -> usize {
    text.matches(['\r', '\n']).count() - text.matches("\r\n").count()
}
