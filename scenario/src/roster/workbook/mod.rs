//! Reads a sheet of an `.xlsx` or `.ods` workbook.

mod cells;
mod ods;
mod package;
mod xlsx;

use calamine::{SheetType, SheetVisible};

use super::error::Source;
use super::findings::Findings;
use super::grid::{MOST_ROWS, MOST_TITLE_ROWS, Row};
use super::layout::Layout;
use super::sheet::{Header, Sheet, Wanted, key};
use crate::{FileError, FileProblem};

enum Workbook<'a> {
    Xlsx(Box<xlsx::Xlsx<'a>>),
    Ods(ods::Ods<'a>),
}

impl<'a> Workbook<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, FileProblem> {
        let mut package = package::Package::open(bytes)?;
        if let Some(content) = package.part("content.xml")? {
            return ods::Ods::open(bytes, &content).map(Self::Ods);
        }
        let settings = package.part("xl/workbook.xml")?.unwrap_or_default();
        Ok(Self::Xlsx(Box::new(xlsx::Xlsx::open(bytes, &settings)?)))
    }

    fn sheets(&self) -> &[calamine::Sheet] {
        match self {
            Self::Xlsx(workbook) => workbook.sheets(),
            Self::Ods(workbook) => workbook.sheets(),
        }
    }

    /// The first `most` rows of a sheet that are not blank.
    fn rows(&mut self, sheet: &str, most: usize) -> Result<Vec<Row>, FileProblem> {
        match self {
            Self::Xlsx(workbook) => workbook.rows(sheet, most),
            Self::Ods(workbook) => workbook.rows(sheet, most),
        }
    }
}

pub(super) fn read(
    file: &str,
    bytes: &[u8],
    layout: &Layout,
    findings: &mut Findings,
) -> Result<(Source, Sheet), FileError> {
    let fail = |problem| FileError::new(file, problem);
    let mut workbook = Workbook::open(bytes).map_err(fail)?;
    let (name, header) =
        choose(&mut workbook, layout.table.sheet.as_deref(), &layout.wanted).map_err(fail)?;
    // One more than there can be, for the error to point at.
    let rows = workbook.rows(&name, MOST_TITLE_ROWS + 1 + MOST_ROWS + 1).map_err(fail)?;
    let source = Source::Sheet { file: file.to_owned(), name };
    let sheet = Sheet::read(&header, rows.into_iter().map(Ok), None, &layout.wanted, findings)
        .map_err(|error| source.error(&error))?;
    Ok((source, sheet))
}

/// The sheet that is `named`, or else the only one that has all the wanted columns. If none has, it is
/// the one that comes closest. A hidden sheet gives way to one in view.
fn choose(
    workbook: &mut Workbook,
    named: Option<&str>,
    wanted: &Wanted,
) -> Result<(String, Header), FileProblem> {
    let mut sheets = workbook.sheets().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    if let Some(named) = named {
        let exact = sheets.iter().find(|sheet| sheet.name == named);
        let sheet = exact.or_else(|| sheets.iter().find(|sheet| key(&sheet.name) == key(named)));
        let names: Vec<_> = sheets.iter().map(|sheet| &*sheet.name).collect();
        sheets = vec![sheet.ok_or_else(|| FileProblem::unknown("sheet", named, &names))?.clone()];
    }
    let mut candidates = Vec::new();
    for sheet in sheets {
        let rows = workbook.rows(&sheet.name, MOST_TITLE_ROWS + 1)?;
        if let Some(header) = Header::find(rows.into_iter(), wanted) {
            let rank = (header.missing, sheet.visible != SheetVisible::Visible);
            candidates.push((rank, sheet.name, header));
        }
    }
    let best = candidates.iter().map(|(rank, ..)| *rank).min();
    candidates.retain(|(rank, ..)| Some(*rank) == best);
    if best.is_some_and(|(missing, _)| missing == 0) && candidates.len() > 1 {
        let names: Vec<_> = candidates.iter().map(|(_, name, _)| &**name).collect();
        return Err(FileProblem::invalid(format!(
            "several sheets have the roster's columns; give the roster a `sheet`: one of `{}`",
            names.join("`, `")
        )));
    }
    let empty = named.map_or("the workbook".to_owned(), |name| format!("sheet `{name}`"));
    let first = candidates.into_iter().next().map(|(_, name, header)| (name, header));
    first.ok_or_else(|| FileProblem::invalid(format!("{empty} is empty")))
}
