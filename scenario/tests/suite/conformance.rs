use std::fs;
use std::path::{Path, PathBuf};

use maniple_core::EventKind;
use maniple_phases::Parallelism;
use maniple_scenario::{RunOptions, Scenario, Tracing};
use serde_json::Value;

/// The lines of a trace, with floats rounded to `f32`.
pub fn lines(trace: &str) -> Vec<Value> {
    fn round(value: &mut Value) {
        match value {
            Value::Object(fields) => fields.values_mut().for_each(round),
            Value::Number(number) if number.is_f64() => {
                *value = f64::from(number.as_f64().unwrap() as f32).into();
            }
            _ => {}
        }
    }
    let mut lines: Vec<_> = trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines.iter_mut().for_each(round);
    lines
}

fn cases() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/conformance");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = paths.filter(|path| path.extension().unwrap() == "toml").collect();
    assert!(cases.len() >= 16);
    cases
}

#[test]
fn every_case_gives_its_trace_in_every_mode() {
    for case in cases() {
        let scenario = Scenario::load(&case).unwrap();
        let expected = lines(&fs::read_to_string(case.with_extension("jsonl")).unwrap());
        for tracing in [Tracing::Log, Tracing::Observer] {
            for parallelism in [Parallelism::Serial, Parallelism::Eager] {
                let options = RunOptions::new().with_tracing(tracing).with_parallelism(parallelism);
                let found = lines(&scenario.trace(options));
                for place in 0..found.len().max(expected.len()) {
                    assert_eq!(
                        found.get(place),
                        expected.get(place),
                        "{case:?}, line {}, {tracing:?}, {parallelism:?}",
                        place + 1
                    );
                }
            }
        }
    }
}

/// Without `attribute_changed`, the log keeps queued hits as runs and not one by one.
#[test]
fn a_trace_of_some_events_is_the_whole_trace_without_the_others() {
    let kinds = [EventKind::DamageApplied, EventKind::RequestCompleted];
    let kept = ["damage_applied", "request_completed", "step", "inspected"];
    for case in cases() {
        let mut expected = lines(&fs::read_to_string(case.with_extension("jsonl")).unwrap());
        expected.retain(|line| kept.iter().any(|kind| line["event"] == *kind));
        let trace = Scenario::load(&case).unwrap().trace(RunOptions::new().with_events(kinds));
        assert_eq!(lines(&trace), expected, "{case:?}");
    }
}

#[test]
fn a_reaction_can_ask_for_any_field_of_any_line() {
    for case in cases() {
        for line in lines(&fs::read_to_string(case.with_extension("jsonl")).unwrap()) {
            if line["event"] == "step" || line["event"] == "inspected" {
                continue;
            }
            let keys = line.as_object().unwrap().keys().map(|key| format!("{key} = 0"));
            let text = format!(
                "reactions = [{{ on = {}, where = {{ {} }} }}]",
                line["event"],
                keys.collect::<Vec<_>>().join(", ")
            );
            Scenario::parse(&text, maniple_scenario::Format::Toml).unwrap();
        }
    }
}
