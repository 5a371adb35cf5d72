//! What the checks share.

use maniple_core::{Definition, Definitions, TemplateId};
use serde_json::Value;

/// A warning before its line is known.
pub(super) struct Finding {
    pub path: Vec<String>,
    /// If a roster made this template, its row is the place, and not `path`.
    pub template: Option<TemplateId>,
    pub message: String,
    pub advice: String,
}

impl Finding {
    pub fn new(path: &[&str], message: impl Into<String>, advice: impl Into<String>) -> Self {
        let path = path.iter().map(|&key| key.to_owned()).collect();
        Self { path, template: None, message: message.into(), advice: advice.into() }
    }
}

/// Each definition of one kind, with its name.
pub(super) fn each<'a, D: Definition + 'a>(
    definitions: &'a Definitions,
) -> impl Iterator<Item = (&'a str, &'a D)> {
    let ids = definitions.ids::<D::Id>().into_iter();
    ids.filter_map(|id| Some((definitions.name(id), definitions.get::<D>(id)?)))
}

/// The value under `key`, whatever its case.
pub(super) fn entry<'a>(tree: &'a Value, key: &str) -> Option<&'a Value> {
    tree.as_object()?.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, value)| value)
}
