//! A definition as a save or a replay holds it, perhaps from a release with other defaults.

use serde_json::Value;

use super::{Archive, Kind, form_of_text, parse};
use crate::Limits;
use crate::canonical::Form;
use crate::definition_error::Checked;

/// A key whose default is not what it was. Stored texts spell out every key, in JSON.
struct ChangedDefault {
    /// The last format that had the old default.
    format: u32,
    kind: Kind,
    key: &'static str,
    /// What that format wrote for a key that was not given.
    written: &'static str,
    /// What gives the same rule today.
    meant: &'static str,
}

const CHANGED_DEFAULTS: [ChangedDefault; 2] = [
    ChangedDefault {
        format: 1,
        kind: Kind::Damage,
        key: "kills_on_any_write",
        written: "false",
        meant: "false",
    },
    ChangedDefault {
        format: 1,
        kind: Kind::Template,
        key: "tag_capacity",
        written: "null",
        meant: "16",
    },
];

/// The limits from a file of `format`. One that had the default of its day takes today's, if `today` has that.
pub fn migrate_limits(mut limits: Limits, format: u32, today: &Limits) -> Limits {
    if format == 1
        && limits.effects_per_entity == 32
        && today.effects_per_entity == Limits::default().effects_per_entity
    {
        limits.effects_per_entity = today.effects_per_entity;
    }
    limits
}

/// One version of a definition, from a file.
pub struct Stored {
    kind: Kind,
    /// Its JSON, which gives today the settings that it gave when it was written.
    pub text: String,
    form: Form,
    /// The keys that may only have had their default, which has changed since.
    defaulted: Vec<&'static str>,
}

impl Stored {
    /// Reads the JSON that a file of `format` holds.
    ///
    /// # Errors
    /// It is no definition of this kind.
    pub fn read(kind: Kind, text: &str, format: u32) -> Checked<Self> {
        let (mut text, mut defaulted) = (text.to_owned(), Vec::new());
        let applies = |changed: &&ChangedDefault| changed.kind == kind && format <= changed.format;
        for ChangedDefault { key, written, meant, .. } in CHANGED_DEFAULTS.iter().filter(applies) {
            let (mut table, written): (Value, Value) = (parse(&text)?, parse(written)?);
            if let Some(value) = table.get_mut(key).filter(|value| **value == written) {
                *value = parse(meant)?;
                text = table.to_string();
                defaulted.push(*key);
            }
        }
        Ok(Self { kind, form: form_of_text(kind, &text)?, text, defaulted })
    }

    /// What [`Archive::digest`] gives for a version with its settings.
    pub fn digest(&self) -> u64 {
        self.form.digest()
    }

    /// Whether `version` may be the same definition, unedited. A key that had the default of its
    /// day may now have today's.
    pub fn is_unedited_in(&self, archive: Archive, version: u32) -> bool {
        if self.defaulted.is_empty() {
            return archive.digest(self.kind, version) == Some(self.digest());
        }
        archive.form(self.kind, version).is_some_and(|today| {
            let mut form = self.form.clone();
            let unset = self.defaulted.iter().filter(|key| today.get(key).is_none());
            unset.for_each(|key| form.reset(key));
            form == today
        })
    }
}
