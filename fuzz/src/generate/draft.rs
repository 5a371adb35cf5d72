//! A scenario that is written key by key, as in a file.

use serde_json::{Value, json};

use crate::scenario::Scenario;

/// A key whose value is `null` is left out.
pub struct Draft {
    document: Value,
    /// The number of the last tick so far.
    pub ticks: u64,
}

impl Draft {
    pub fn new(mut definitions: Value) -> Self {
        definitions["steps"] = json!([]);
        Self { document: definitions, ticks: 0 }
    }

    /// Sets `table.name`.
    pub fn define(&mut self, table: &str, name: &str, definition: Value) {
        self.document[table][name] = definition;
    }

    pub fn direct(&mut self, step: Value) {
        self.append("steps", step);
    }

    pub fn send(&mut self, mut step: Value, queued: bool) {
        step["queued"] = queued.into();
        self.direct(step);
    }

    pub fn inspect(&mut self, target: &str) {
        self.direct(json!({ "do": "inspect", "target": target, "full": true }));
    }

    pub fn tick(&mut self, nanoseconds: u64) {
        self.ticks += 1;
        self.direct(json!({ "do": "tick", "delta": duration(nanoseconds) }));
    }

    /// Adds to a list at the top level.
    pub fn append(&mut self, list: &str, item: Value) {
        match &mut self.document[list] {
            Value::Array(items) => items.push(item),
            absent => *absent = json!([item]),
        }
    }

    pub fn finish(mut self) -> Scenario {
        drop_nulls(&mut self.document);
        serde_json::from_value(self.document).expect("a draft has the shape of a scenario")
    }
}

/// A duration that is exact, however long.
pub fn duration(nanoseconds: u64) -> Value {
    format!("{nanoseconds}ns").into()
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}
