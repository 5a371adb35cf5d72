//! How the tree of one definition names others.

use serde_json::Value;

/// Each table of definitions that a host can ask for, and the keys that name one of them.
pub(crate) const REQUESTED: [(&str, &[&str]); 5] = [
    ("abilities", &["ability", "abilities", "activates"]),
    ("damage", &["definition"]),
    (
        "effects",
        &[
            "effect",
            "effects",
            "self_effects",
            "target_effects",
            "source_effects",
            "optional_effects",
            "overflow",
            "on_start",
            "on_end",
        ],
    ),
    ("projectiles", &["projectile"]),
    ("templates", &["template", "extends"]),
];

/// Visits each key and each text in a tree, with the nearest key above it.
pub(crate) fn walk<'a>(above: &'a str, tree: &'a Value, visit: &mut impl FnMut(&'a str, &'a str)) {
    match tree {
        Value::String(text) => visit(above, text),
        Value::Array(items) => items.iter().for_each(|item| walk(above, item, visit)),
        Value::Object(entries) => entries.iter().for_each(|(key, value)| {
            visit(above, key);
            walk(key, value, visit);
        }),
        _ => {}
    }
}
