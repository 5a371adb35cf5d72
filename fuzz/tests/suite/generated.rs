//! What mixed scenarios and spells reach, and what holds in all of them.

use std::{collections::BTreeSet, sync::LazyLock};

use arbitrary::Unstructured;
use maniple_fuzz::{
    generate::{self, Family},
    invariants, model,
    scenario::{Name, Scenario},
    trace,
};
use serde_json::Value;

const SEEDS: u64 = 300;

pub static RUNS: LazyLock<Vec<(Scenario, Vec<Value>)>> = LazyLock::new(|| {
    let scenarios = (0..SEEDS).map(|seed| Family::Mixed.scenario(seed));
    scenarios.map(|scenario| (scenario.clone(), model::run(&scenario))).collect()
});

pub static SPELLS: LazyLock<Vec<Vec<Value>>> =
    LazyLock::new(|| (0..100).map(|seed| model::run(&Family::Spells.scenario(seed))).collect());

fn lines() -> impl Iterator<Item = &'static Value> {
    RUNS.iter().map(|(_, trace)| trace).chain(&*SPELLS).flatten()
}

/// Asserts that `field` takes exactly the listed values, in events whose kind starts with `event`.
#[track_caller]
fn assert_values(event: &str, field: &str, expected: &str) {
    let lines = lines().filter(|line| line["event"].as_str().unwrap().starts_with(event));
    let found: BTreeSet<&str> = lines.filter_map(|line| line[field].as_str()).collect();
    let expected: BTreeSet<&str> = expected.split_whitespace().collect();
    let differences: Vec<_> = expected.symmetric_difference(&found).collect();
    assert!(
        differences.is_empty(),
        "`{field}` of `{event}` lacks or should not have {differences:?}"
    );
}

#[test]
fn every_event_phase_queue_and_step_occurs() {
    assert_values("", "event", &trace::EVENTS.join(" "));
    assert_values("", "phase", &trace::PHASES.join(" "));
    assert_values(
        "request_completed",
        "queue",
        "state_restore attribute_restore attribute_change tag_change instant_effect \
         persistent_effect damage death ability",
    );
    assert_values(
        "step",
        "do",
        "spawn destroy move change tag apply remove damage launch grant revoke activate cancel \
         interrupt capture restore restore_attributes seed tick inspect find change_ability",
    );
}

/// No step of a file can cause `definition_changed`, `invalid_snapshot` or `world_busy`.
#[test]
fn every_result_and_reason_occurs() {
    assert_values(
        "",
        "result",
        "ok hit target_lost expired already_granted awaiting_destruction blocked_tag busy \
         effect_capacity entity_already_invalid ignored insufficient lifecycle_changed \
         missing_attribute missing_param missing_position missing_tag no_active_ability no_charges \
         non_finite not_found not_granted not_interruptible on_cooldown out_of_range out_of_reach \
         policy_denied projectile_capacity queue_full recursion_limit self_damage source_required \
         stack_limit stale_source stale_target tag_capacity tag_overflow target_dead target_required \
         immune suspended no_stage_function source_dead landed too_close unmet entity_capacity",
    );
    assert_values(
        "effect_removed",
        "reason",
        "removed cancelled expired entity_destroyed overflowed died spent lapsed",
    );
    assert_values("effect_stacked", "disposition", "new added refreshed decayed reduced");
    assert_values(
        "ability_ended",
        "reason",
        "completed cancelled interrupted revoked restored entity_destroyed died",
    );
    assert_values(
        "damage_applied",
        "death",
        "none deactivation_requested destruction_queued queue_full",
    );
}

#[test]
fn most_requests_succeed() {
    let is_direct = |line: &Value| {
        line["event"] == "step"
            && line["id"].is_null()
            && line["do"] != "tick"
            && line["do"] != "inspect"
    };
    let requests: Vec<_> =
        lines().filter(|line| is_direct(line) || line["event"] == "request_completed").collect();
    let succeeded = requests.iter().filter(|line| line["result"] == "ok").count();
    assert!(succeeded * 10 > requests.len() * 6, "{succeeded} of {}", requests.len());
}

#[test]
fn the_shapes_that_bulk_paths_care_about_occur() {
    let count = |shape: &dyn Fn(&Scenario, &[Value]) -> bool| {
        RUNS.iter().filter(|(scenario, trace)| shape(scenario, trace)).count()
    };
    let in_one_phase = |trace: &[Value], shape: &dyn Fn(&[Value]) -> bool| {
        trace.chunk_by(|a, b| a["tick"] == b["tick"] && a["phase"] == b["phase"]).any(shape)
    };
    let events =
        |lines: &[Value], event: &str| lines.iter().filter(|line| line["event"] == event).count();

    assert!(count(&|scenario, _| scenario.reactions.is_empty()) >= 30);
    assert!(count(&|scenario, _| scenario.heard_events() == ["entity_killed"]) >= 30);
    assert!(count(&|scenario, _| queried_tags(scenario).len() > 32) >= 10);
    assert!(count(&|scenario, _| shield_is_read_elsewhere(scenario)) >= 10);
    assert!(
        count(&|_, trace| in_one_phase(trace, &|lines| events(lines, "effect_pulsed") >= 10)) >= 30
    );
    let deadly_burst = |lines: &[Value]| {
        events(lines, "request_completed") >= 24 && events(lines, "entity_killed") > 0
    };
    assert!(count(&|_, trace| in_one_phase(trace, &deadly_burst)) >= 30);
}

fn queried_tags(scenario: &Scenario) -> BTreeSet<&Name> {
    let by_effects = scenario.effects.values().flat_map(|effect| &effect.blocks);
    by_effects.chain(scenario.damage.values().flat_map(|damage| &damage.blocks)).collect()
}

fn shield_is_read_elsewhere(scenario: &Scenario) -> bool {
    scenario.damage.iter().any(|(name, writer)| {
        let mut others = scenario.damage.iter().filter(|(other, _)| *other != name);
        writer.shield.is_some()
            && others.any(|(_, reader)| {
                reader.power == writer.shield || reader.mitigation_attribute == writer.shield
            })
    })
}

#[test]
fn the_model_keeps_every_invariant() {
    for (seed, (scenario, trace)) in RUNS.iter().enumerate() {
        assert_eq!(invariants::check(trace, scenario), Ok(()), "seed {seed}");
    }
}

#[test]
fn a_written_scenario_gives_the_same_trace() {
    for (seed, (scenario, trace)) in RUNS.iter().enumerate().take(20) {
        let copy = Scenario::from_toml(&scenario.to_toml().unwrap()).unwrap();
        assert_eq!(trace::compare(trace, &model::run(&copy)), Ok(()), "seed {seed}");
    }
}

#[test]
fn short_and_uniform_inputs_give_scenarios_of_bounded_work() {
    for byte in (0..=255).step_by(17) {
        for length in [0, 40, 100_000] {
            let scenario = generate::scenario(&mut Unstructured::new(&vec![byte; length]));
            let trace = model::run(&scenario);
            assert!(
                (4..50_000).contains(&trace.len()),
                "{length} of {byte}: {} lines",
                trace.len()
            );
            assert_eq!(invariants::check(&trace, &scenario), Ok(()), "{length} of {byte}");
        }
    }
}
