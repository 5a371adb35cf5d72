//! The files in `tests/workbooks` are one workbook, as LibreOffice saves it in each format.

use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::rosters::{HEADER, ROWS, load, values};

const XLSX: &[u8] = include_bytes!("../workbooks/levy.xlsx");
const ODS: &[u8] = include_bytes!("../workbooks/levy.ods");

/// The workbook with the first `old` in each part replaced.
fn edited(workbook: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(workbook)).unwrap();
    let (mut writer, mut is_found) = (ZipWriter::new(Cursor::new(Vec::new())), false);
    for index in 0..archive.len() {
        let (mut part, mut text) = (archive.by_index(index).unwrap(), String::new());
        if part.read_to_string(&mut text).is_ok() {
            is_found |= text.contains(old);
            let options =
                SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            writer.start_file(part.name().unwrap(), options).unwrap();
            writer.write_all(text.replacen(old, new, 1).as_bytes()).unwrap();
        }
    }
    assert!(is_found, "{old}");
    writer.finish().unwrap().into_inner()
}

fn refusal(folder: &str, keys: &str, workbook: &[u8]) -> String {
    load(folder, keys, workbook).unwrap_err().to_string()
}

/// Its table is on the second sheet, under a title, with empty rows and columns, an army in a merged
/// cell, a merged section row, formulas, a percentage, a comment and a row of sums.
#[test]
fn a_workbook_gives_the_same_fight_as_a_clean_csv_file() {
    let fight = |keys: &str, roster: &[u8]| {
        load("workbook", keys, roster).unwrap().start(1).unwrap().finish().unwrap()
    };
    let expected = fight("", [HEADER, ROWS].concat().as_bytes());
    for workbook in [XLSX, ODS] {
        assert_eq!(fight("", workbook), expected);
        assert_eq!(fight("sheet = 'units & Costs'", workbook), expected);
    }
}

#[test]
fn a_number_in_a_workbook_has_one_meaning() {
    for workbook in [XLSX, ODS] {
        let battle = load("typed", "sheet = 'Old'\ndecimal = ','", workbook).unwrap();
        assert_eq!([values(&battle, "Elk"), values(&battle, "Yak")], [[5.0, 1.0], [1.125, 0.0]]);
    }
}

#[test]
fn a_bad_cell_or_sheet_is_refused_with_its_cause() {
    let table = [
        ("Date", "sheet `Date`, row 3, column `Hit Points`: `2024-01-04` is a date"),
        ("Error", "sheet `Error`, row 3, column `Hit Points`: `#DIV/0!` is the error of a formula"),
        ("Read me", "sheet `Read me`, row 3: there is no column `Army`"),
        ("Odl", "unknown sheet `Odl`; did you mean `Old`?"),
    ];
    for workbook in [XLSX, ODS] {
        for (sheet, expected) in table {
            let error = refusal("cells", &format!("sheet = '{sheet}'"), workbook);
            assert!(error.contains(expected), "{error}");
        }
        let error = refusal("cells", "", &workbook[..workbook.len() / 2]);
        assert!(error.contains("cannot be read as an .xlsx or .ods workbook"), "{error}");
    }
}

#[test]
fn two_sheets_that_could_be_meant_are_listed() {
    let error = refusal("sheets", "", &edited(XLSX, "state=\"hidden\"", "state=\"visible\""));
    assert!(error.contains("`sheet`: one of `Units & costs`, `Old`"), "{error}");
}

#[test]
fn a_formula_that_was_never_worked_out_is_not_read_as_empty_or_zero() {
    let zero = edited(XLSX, "<v>9</v></c><c r=\"F6\"", "<v>0</v></c><c r=\"F6\"");
    let nine = r#"office:value-type="float" office:value="9" calcext:value-type="float"><text:p>9</text:p>"#;
    let workbooks = [
        edited(XLSX, "<f aca=\"false\">0.1*90</f><v>9</v>", "<f>0.1*90</f>"),
        edited(&zero, "<calcPr ", "<calcPr fullCalcOnLoad=\"1\" "),
        edited(ODS, &format!("{nine}</table:table-cell>"), "/>"),
    ];
    for workbook in workbooks {
        let error = refusal("unsaved", "", &workbook);
        assert!(
            error.contains("row 6, column `Count`: `=…` is a formula with no saved"),
            "{error}"
        );
    }
}

#[test]
fn a_small_file_that_stands_for_a_huge_sheet_is_refused() {
    let row = |rows: u32, text: &str| {
        let row = format!(
            "<table:table-row table:number-rows-repeated=\"{rows}\"><table:table-cell \
             table:number-columns-repeated=\"16000\" office:value-type=\"string\"><text:p>{text}\
             </text:p></table:table-cell></table:table-row><table:table-row "
        );
        edited(ODS, "<table:table-row ", &row)
    };
    // The size of the first part, in the archive's directory.
    let mut unpacks = XLSX.to_vec();
    let entry = unpacks.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    unpacks[entry + 27] = 0x7f;
    let table = [
        (row(1_000_000, "x"), "too many cells in a workbook"),
        (row(100, "<text:s text:c=\"30000\"/>"), "too many bytes of text"),
        (unpacks, "too many bytes in an unpacked workbook"),
    ];
    for (workbook, expected) in table {
        let error = refusal("huge", "", &workbook);
        assert!(error.contains(expected), "{error}");
    }
}
