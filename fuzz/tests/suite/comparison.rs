//! What counts as a difference between two traces.

use maniple_fuzz::trace::compare;
use serde_json::{Value, json};

#[test]
fn only_listed_fields_count_and_floats_count_as_f32() {
    let table = [
        (json!({ "new": 0.1 }), json!({ "new": 0.100_000_001_490_116_12 }), true),
        (json!({ "new": 2.0 }), json!({ "new": 2 }), true),
        (json!({ "id": 1 }), json!({ "id": 1, "cause": 7 }), true),
        (
            json!({ "abilities": { "a": { "charges": 1 } } }),
            json!({ "abilities": { "a": { "charges": 1, "more": 0 } } }),
            true,
        ),
        (json!({ "new": 0.1 }), json!({ "new": 0.100_000_01 }), false),
        (json!({ "new": 0.0 }), json!({ "new": -0.0 }), false),
        (json!({ "id": 16_777_216 }), json!({ "id": 16_777_217 }), false),
        (json!({ "source": null }), json!({}), false),
        (json!({ "tags": {} }), json!({ "tags": { "Wet": 1 } }), false),
        (json!({ "effects": [] }), json!({ "effects": [{}] }), false),
    ];
    for (expected, found, same) in table {
        let label = format!("{expected} and {found}");
        assert_eq!(compare(&[expected], &[found]).is_ok(), same, "{label}");
    }
}

#[test]
fn a_difference_names_its_first_line() {
    let lines = |events: &[&str]| -> Vec<Value> {
        events.iter().map(|event| json!({ "event": event })).collect()
    };
    let expected = lines(&["step", "inspected"]);
    let line =
        |found: &[&str]| compare(&expected, &lines(found)).err().map(|difference| difference.line);
    assert_eq!(line(&["step", "some_later_addition", "inspected"]), None);
    assert_eq!(line(&["step", "step", "step"]), Some(2));
    assert_eq!(line(&["step"]), Some(2));
    assert_eq!(line(&["step", "inspected", "step"]), Some(3));
}
