//! All that a battle was made from, so that another machine can make it again with no file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::options::BattleOptions;
use super::plan::Plan;
use crate::document::{Replacement, Setting};
use crate::{Document, FileError, Format};

/// The two sides of a duel: each one's place among the squads, and its count.
pub(super) type Cut = [(usize, usize); 2];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recipe {
    original: Arc<Original>,
    /// The duels that were cut from the file's battle, each from the one before.
    pub(super) cuts: Vec<Cut>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Original {
    name: String,
    text: String,
    is_json: bool,
    scale: Option<f64>,
    budget: Option<f64>,
    settings: Vec<(String, Replacement)>,
    rosters: Vec<(String, String, Arc<[u8]>)>,
}

impl Recipe {
    pub(super) fn new(document: &Document, options: &BattleOptions, plan: &Plan) -> Self {
        let settings = options.settings.iter().map(|own| (own.key.clone(), own.value.clone()));
        let rosters = (plan.rosters.iter())
            .map(|(name, path, bytes)| (name.clone(), path.display().to_string(), bytes.clone()));
        let original = Original {
            name: document.name().to_owned(),
            text: document.text().to_owned(),
            is_json: document.format() == Format::Json,
            scale: options.scale,
            budget: options.budget,
            settings: settings.collect(),
            rosters: rosters.collect(),
        };
        Self { original: Arc::new(original), cuts: Vec::new() }
    }

    /// The file and the options that give the battle before its cuts.
    pub(super) fn ingredients(&self) -> Result<(Document, BattleOptions), FileError> {
        let Original { name, text, is_json, scale, budget, settings, rosters } = &*self.original;
        let settings = settings.iter().cloned().map(|(key, value)| Setting { key, value });
        let rosters =
            rosters.iter().cloned().map(|(name, path, bytes)| (name, (PathBuf::from(path), bytes)));
        let options = BattleOptions {
            roster: None,
            roster_contents: BTreeMap::from_iter(rosters),
            scale: *scale,
            budget: *budget,
            settings: settings.collect(),
        };
        let format = if *is_json { Format::Json } else { Format::Toml };
        Ok((Document::parse(name, text, format)?, options))
    }
}
