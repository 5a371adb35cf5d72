//! The model against the recorded traces in `tests/conformance`.

use std::{fs, path::Path};

use maniple_fuzz::{model, scenario::Scenario, trace};
use serde_json::Value;

fn folder() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/conformance"))
}

pub fn recorded_trace(case: &str) -> Vec<Value> {
    trace::parse(&fs::read_to_string(folder().join(format!("{case}.jsonl"))).unwrap()).unwrap()
}

pub fn cases() -> Vec<(String, Scenario)> {
    let mut cases = Vec::new();
    for entry in fs::read_dir(folder()).unwrap() {
        let path = entry.unwrap().path();
        if let Some(case) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".toml") {
            cases.push((
                case.to_owned(),
                Scenario::from_toml(&fs::read_to_string(&path).unwrap()).unwrap(),
            ));
        }
    }
    assert!(cases.len() >= 16, "cases are missing");
    cases
}

#[test]
fn model_gives_every_recorded_trace() {
    for (case, scenario) in cases() {
        if let Err(difference) = trace::compare(&recorded_trace(&case), &model::run(&scenario)) {
            panic!("{case}: {difference}");
        }
    }
}

#[test]
fn every_case_reads_back_from_both_formats() {
    for (case, scenario) in cases() {
        assert_eq!(Scenario::from_toml(&scenario.to_toml().unwrap()).unwrap(), scenario, "{case}");
        // An infinity comes back as 1e39, so the copy is the same only in what it does.
        let copy = Scenario::from_json(&scenario.to_json().unwrap()).unwrap();
        assert_eq!(trace::compare(&recorded_trace(&case), &model::run(&copy)), Ok(()), "{case}");
    }
}

#[test]
fn json_spells_infinity_as_1e39_and_refuses_nan() {
    let with_value = |value: &str| {
        let text = format!(
            "steps = [{{ do = 'change', target = 'a', attribute = 'b', value = {value} }}]"
        );
        Scenario::from_toml(&text).unwrap()
    };
    assert_eq!(
        Scenario::from_json(&with_value("-inf").to_json().unwrap()).unwrap(),
        with_value("-1e39")
    );
    assert!(with_value("nan").to_json().unwrap_err().to_string().contains("nan"));
}
