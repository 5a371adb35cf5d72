//! A recipe's own script.

use std::path::Path;
use std::{fs, mem};

use maniple::scenario::{Format, RunOptions, Runner, Scenario};
use serde_json::Value;

pub fn recipe(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/abilities");
    fs::read_to_string(folder.join(name).with_extension("toml")).unwrap()
}

/// The lines of a trace.
pub struct Script(Vec<Value>);

impl Script {
    /// Runs it, and requires the same trace and hash of a run that is saved and loaded at each step.
    /// Its steps must give these `faults`, and nothing else may fail.
    #[track_caller]
    pub fn run(name: &str, faults: &[&str]) -> Self {
        let scenario = Scenario::parse(&recipe(name), Format::Toml).unwrap();
        let [straight, reloaded] = [false, true].map(|reloads| {
            let mut runner = Runner::new(&scenario, RunOptions::new(), Vec::new());
            while runner.step().unwrap() {
                if reloads {
                    let save = runner.world().save().unwrap();
                    runner.renew_world();
                    runner.world_mut().load(&save).unwrap();
                }
            }
            (String::from_utf8(runner.with_output(mem::take)).unwrap(), runner.world().state_hash())
        });
        assert_eq!(straight, reloaded);
        let script = Self(straight.0.lines().map(|line| line.parse().unwrap()).collect());
        let mut results = script.fields("step", "/result");
        results.retain(|result| result != "ok");
        assert_eq!(results, faults);
        for failure in ["effect_failed", "impact_failed"] {
            assert_eq!(script.fields(failure, ""), Vec::<Value>::new());
        }
        script
    }

    /// The value at a JSON pointer in each line of this `event`, or null.
    pub fn fields(&self, event: &str, pointer: &str) -> Vec<Value> {
        let lines = self.0.iter().filter(|line| line["event"] == event);
        lines.map(|line| line.pointer(pointer).cloned().unwrap_or_default()).collect()
    }

    /// The numbers at a JSON pointer, in the inspections that have one there.
    pub fn seen(&self, pointer: &str) -> Vec<f64> {
        self.fields("inspected", pointer).iter().filter_map(Value::as_f64).collect()
    }

    /// Requires an attribute's value at each inspection.
    #[track_caller]
    pub fn shows(&self, attribute: &str, expected: &[f64]) {
        assert_near(&self.seen(&format!("/attributes/{attribute}")), expected);
    }
}

/// Allows for the rounding of an `f32`.
#[track_caller]
pub fn assert_near(found: &[f64], expected: &[f64]) {
    let is_near =
        |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-6 * expected.abs();
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_near),
        "found {found:?}, expected {expected:?}"
    );
}
