//! Whether an area hands its values on, which shows only once an edit has added a reader.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::rules::Rules;
use crate::scenario::Name;

impl Rules<'_> {
    /// Whether `effects`, or any current definition that they name in turn, may read what an area hands on.
    pub fn may_read_area(&self, effects: &[Name]) -> bool {
        let (mut open, mut seen) = (effects.to_vec(), BTreeSet::new());
        while let Some(name) = open.pop() {
            if !seen.insert(name.clone()) {
                continue;
            }
            if let Some(effect) = self.loaded_effect(&name) {
                if effect.activates.is_some() || !effect.abilities.is_empty() {
                    return true;
                }
                add_texts(effect, &mut open);
            }
            if self.projectiles.is_loaded(&name) {
                add_texts(&self.projectiles[&name], &mut open);
            }
            if self.damage.is_loaded(&name) {
                add_texts(&self.damage[&name], &mut open);
                self.effects.loaded().iter().for_each(|(_, it)| add_texts(&it.stages, &mut open));
            }
            let text = name.as_str().to_ascii_lowercase();
            if text == "point" || text.contains("area.") {
                return true;
            }
        }
        false
    }
}

/// Adds each name, word and formula of a definition.
fn add_texts(definition: &impl Serialize, texts: &mut Vec<Name>) {
    let mut open = vec![serde_json::to_value(definition).expect("JSON holds any definition")];
    while let Some(value) = open.pop() {
        match value {
            Value::String(text) => texts.push(text.into()),
            Value::Array(items) => open.extend(items),
            Value::Object(keys) => open.extend(keys.into_iter().map(|(_, value)| value)),
            _ => {}
        }
    }
}
