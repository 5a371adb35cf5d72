//! The manual's reference lists all that the engine has, and nothing else. Rust has no reflection, so
//! variants come from `tests/api.txt`, which `.ci/api` holds to the code.

use std::collections::BTreeSet;
use std::fs;

use maniple::{EventKind, Fault, Phase, Queue};

pub fn read(path: &str) -> String {
    fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The cells of each row under the second-level `heading` of a page, or with `""` of the whole page.
/// The heads of tables and all backticks are left out.
pub fn rows(page: &str, heading: &str) -> Vec<Vec<String>> {
    let text = read(&format!("docs/{page}")).replace('`', "");
    let sections = text.split("\n## ");
    let sections =
        sections.filter(|text| heading.is_empty() || text.lines().next() == Some(heading));
    let mut rows: Vec<Vec<String>> = Vec::new();
    for line in sections.flat_map(str::lines) {
        if line.starts_with("| ---") {
            rows.pop();
        } else if let Some(row) = line.strip_prefix('|').and_then(|row| row.strip_suffix('|')) {
            rows.push(row.split('|').map(|cell| cell.trim().to_owned()).collect());
        }
    }
    assert!(!rows.is_empty(), "{page} has no table under {heading:?}");
    rows
}

#[track_caller]
pub fn assert_lists(listed: impl Iterator<Item = String>, real: impl Iterator<Item = String>) {
    let mut real: BTreeSet<_> = real.collect();
    let wrong: Vec<_> = listed.filter(|item| !real.remove(item)).collect();
    assert!(real.is_empty() && wrong.is_empty(), "not listed: {real:?}; wrong or twice: {wrong:?}");
}

/// The variants of a public enum, each with what it holds in parentheses.
fn variants(path: &str) -> impl Iterator<Item = (String, String)> {
    let listing = read("tests/api.txt");
    let lines = listing.lines().skip_while(|line| line.strip_prefix("== ") != Some(path));
    let lines = lines
        .skip(1)
        .take_while(|line| !line.starts_with("== "))
        .filter_map(|line| line.strip_prefix("    "));
    let lines =
        lines.map(|line| line.trim_start().trim_start_matches("#[non_exhaustive]").trim_start());
    let variants = lines.filter(|line| line.starts_with(char::is_uppercase)).map(|line| {
        let (name, rest) = line.split_once(|sign: char| !sign.is_alphanumeric()).unwrap();
        (name.to_owned(), rest.trim_end_matches([')', ',']).to_owned())
    });
    Vec::from_iter(variants).into_iter()
}

#[test]
#[should_panic(expected = r#"not listed: {"b"}; wrong or twice: ["a", "c"]"#)]
fn canary_a_list_that_lacks_repeats_or_invents_an_item_fails() {
    let names = |text: &'static str| text.chars().map(String::from);
    assert_lists(names("aac"), names("ab"));
}

#[test]
fn every_request_is_listed_with_a_queue_if_it_has_one() {
    let (rows, listing) = (rows("reference/requests.md", ""), read("tests/api.txt"));
    let queued =
        |name: &str| listing.lines().any(|line| line.ends_with(&format!(" Queueable for {name}")));
    assert_lists(
        rows.iter().map(|row| format!("{}, queued: {}", row[0], !row[2].is_empty())),
        variants("Command").map(|(name, _)| format!("{name}, queued: {}", queued(&name))),
    );

    let named = rows.iter().flat_map(|row| row[2].split_terminator(" or ")).map(String::from);
    let queues = Queue::ALL.iter().filter(|&&queue| queue != Queue::Death);
    assert_lists(BTreeSet::from_iter(named).into_iter(), queues.map(Queue::to_string));
}

#[test]
fn every_event_is_listed_with_its_data() {
    let real = EventKind::ALL.iter().map(|kind| {
        let (_, data) = variants("EventData").find(|one| one.0 == format!("{kind:?}")).unwrap();
        format!("{kind}: {}", data.trim_start_matches("Box<").trim_end_matches('>'))
    });
    let rows = rows("reference/events.md", "");
    assert_lists(rows.iter().map(|row| format!("{}: {}", row[0], row[2])), real);
}

#[test]
fn every_line_of_a_trace_is_listed() {
    let rows = rows("balancing/scenarios.md", "The trace");
    let listed = rows.iter().flat_map(|row| row[0].split(", ")).map(String::from);
    let events = EventKind::ALL.iter().map(EventKind::to_string);
    assert_lists(listed, events.chain(["step".into(), "inspected".into()]));
}

#[test]
fn every_phase_is_listed_in_its_order() {
    let rows = rows("reference/ordering.md", "Phases");
    let listed = rows.iter().map(|row| row[0].to_lowercase().replace(' ', "_"));
    assert_eq!(Vec::from_iter(listed), Vec::from_iter(Phase::ALL.iter().map(Phase::to_string)));
}

#[test]
fn every_fault_is_listed_with_its_permanent_number() {
    assert_lists(
        rows("reference/errors.md", "Faults").iter().map(|row| format!("{} {}", row[0], row[1])),
        Fault::CODES.iter().map(|(number, name)| format!("{number} {name}")),
    );
}

#[test]
fn every_other_error_is_listed() {
    let listing = read("tests/api.txt");
    let paths = listing.lines().filter_map(|line| line.strip_prefix("== "));
    let paths = paths.filter(|path| path.ends_with("Error") || path.ends_with("Problem"));
    let enums: Vec<_> = paths.filter(|path| variants(path).next().is_some()).collect();
    assert!(enums.contains(&"net::NetError"));
    for path in enums {
        let rows = rows("reference/errors.md", path.rsplit("::").next().unwrap());
        assert_lists(rows.iter().map(|row| row[0].clone()), variants(path).map(|one| one.0));
    }
}

#[test]
fn every_error_has_a_cause_and_a_remedy() {
    for row in rows("reference/errors.md", "") {
        assert!(row.iter().all(|cell| !cell.is_empty()), "{row:?}");
    }
}

#[test]
fn every_cargo_feature_is_listed() {
    let manifest = read("Cargo.toml");
    let table = manifest.lines().skip_while(|line| *line != "[features]");
    let table = table.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with('#'));
    let features = table.filter_map(|line| Some(line.split_once(" = ")?.0.to_owned()));
    assert_lists(
        rows("reference/compatibility.md", "Cargo features").iter().map(|row| row[0].clone()),
        features.filter(|feature| feature != "default"),
    );
}
