//! Each check passes a true trace and refuses a doctored one.

use maniple_fuzz::{
    invariants::{self, Rule},
    model,
    scenario::{Reaction, Scenario},
};
use serde_json::{Value, json};

use crate::conformance::{cases, recorded_trace};

const SCENARIO: &str = r#"
steps = [
  { do = "spawn", name = "a", template = "unit" },
  { do = "spawn", name = "b", template = "unit" },
  { do = "apply", effect = "poison", target = "b" },
  { do = "apply", effect = "poison", target = "a", queued = true },
  { do = "activate", source = "a", ability = "pray" },
  { do = "change", target = "a", attribute = "health", value = nan },
  { do = "change", target = "a", attribute = "health", value = -5, queued = true },
  { do = "change", target = "a", attribute = "health", value = nan, queued = true },
  { do = "tick", delta = 2 },
  { do = "inspect", target = "a" },
  { do = "destroy", target = "b" },
]
attributes.health = {}
templates.unit = { attributes = { health = 100 }, abilities = ["pray"] }
effects.poison = { duration = 2, period = 1, changes = [{ attribute = "health", magnitude = -1 }] }
abilities.pray = { cast_time = 1 }
"#;

/// A troll is killed twice and raised once in between. A boss takes hits that its `f32` cannot show.
const FIGHT: &str = r#"
steps = [
  { do = "spawn", name = "troll", template = "unit" },
  { do = "spawn", name = "boss", template = "unit", attributes = { health = 1e9 } },
  { do = "inspect", target = "troll" },
  { do = "inspect", target = "boss" },
  { do = "damage", definition = "axe", target = "troll", amount = 130 },
  { do = "inspect", target = "troll" },
  { do = "tick" },
  { do = "apply", effect = "heal", target = "troll" },
  { do = "apply", effect = "raise", target = "troll" },
  { do = "damage", definition = "axe", target = "troll", amount = 50 },
  { do = "apply", effect = "rain", target = "boss" },
  { do = "tick", delta = 8 },
  { do = "inspect", target = "boss" },
]
attributes.health = { min = 0 }
templates.unit.attributes = { health = 100 }
damage.axe.health = "health"
effects.heal.changes = [{ attribute = "health", magnitude = 5 }]
effects.raise = { revives = true, changes = [{ attribute = "health", magnitude = 50 }] }
effects.rain = { duration = 8, period = 1, damage = { definition = "axe", amount = 25 } }
"#;

struct Doctored(Vec<Value>, Scenario);

impl Doctored {
    fn new() -> Self {
        Self::of(SCENARIO)
    }

    fn of(text: &str) -> Self {
        let scenario = Scenario::from_toml(text).unwrap();
        let trace = model::run(&scenario);
        assert_eq!(invariants::check(&trace, &scenario), Ok(()));
        Self(trace, scenario)
    }

    /// The scenario, with a listener for each of these kinds of event.
    fn hearing(&self, heard: &[&str]) -> Scenario {
        let listener = |on: &&str| Reaction {
            on: on.to_string(),
            filter: Default::default(),
            times: None,
            steps: Vec::new(),
        };
        Scenario { reactions: heard.iter().map(listener).collect(), ..self.1.clone() }
    }

    /// The first line that has these fields.
    fn find(&self, fields: &Value) -> usize {
        let has_fields = |line: &Value| {
            fields.as_object().unwrap().iter().all(|(key, value)| line[key] == *value)
        };
        self.0.iter().position(has_fields).unwrap_or_else(|| panic!("no line has {fields}"))
    }

    fn set(mut self, line: Value, field: &str, value: Value) -> Self {
        let index = self.find(&line);
        self.0[index][field] = value;
        self
    }

    fn without(mut self, line: Value) -> Self {
        self.0.remove(self.find(&line));
        self
    }

    fn twice(self, line: Value) -> Self {
        self.copy_before(line.clone(), line)
    }

    fn copy_before(mut self, line: Value, place: Value) -> Self {
        self.0.insert(self.find(&place), self.0[self.find(&line)].clone());
        self
    }

    fn move_before(mut self, line: Value, place: Value) -> Self {
        let moved = self.0.remove(self.find(&line));
        self.0.insert(self.find(&place), moved);
        self
    }

    #[track_caller]
    fn breaks(&self, rule: Rule, heard: &[&str], problem: &str) {
        let scenario = self.hearing(heard);
        let violation = rule.check(&self.0, &scenario).expect_err("the doctored trace passes");
        assert!(violation.problem.contains(problem), "{violation}");
        assert!(invariants::check(&self.0, &scenario).is_err());
    }
}

fn completion(id: u64) -> Value {
    json!({ "queue": "attribute_change", "id": id })
}

fn pulse(entity: &str, number: u64) -> Value {
    json!({ "event": "effect_pulsed", "entity": entity, "number": number })
}

fn removal(entity: &str) -> Value {
    json!({ "event": "effect_removed", "entity": entity })
}

#[test]
fn every_recorded_trace_keeps_every_rule() {
    for (case, scenario) in cases() {
        assert_eq!(invariants::check(&recorded_trace(&case), &scenario), Ok(()), "{case}");
    }
}

