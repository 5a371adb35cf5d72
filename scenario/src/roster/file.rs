//! From the bytes of a roster to its entries.

use encoding_rs::Encoding;
use maniple_core::Definitions;

use super::delimited;
use super::error::Source;
use super::findings::Findings;
use super::layout::{Entry, Layout};
use super::sheet::Sheet;
use crate::{FileError, FileProblem, document};

/// How `.xlsx` and `.ods` files begin.
const ZIP: &[u8] = b"PK\x03\x04";
/// How `.xls` files begin, and `.xlsx` files that have a password.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// The table that a roster's file holds.
pub(crate) struct RosterFile {
    pub source: Source,
    sheet: Sheet,
}

impl RosterFile {
    /// The kind of file is told from its first bytes, whatever its name.
    pub(crate) fn open(
        file: &str,
        bytes: &[u8],
        encoding: &'static Encoding,
        layout: &Layout,
        findings: &mut Findings,
    ) -> Result<Self, FileError> {
        let refuse = |reason| Err(FileError::new(file, FileProblem::invalid(reason)));
        if bytes.starts_with(COMPOUND_FILE) {
            return refuse(
                "this is an .xls workbook, or has a password; save it as .xlsx with none",
            );
        }
        if bytes.starts_with(ZIP) {
            #[cfg(feature = "workbooks")]
            return super::workbook::read(file, bytes, layout, findings)
                .map(|(source, sheet)| Self { source, sheet });
            #[cfg(not(feature = "workbooks"))]
            return refuse("a workbook needs Maniple's feature `workbooks`; or save it as CSV");
        }
        let text = document::as_text(file, bytes, encoding).map_err(|error| {
            error.with_problem(FileProblem::invalid(
                "the file is not UTF-8 text; save it as UTF-8, or give the roster its `encoding`, \
                 such as \"windows-1252\"",
            ))
        })?;
        let sheet = delimited::read(&text, &layout.wanted, findings);
        let source = Source::Text { file: file.to_owned(), text: text.into_owned() };
        Ok(Self { sheet: sheet.map_err(|error| source.error(&error))?, source })
    }

    pub(crate) fn entries(
        &self,
        layout: &Layout,
        armies: &[&str],
        definitions: &Definitions,
        findings: &mut Findings,
    ) -> Vec<Entry> {
        layout.entries(&self.sheet, armies, definitions, findings)
    }
}
