use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

fn json(command: &mut Command) -> Value {
    let output = command.arg("--json").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_chart_shows_the_time_that_compare_prints() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("chart.svg");
    let arguments =
        ["damage", "--scale", "0.001", "--threads", "1", "--only", "maniple", "--chart"];
    let line = json(Command::new(env!("CARGO_BIN_EXE_compare")).args(arguments).arg(&path));
    let time = line["ns_per_op"].as_f64().unwrap();
    let chart = fs::read_to_string(path).unwrap();
    assert!(
        [format!(">{time:.0}<"), format!(">{time:.1}<")].iter().any(|label| chart.contains(label)),
        "{chart}"
    );
}

#[test]
fn memory_counts_at_least_the_six_attributes_of_a_unit() {
    let line =
        json(Command::new(env!("CARGO_BIN_EXE_memory")).args(["damage", "--scale", "0.002"]));
    assert!(line["bytes_per_entity"].as_f64().unwrap() >= 6.0 * 4.0, "{line}");
}

#[test]
fn a_query_finds_as_many_as_the_density_of_its_layout_says() {
    use maniple_bench::{Layout, race};
    use std::f64::consts::PI;

    // Each finds the entity at its centre too. Those near an edge find fewer.
    for (layout, others) in [(Layout::Plane, PI * 25.0 / 5.0), (Layout::Volume, PI * 500.0 / 120.0)]
    {
        let share = (race(layout, 5000, 1).unwrap()[0].found - 1.0) / others;
        assert!((0.85..1.0).contains(&share), "{layout:?}: {share}");
    }
}
