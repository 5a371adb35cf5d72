//! Templates and roster rows whose units start with no health.

use std::collections::BTreeMap;

use maniple_core::TemplateId;
use maniple_phases::Destroy;
use serde_json::Value;

use super::finding::{Finding, entry};
use crate::Ruleset;

pub(super) fn find(ruleset: &Ruleset, tree: &Value) -> Vec<Finding> {
    let definitions = &**ruleset.definitions();
    let healths = Vec::from_iter(definitions.lives().into_iter().map(|health| {
        let (mut uses, parts) = (Uses::new(), tree.as_object().into_iter().flatten());
        parts.for_each(|(_, part)| note_uses(part, definitions.name(health), false, &mut uses));
        (health, uses)
    }));
    // Bounds and a template's own effects change a start value, so a world is asked.
    let mut world = ruleset.world();
    let mut findings = Vec::new();
    for template in definitions.ids::<TemplateId>() {
        let Ok(unit) = world.spawn(template) else { continue };
        let name = definitions.name(template);
        let is_dead = world.get(unit).is_some_and(|unit| unit.is_dead());
        for &(health, ref uses) in healths.iter().filter(|_| is_dead) {
            let is_placeholder = uses.get(&name.to_ascii_lowercase()) == Some(&true);
            let value = world.attribute(unit, health).ok();
            let Some(value) = value.filter(|&value| value <= 0.0 && !is_placeholder) else {
                continue;
            };
            let health = definitions.name(health);
            let finding = Finding::new(
                &["templates", name, "attributes", health],
                format!("`{name}` starts with `{health}` at {value}, so it counts as dead"),
                format!("start `{health}`, and its maximum if it has one, above 0"),
            );
            findings.push(Finding { template: Some(template), ..finding });
        }
        _ = world.apply(Destroy::new(unit));
    }
    findings
}

/// For each template that the file names, in lower case: whether every use gives its own health.
type Uses = BTreeMap<String, bool>;

/// `is_given` says that a table around `tree`, such as an army, sets `health`.
fn note_uses(tree: &Value, health: &str, is_given: bool, uses: &mut Uses) {
    let is_given =
        is_given || entry(tree, "attributes").and_then(|own| entry(own, health)).is_some();
    // A child that leaves its parent's health as it is gets its own warning.
    for (key, gives) in [("template", is_given), ("extends", true)] {
        if let Some(name) = entry(tree, key).and_then(Value::as_str) {
            *uses.entry(name.to_ascii_lowercase()).or_insert(true) &= gives;
        }
    }
    let values = tree.as_object().into_iter().flat_map(|entries| entries.values());
    for part in values.chain(tree.as_array().into_iter().flatten()) {
        note_uses(part, health, is_given, uses);
    }
}
