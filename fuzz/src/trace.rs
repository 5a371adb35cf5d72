//! Reading and comparing traces.

use serde_json::Value;

/// Every event that a trace is compared on. Lines with any other event are ignored.
pub const EVENTS: [&str; 36] = [
    "step",
    "inspected",
    "entity_spawned",
    "entity_destroyed",
    "attribute_changed",
    "tag_changed",
    "effect_executed",
    "effect_applied",
    "effect_stacked",
    "effect_pulsed",
    "effect_removed",
    "effect_suspended",
    "effect_resumed",
    "effect_failed",
    "effect_landed",
    "zone_opened",
    "zone_closed",
    "move_started",
    "chain_cut",
    "projectile_launched",
    "projectile_pierced",
    "projectile_finished",
    "impact_failed",
    "damage_applied",
    "entity_killed",
    "deactivation_requested",
    "ability_granted",
    "ability_revoked",
    "ability_started",
    "ability_activated",
    "ability_committed",
    "ability_pulsed",
    "ability_ended",
    "ability_failed",
    "activation_request_completed",
    "request_completed",
];

/// The phases of a tick, in order.
pub const PHASES: [&str; 11] = [
    "entity_state_restores",
    "attribute_snapshot_restores",
    "attribute_changes",
    "tag_changes",
    "instant_effects",
    "persistent_effects",
    "projectile_impacts",
    "damage",
    "death_handling",
    "ability_lifecycles",
    "ability_requests",
];

/// Fields whose keys are names, so that one more key is a difference and not an extension.
const KEYED_BY_NAME: [&str; 3] = ["attributes", "tags", "abilities"];

/// The first place where two traces differ.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("line {line} differs\n  expected {}\n  found    {}", show(.expected), show(.found))]
pub struct Difference {
    /// The line of the expected trace, counted from 1.
    pub line: usize,
    /// What that line holds, or `None` past the end.
    pub expected: Option<Value>,
    /// What the other trace has in its place, or `None` past the end.
    pub found: Option<Value>,
}

fn show(line: &Option<Value>) -> String {
    line.as_ref().map_or_else(|| "the end of the trace".to_owned(), Value::to_string)
}

/// Reads JSON Lines.
pub fn parse(text: &str) -> serde_json::Result<Vec<Value>> {
    serde_json::Deserializer::from_str(text).into_iter().collect()
}

/// Compares two traces. Floats are compared by their bits as `f32`. `found` may have more fields
/// than `expected`, and events outside [`EVENTS`].
pub fn compare(expected: &[Value], found: &[Value]) -> Result<(), Box<Difference>> {
    let found: Vec<&Value> = found.iter().filter(|line| !is_extension(line)).collect();
    for index in 0..expected.len().max(found.len()) {
        let (expected, found) = (expected.get(index), found.get(index).copied());
        if !expected.zip(found).is_some_and(|(expected, found)| same(expected, found, false)) {
            let (expected, found) = (expected.cloned(), found.cloned());
            return Err(Box::new(Difference { line: index + 1, expected, found }));
        }
    }
    Ok(())
}

fn is_extension(line: &Value) -> bool {
    line["event"].as_str().is_some_and(|event| !EVENTS.contains(&event))
}

fn same(expected: &Value, found: &Value, keyed_by_name: bool) -> bool {
    match (expected, found) {
        (Value::Object(expected), Value::Object(found)) => {
            (!keyed_by_name || expected.len() == found.len())
                && expected.iter().all(|(key, value)| {
                    let by_name = !keyed_by_name && KEYED_BY_NAME.contains(&key.as_str());
                    found.get(key).is_some_and(|other| same(value, other, by_name))
                })
        }
        (Value::Array(expected), Value::Array(found)) => {
            expected.len() == found.len()
                && expected.iter().zip(found).all(|(a, b)| same(a, b, false))
        }
        _ if expected.is_f64() => float_bits(expected) == float_bits(found),
        _ => expected == found,
    }
}

pub(crate) fn float_bits(value: &Value) -> Option<u32> {
    value.as_f64().map(|number| (number as f32).to_bits())
}
