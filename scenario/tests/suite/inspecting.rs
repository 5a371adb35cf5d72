//! How a script reaches summons, and what a full inspection shows.

use maniple_scenario::{Format, RunOptions, Scenario};
use serde_json::{Value, json};

use crate::conformance::lines;

const GAME: &str = "
    templates = { druid.position = true, wolf.position = true }
    effects.call.spawn = { template = 'wolf', count = 2, lifetime = 3, offsets = [[1, 0, 0], [0, 2, 0]] }
    effects.bark = { duration = 5, shield = 30 }
    effects.mist = { duration = 4, zone = true }
    steps = [
      { do = 'spawn', name = 'druid', template = 'druid', count = 2 },
      { do = 'apply', effect = 'call', source = 'druid[0]', point = [10, 0, 0] },
      { do = 'apply', effect = 'call', source = 'druid[1]', point = [20, 0, 0] },
";

/// The lines of this `event`, after `GAME` and more steps.
fn traced(steps: &str, event: &str) -> Vec<Value> {
    let scenario = Scenario::parse(&format!("{GAME}{steps}]"), Format::Toml).unwrap();
    let mut lines = lines(&scenario.trace(RunOptions::new()));
    lines.retain(|line| line["event"] == event);
    lines
}

#[test]
fn find_names_the_summons_of_all_or_of_one_owner() {
    let steps = "
        { do = 'find', name = 'pack', template = 'wolf' },
        { do = 'inspect', target = 'pack[3]', full = true },
        { do = 'find', name = 'PACK', template = 'wolf', owner = 'druid[1]' },
        { do = 'inspect', target = 'pack[0]', full = true },
        { do = 'inspect', target = 'pack[3]' },
        { do = 'tick', delta = 3 },
        { do = 'find', name = 'pack', template = 'wolf' },
    ";
    let fields = ["x", "y", "owner", "time_left_ns"];
    let seen =
        traced(steps, "inspected").into_iter().map(|line| fields.map(|key| line[key].clone()));
    assert_eq!(
        json!(Vec::from_iter(seen)),
        json!([[20.0, 2.0, "1:1", 3_000_000_000_u64], [21.0, 0.0, "1:1", 3_000_000_000_u64]])
    );
    let results = Vec::from_iter(traced(steps, "step").iter().map(|line| line["result"].clone()));
    assert_eq!(results[3..], ["ok", "ok", "ok", "ok", "not_found", "ok", "not_found"]);
}

#[test]
fn only_a_full_inspection_shows_shields_and_zones() {
    let steps = "
        { do = 'apply', effect = 'bark', source = 'druid[1]', target = 'druid[0]' },
        { do = 'apply', effect = 'mist', source = 'druid[0]', point = [1, 2, 3] },
        { do = 'apply', effect = 'mist', source = 'druid[1]', point = [0, 0, 0] },
        { do = 'inspect', target = 'druid[0]' },
        { do = 'inspect', target = 'druid[0]', full = true },
    ";
    let [plain, full] = &traced(steps, "inspected")[..] else { panic!("two inspections") };
    assert_eq!(plain["effects"], json!([{ "handle": 1, "effect": "bark", "stacks": 1 }]));
    assert_eq!(plain.get("zones"), None);
    assert_eq!(
        json!([full["effects"], full["zones"]]),
        json!([
            [{
                "handle": 1, "effect": "bark", "stacks": 1, "source": "1:1",
                "time_left_ns": 5_000_000_000_u64, "shield": 30.0, "suspended": false,
            }],
            [{
                "handle": 2, "effect": "mist", "x": 1.0, "y": 2.0, "z": 3.0,
                "time_left_ns": 4_000_000_000_u64,
            }],
        ])
    );
}
