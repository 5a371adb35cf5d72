//! The files that a battle file refers to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::setup::Battle;
use crate::Document;

#[derive(Deserialize)]
struct Rosters {
    rosters: BTreeMap<String, Roster>,
}

#[derive(Deserialize)]
struct Roster {
    file: String,
}

impl Battle {
    /// The rosters that `document` names, even those in whose place options read another file.
    #[doc(hidden)]
    pub fn files_named_in(document: &Document) -> Vec<PathBuf> {
        let folder = Path::new(document.name()).parent().unwrap_or(Path::new(""));
        let battle: Option<Rosters> = document.root().optional("battle").unwrap_or_default();
        let rosters = battle.into_iter().flat_map(|battle| battle.rosters.into_values());
        rosters.map(|roster| folder.join(roster.file)).collect()
    }
}
