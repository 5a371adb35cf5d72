//! Definitions that nothing leads to.
//!
//! This follows names through the file's tree and not through its types, so that a new key which
//! names an attribute, a tag or a table needs no change here. In doubt, a name counts as used.

use std::collections::{BTreeMap, BTreeSet};

use maniple_core::{
    AbilityDefinition, DamageDefinition, Definition, Definitions, EffectDefinition,
    TemplateDefinition,
};
use serde::Serialize;
use serde_json::Value;

use super::finding::{Finding, each, entry};
use crate::Document;
use crate::references::{REQUESTED, walk};

/// The tables whose names can stand under any key, and in formulas.
const MENTIONED: [&str; 2] = ["attributes", "tables"];

/// A table and a name in lower case.
type Key = (&'static str, String);

#[derive(Default)]
struct Search<'a> {
    unreached: BTreeMap<Key, (&'a str, &'a Value)>,
    /// Trees that were reached and are not yet read, with their keys.
    open: Vec<(&'a str, &'a Value)>,
    words: BTreeSet<String>,
}

impl Search<'_> {
    fn reach(&mut self, table: &'static str, name: &str) {
        let found = self.unreached.remove(&(table, name.to_owned()));
        self.open.extend(found.map(|(_, tree)| ("", tree)));
    }

    fn read(&mut self, key: &str, text: &str) {
        let text = text.to_ascii_lowercase();
        for (table, keys) in REQUESTED {
            if keys.iter().any(|own| own.eq_ignore_ascii_case(key)) {
                self.reach(table, &text);
            }
        }
        let bare = text.split(|sign: char| !sign.is_alphanumeric() && !"_.".contains(sign));
        for word in bare.chain(text.split('\'')) {
            let tail = word.strip_prefix("source.").or(word.strip_prefix("target."));
            for word in [word].into_iter().chain(tail) {
                if self.words.insert(word.to_owned()) {
                    MENTIONED.iter().for_each(|table| self.reach(table, word));
                }
            }
        }
    }

    /// Whether a word is this tag, one of its ancestors or one of its descendants.
    fn has_tag(&self, tag: &str) -> bool {
        let children = tag.to_ascii_lowercase() + ".";
        children.match_indices('.').any(|(end, _)| self.words.contains(&children[..end]))
            || (self.words.range(children.clone()..).next())
                .is_some_and(|word| word.starts_with(&children))
    }

    /// The definitions that the file does not hold, such as a roster's rows.
    fn made_elsewhere<D: Definition + Serialize>(
        &self,
        definitions: &Definitions,
        table: &'static str,
    ) -> Vec<Value> {
        each::<D>(definitions)
            .filter(|(name, _)| !self.unreached.contains_key(&(table, name.to_ascii_lowercase())))
            .filter_map(|(_, definition)| serde_json::to_value(definition).ok())
            .collect()
    }
}

pub(super) fn find(definitions: &Definitions, document: &Document, tree: &Value) -> Vec<Finding> {
    let (mut search, mut tags) = (Search::default(), &[][..]);
    for (key, value) in tree.as_object().into_iter().flatten() {
        let mut tables = REQUESTED.iter().map(|&(table, _)| table).chain(MENTIONED);
        match (tables.find(|table| table.eq_ignore_ascii_case(key)), value) {
            (Some(table), Value::Object(entries)) => search.unreached.extend(
                (entries.iter())
                    .map(|(name, tree)| ((table, name.to_ascii_lowercase()), (&**name, tree))),
            ),
            (_, Value::Array(items)) if key.eq_ignore_ascii_case("tags") => tags = items,
            _ => search.open.push((key, value)),
        }
    }
    let others = [
        search.made_elsewhere::<TemplateDefinition>(definitions, "templates"),
        search.made_elsewhere::<AbilityDefinition>(definitions, "abilities"),
        search.made_elsewhere::<EffectDefinition>(definitions, "effects"),
    ];
    search.open.extend(others.iter().flatten().map(|tree| ("", tree)));
    for (name, _) in each::<DamageDefinition>(definitions).filter(|own| own.1.kills_on_any_write) {
        search.reach("damage", &name.to_ascii_lowercase());
    }
    if !document.has_key("battle") && !document.has_key("steps") {
        // The file is for a host, whose code may ask for any of these.
        let keys = search.unreached.keys().filter(|(table, _)| !MENTIONED.contains(table));
        for (table, name) in keys.cloned().collect::<Vec<_>>() {
            search.reach(table, &name);
        }
    }
    while let Some((key, tree)) = search.open.pop() {
        walk(key, tree, &mut |key, text| search.read(key, text));
    }

    let finding = |path: [&str; 2], name| {
        Finding::new(
            &path,
            format!("`{name}` is never used"),
            "name it where it belongs, or delete it",
        )
    };
    let tags = tags.iter().enumerate().filter_map(|(place, tag)| {
        let tag = tag.as_str().filter(|tag| !search.has_tag(tag))?;
        Some(finding(["tags", &place.to_string()], tag))
    });
    let unreached = search.unreached.iter();
    unreached.map(|((table, _), &(name, _))| finding([table, name], name)).chain(tags).collect()
}

/// The columns that rosters read into an attribute which no text in the file names. A key does not
/// count, since it only declares an attribute or gives it a start value.
pub(super) fn find_columns(tree: &Value) -> Vec<Finding> {
    let Some(battle) = entry(tree, "battle") else { return Vec::new() };
    let Some(rosters) = entry(battle, "rosters") else { return Vec::new() };
    let (mut search, mut open) = (Search::default(), vec![tree]);
    // That is the battle's `health` unless it names another.
    search.read("", "health");
    while let Some(part) = open.pop() {
        match part {
            _ if std::ptr::eq(part, rosters) => {}
            Value::String(text) => search.read("", text),
            Value::Array(items) => open.extend(items),
            Value::Object(entries) => open.extend(entries.values()),
            _ => {}
        }
    }
    let mut findings = Vec::new();
    for (roster, table) in rosters.as_object().into_iter().flatten() {
        let columns = entry(table, "attributes").and_then(Value::as_object).into_iter().flatten();
        for (name, _) in
            columns.filter(|(name, _)| !search.words.contains(&name.to_ascii_lowercase()))
        {
            findings.push(Finding::new(
                &["battle", "rosters", roster, "attributes", name],
                format!("no order or formula reads `{name}`, so its column changes no fight"),
                "name it where it belongs, unless it is only a rating for `--correlate`",
            ));
        }
    }
    findings
}
