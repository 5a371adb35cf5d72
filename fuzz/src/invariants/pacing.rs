//! The lengths of the ticks change no count of pulses or stacks.

use serde_json::{Value, json};

use crate::trace::{Difference, compare};

/// Compares the traces of two runs that differ only in the lengths of their ticks, and that inspect
/// each entity at the same times. Nothing may touch their instances, and neither may meet `catch_up`.
pub fn check_pacing(one: &[Value], other: &[Value]) -> Result<(), Box<Difference>> {
    compare(&histories(one), &histories(other))
}

/// All that befalls each entity, in order and with no ticks.
fn histories(trace: &[Value]) -> Vec<Value> {
    let mut lines: Vec<Value> =
        trace.iter().filter(|line| line["event"] != "step").cloned().collect();
    lines.sort_by_cached_key(|line| line["entity"].to_string());
    lines.iter_mut().for_each(|line| line["tick"] = json!(0));
    lines
}
