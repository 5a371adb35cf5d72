//! Scenarios of the family `Batches` really hold long runs, and really disturb them.

use std::{collections::BTreeSet, sync::LazyLock};

use maniple_fuzz::{generate::Family, model, scenario::Scenario};
use serde_json::Value;

static RUNS: LazyLock<Vec<(Scenario, Vec<Value>)>> = LazyLock::new(|| {
    let scenarios = (0..60).map(|seed| Family::Batches.scenario(seed));
    scenarios.map(|scenario| (scenario.clone(), model::run(&scenario))).collect()
});

/// The phase of each kind of run, and the event that each of its items publishes.
const KINDS: [(&str, &str); 6] = [
    ("damage", "request_completed"),
    ("instant_effects", "request_completed"),
    ("persistent_effects", "request_completed"),
    ("ability_requests", "request_completed"),
    ("persistent_effects", "effect_pulsed"),
    ("projectile_impacts", "projectile_finished"),
];

/// The lines of each phase of each tick.
fn phases() -> impl Iterator<Item = &'static [Value]> {
    let together = |a: &Value, b: &Value| a["tick"] == b["tick"] && a["phase"] == b["phase"];
    let phases = RUNS.iter().flat_map(move |(_, trace)| trace.chunk_by(together));
    phases.filter(|lines| !lines[0]["phase"].is_null())
}

#[test]
fn each_kind_of_run_is_often_long_and_mostly_succeeds() {
    for (phase, event) in KINDS {
        let runs: Vec<Vec<&Value>> = phases()
            .filter(|lines| lines[0]["phase"] == phase)
            .map(|lines| lines.iter().filter(|line| line["event"] == event).collect())
            .collect();
        let longer_than = |length| runs.iter().filter(|run| run.len() > length).count();
        assert!(longer_than(7) >= 10 && longer_than(128) >= 1, "{event} in {phase}");

        let (succeeded, refused): (Vec<&Value>, Vec<_>) = runs
            .iter()
            .flatten()
            .partition(|line| line["result"] == "ok" || line["result"] == "hit");
        assert!(succeeded.len() > refused.len(), "{event} in {phase}: {} refused", refused.len());
    }
}

#[test]
fn each_kind_of_change_is_made_in_the_middle_of_a_run() {
    let mut verbs = BTreeSet::new();
    for lines in phases() {
        let is_item = |line: &Value| KINDS.iter().any(|(_, event)| line["event"] == *event);
        let before_last_item = &lines[..lines.iter().rposition(is_item).unwrap_or(0)];
        let steps = before_last_item.iter().filter(|line| line["result"] == "ok");
        verbs.extend(steps.filter_map(|line| line["do"].as_str()));
    }
    let wanted = "activate apply change damage destroy grant launch move remove restore \
                  restore_attributes revoke seed spawn tag";
    let missing: Vec<_> = wanted.split(' ').filter(|verb| !verbs.contains(verb)).collect();
    assert!(missing.is_empty(), "no reaction succeeds with {missing:?}");
}

#[test]
fn rules_often_read_more_than_64_tags() {
    let is_wide = |scenario: &Scenario| scenario.effects.values().any(|it| it.blocks.len() > 64);
    assert!(RUNS.iter().filter(|(scenario, _)| is_wide(scenario)).count() >= 15);
}