#[test]
fn phases_only_go_forward() {
    let rule = Rule::PhaseOrder;
    Doctored::new().move_before(json!({ "event": "ability_ended" }), pulse("0:1", 1)).breaks(
        rule,
        &[],
        "goes back",
    );
    Doctored::new().set(completion(2), "phase", json!("tag_changes")).breaks(
        rule,
        &[],
        "outside its phase",
    );
}

#[test]
fn queues_complete_in_id_order() {
    Doctored::new().move_before(completion(2), completion(1)).breaks(
        Rule::FirstInFirstOut,
        &[],
        "out of turn",
    );
}

#[test]
fn an_accepted_request_completes_once() {
    let rule = Rule::OneCompletion;
    Doctored::new().twice(completion(1)).breaks(rule, &[], "not waiting");
    Doctored::new().without(json!({ "do": "apply", "id": 1 })).breaks(rule, &[], "not waiting");
    Doctored::new().without(json!({ "queue": "persistent_effect" })).breaks(
        rule,
        &[],
        "passed over",
    );
    Doctored::new().set(json!({ "do": "change", "id": 2 }), "id", json!(3)).breaks(
        rule,
        &[],
        "next",
    );
}

#[test]
fn pulses_are_sorted_and_come_before_expirations() {
    let rule = Rule::PulseOrder;
    Doctored::new().move_before(pulse("1:1", 1), pulse("0:1", 1)).breaks(rule, &[], "out of order");
    Doctored::new().move_before(removal("0:1"), pulse("1:1", 2)).breaks(rule, &[], "out of order");
    Doctored::new().move_before(removal("1:1"), removal("0:1")).breaks(rule, &[], "out of order");
    Doctored::new().without(pulse("0:1", 1)).breaks(rule, &[], "number");
}

#[test]
fn effects_and_lifecycles_end_once() {
    let rule = Rule::OneEnd;
    let ended = || json!({ "event": "ability_ended" });
    Doctored::new().twice(removal("0:1")).breaks(rule, &[], "ends twice");
    Doctored::new().twice(ended()).breaks(rule, &[], "ends twice");
    Doctored::new().without(removal("1:1")).breaks(rule, &[], "without an end");
    Doctored::new().without(ended()).breaks(rule, &[], "without an end");
    Doctored::new().without(json!({ "event": "effect_applied" })).breaks(rule, &[], "never begins");
    Doctored::new().set(json!({ "event": "inspected" }), "lifecycle", json!(1)).breaks(
        rule,
        &[],
        "outlives",
    );
}

#[test]
fn a_failure_publishes_no_change() {
    let change = || json!({ "event": "attribute_changed" });
    let failed_step = json!({ "event": "step", "result": "non_finite" });
    Doctored::new().copy_before(change(), failed_step).breaks(
        Rule::SilentFailure,
        &[],
        "published",
    );
    Doctored::new().copy_before(change(), completion(2)).breaks(
        Rule::SilentFailure,
        &["attribute_changed"],
        "published",
    );
}

#[test]
fn a_change_starts_where_the_last_ended() {
    // Health on the first entity goes 100, 95, 94, 93.
    let second = || json!({ "entity": "0:1", "old": 95.0 });
    let lost = Doctored::new().without(second());
    lost.breaks(Rule::UnbrokenChain, &[], "last");
    lost.breaks(Rule::UnbrokenChain, &["attribute_changed"], "no other");

    let overtaken = Doctored::new().move_before(second(), json!({ "entity": "0:1", "old": 100.0 }));
    overtaken.breaks(Rule::UnbrokenChain, &[], "last");
    assert_eq!(
        Rule::UnbrokenChain.check(&overtaken.0, &overtaken.hearing(&["attribute_changed"])),
        Ok(())
    );
}

#[test]
fn a_life_ends_in_one_kill() {
    let (rule, kill) = (Rule::OneKill, || json!({ "event": "entity_killed" }));
    Doctored::of(FIGHT).twice(kill()).breaks(rule, &[], "twice");
    Doctored::of(FIGHT).copy_before(kill(), json!({ "effect": "heal" })).breaks(rule, &[], "twice");
    let unraised =
        Doctored::of(FIGHT).without(json!({ "effect": "raise" })).without(json!({ "new": 50.0 }));
    unraised.breaks(rule, &[], "twice");
    unraised.breaks(rule, &["entity_killed"], "twice");
}

#[test]
fn only_an_effect_that_revives_raises_the_dead() {
    let healed = Doctored::of(FIGHT).set(json!({ "effect": "raise" }), "effect", json!("heal"));
    healed.breaks(Rule::NoRaising, &[], "raised");
    healed.breaks(Rule::NoRaising, &["entity_killed"], "raised");
}

#[test]
fn pools_lose_what_hits_deal() {
    let rule = Rule::NoLostDamage;
    let first_hit = json!({ "final": 130.0 });
    Doctored::of(FIGHT).set(first_hit, "overkill", json!(29.9)).breaks(rule, &[], "not lost");

    // Eight hits of 25 take 200, and a step of `f32` is 64 here.
    let ending_with = |loss: f64| {
        let last_look = json!({ "event": "inspected", "tick": 2 });
        Doctored::of(FIGHT).set(last_look, "attributes", json!({ "health": 1e9 - loss }))
    };
    ending_with(0.0).breaks(rule, &[], "not lost");
    ending_with(128.0).breaks(rule, &[], "not lost");
    ending_with(320.0).breaks(rule, &[], "not lost");
}
