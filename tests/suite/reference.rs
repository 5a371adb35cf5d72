//! The manual's reference lists what the engine has.

use maniple::{EventKind, Fault};

/// The first cells of each row of the table under `heading`.
fn rows(heading: &str, cells: usize) -> Vec<String> {
    let page = include_str!("../../docs/reference/reference.md").lines();
    let table = page.skip_while(|line| *line != heading).skip_while(|line| !line.starts_with('|'));
    let rows = table.take_while(|line| line.starts_with('|')).skip(2);
    rows.map(|row| row.split('|').skip(1).take(cells).map(str::trim).collect()).collect()
}

#[test]
fn the_reference_lists_every_event() {
    let kinds = EventKind::ALL.iter().map(|kind| format!("`{kind}`"));
    assert_eq!(rows("## Events", 1), Vec::from_iter(kinds));
}

#[test]
fn the_reference_lists_every_fault_with_its_permanent_number() {
    let faults = Fault::CODES.iter().map(|(number, name)| format!("{number}`{name}`"));
    assert_eq!(rows("## Errors", 2), Vec::from_iter(faults));
}
