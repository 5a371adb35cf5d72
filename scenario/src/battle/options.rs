use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::document::{Edit, Setting};
use crate::{Document, FileError};

/// A value whose key the file lacks. It may be that of a roster's row.
pub(super) struct PendingValue<'a> {
    pub key: &'a str,
    pub edit: &'a Edit<'a>,
    not_found: FileError,
    /// What a roster has to say of it, which comes before what the file has.
    pub reason: Option<String>,
}

impl PendingValue<'_> {
    pub(super) fn into_error(self, document: &Document) -> FileError {
        self.reason.map_or(self.not_found, |reason| document.cannot_set(self.key, &reason))
    }
}

/// Changes to a battle file that are made as it is read.
#[derive(Clone, Debug, Default)]
pub struct BattleOptions {
    pub(super) roster: Option<PathBuf>,
    pub(super) roster_contents: BTreeMap<String, (PathBuf, Arc<[u8]>)>,
    pub(super) scale: Option<f64>,
    pub(super) budget: Option<f64>,
    pub(super) settings: Vec<Setting>,
}

impl BattleOptions {
    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads `path` in place of the `file` of the battle's only roster.
    #[must_use]
    pub fn with_roster(mut self, path: impl Into<PathBuf>) -> Self {
        self.roster = Some(path.into());
        self
    }

    /// Takes `bytes` as the roster called `name`, whose file is then not read. Errors call it `path`.
    #[must_use]
    #[doc(hidden)]
    pub fn with_roster_contents(
        mut self,
        name: &str,
        path: impl Into<PathBuf>,
        bytes: impl AsRef<[u8]>,
    ) -> Self {
        self.roster_contents.insert(name.to_owned(), (path.into(), bytes.as_ref().into()));
        self
    }

    /// Multiplies each count by `scale`, which must be above 0. The product is rounded, but never
    /// down to 0.
    #[must_use]
    pub fn with_scale(mut self, scale: f64) -> Self {
        self.scale = Some(scale);
        self
    }

    /// Changes each army's counts in proportion, so that it costs as nearly `budget` as it can without
    /// costing more. No count falls to 0. The battle must name its `cost`.
    #[must_use]
    pub fn with_budget(mut self, budget: f64) -> Self {
        self.budget = Some(budget);
        self
    }

    /// Puts `value` in place of the one at `key`, such as `templates.guard.attributes.health`. The
    /// file must have that key. An entry of a list goes by its position from 0 or its `name`. A
    /// roster's cell goes by its row's name and its heading: `Brute.Health`.
    #[must_use]
    pub fn with_value(self, key: impl Into<String>, value: f64) -> Self {
        self.with_setting(Setting::new(key, value))
    }

    /// As [`with_value`](Self::with_value), for all that `--set` takes, such as `Brute.Damage=2d6` or
    /// `Brute.Health+=10%`.
    #[must_use]
    pub fn with_setting(mut self, setting: Setting) -> Self {
        self.settings.push(setting);
        self
    }

    pub(super) fn edits(&self) -> Vec<Edit<'_>> {
        self.settings.iter().map(|setting| Edit { setting, found: OnceCell::new() }).collect()
    }

    pub(super) fn scaled(&self, count: u64) -> u64 {
        self.scale.map_or(count, |scale| ((count as f64 * scale).round() as u64).max(count.min(1)))
    }
}

/// The document with those of `edits` that it has a key for, and the others.
pub(super) fn apply<'a>(
    edits: &'a [Edit<'a>],
    document: &'a Document,
) -> (Cow<'a, Document>, Vec<PendingValue<'a>>) {
    let (mut document, mut pending) = (Cow::Borrowed(document), Vec::new());
    for edit in edits {
        if let Err(not_found) = document.to_mut().set(edit) {
            pending.push(PendingValue { key: &edit.setting.key, edit, not_found, reason: None });
        }
    }
    (document, pending)
}
