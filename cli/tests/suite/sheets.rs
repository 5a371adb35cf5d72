//! Results as CSV, as a spreadsheet reads them.

use crate::studies::{UNITS, farm};

/// The figures and the grid, with the ox under another name.
fn sheets(test: &str, name: &str) -> [String; 2] {
    let quoted = format!("\"{}\"", name.replace('"', "\"\""));
    let folder = farm(test).with("units.csv", UNITS.replace("Ox", &quoted));
    assert_eq!(folder.run("battle . --runs 1 --matrix --csv grid.csv").status, 0);
    [folder.run("battle . --runs 1 --csv -").stdout, folder.read("grid.csv")]
}

fn cells(sheet: &str, separator: u8) -> Vec<String> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    let rows = builder.from_reader(sheet.as_bytes()).into_records().map(Result::unwrap);
    rows.flat_map(|row| Vec::from_iter(row.iter().map(str::to_owned))).collect()
}

#[test]
fn a_name_stays_text_whichever_separator_splits_the_sheet() {
    for (name, written) in [
        ("=1+1", "'=1+1"),
        ("x;=1+1;", "x;'=1+1;"),
        ("x,@A1; +2", "x,'@A1;' +2"),
        ("x;\"-1+1;", "x;'\"-1+1;"),
        ("Ox; half-grown, wild", "Ox; half-grown, wild"),
    ] {
        for sheet in sheets("csv-formulas", name) {
            assert!(cells(&sheet, b',').contains(&written.to_owned()), "{sheet}");
            for cell in b",;\t".iter().flat_map(|&separator| cells(&sheet, separator)) {
                let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']);
                assert!(!is_formula || cell.parse::<f64>().is_ok(), "{cell}");
            }
        }
    }
}

#[test]
fn a_sheet_with_accents_is_marked_as_utf_8_and_can_be_written_again() {
    for sheet in sheets("csv-accents", "Bœuf épais") {
        assert!(sheet.starts_with("\u{feff}\"") && sheet.contains("\"Bœuf épais\""), "{sheet}");
        let folder = farm("csv-accents").with("old.csv", sheet);
        assert_eq!(folder.run("battle . --runs 1 --csv old.csv").status, 0);
        assert!(folder.read("old.csv").starts_with("\"case\",\"army\""));
    }
}
