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
    file: Option<String>,
}

impl Battle {
    /// The names of the rosters in `document` with their files, even where options read another.
    #[doc(hidden)]
    pub fn rosters_in(document: &Document) -> BTreeMap<String, Option<PathBuf>> {
        let folder = Path::new(document.name()).parent().unwrap_or(Path::new(""));
        let battle: Option<Rosters> = document.root().optional("battle").unwrap_or_default();
        let rosters = battle.into_iter().flat_map(|battle| battle.rosters);
        rosters.map(|(name, roster)| (name, roster.file.map(|file| folder.join(file)))).collect()
    }
}
