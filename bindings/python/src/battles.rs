//! Battles, as the command line loads them. Results cross as JSON, which keeps every float exactly.

use std::path::PathBuf;

use maniple::scenario::{self, Setting};
use maniple_cli::{Changes, battle_file, load_document};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::{Result, invalid};
use crate::rules::Rules;
use crate::texts::{Text, parse, text_of};

/// All that makes a battle. It has not been checked.
#[pyclass(frozen, module = "maniple._native")]
pub struct Source(pub maniple_cli::Source);

#[pyclass(frozen, module = "maniple._native")]
pub struct Battle(pub scenario::Battle);

#[pyfunction]
pub fn read_battle(path: PathBuf) -> Result<Text> {
    Ok(text_of(&load_document(&battle_file(&path))?))
}

#[pyfunction]
pub fn roster_names(text: Text) -> Result<Vec<String>> {
    Ok(scenario::Battle::rosters_in(&parse(&text)?).into_keys().collect())
}

#[pymethods]
impl Source {
    /// With no `text`, it is the demo.
    #[new]
    fn new(
        text: Option<Text>,
        rosters: Vec<(String, PathBuf, PyBackedBytes)>,
        settings: Vec<String>,
        scale: f64,
        duel: Option<Vec<String>>,
        side: Option<u32>,
        budget: Option<f64>,
    ) -> Result<Self> {
        let read = |text: &String| -> Result<Setting> {
            text.parse().map_err(|error| invalid(format_args!("cannot set `{text}`: {error}")))
        };
        let set = settings.iter().map(read).collect::<Result<_>>()?;
        let changes = Changes { roster: None, scale, set, duel, side, budget };
        let rosters = rosters.into_iter().map(|(name, path, bytes)| (name, path, bytes[..].into()));
        let document = text.as_ref().map(parse).transpose()?;
        Ok(Self(maniple_cli::Source::held(document, rosters.collect(), changes)))
    }

    fn load(&self, py: Python) -> Result<Battle> {
        Ok(Battle(py.detach(|| self.0.load())?))
    }

    fn header(&self, loaded: &Battle) -> Vec<String> {
        self.0.header(&loaded.0)
    }

    fn warnings(&self, loaded: &Battle) -> Result<Vec<String>> {
        Ok(self.0.warnings(&loaded.0)?.iter().map(ToString::to_string).collect())
    }
}

#[pymethods]
impl Battle {
    fn rosters(&self) -> Vec<(&str, &std::ffi::OsStr, &[u8])> {
        let rosters = self.0.roster_contents().iter();
        rosters.map(|(name, path, bytes)| (&**name, path.as_os_str(), &**bytes)).collect()
    }

    /// Each army's name, and the name and the count of each of its templates.
    fn forces(&self) -> Vec<(String, Vec<(String, usize)>)> {
        let armies = self.0.forces().into_iter().map(|army| {
            (army.name, army.templates.into_iter().map(|own| (own.name, own.units)).collect())
        });
        armies.collect()
    }

    fn kinds(&self) -> Vec<&str> {
        let names = self.0.ruleset().definitions();
        self.0.kinds().into_iter().map(|kind| names.name(kind)).collect()
    }

    fn abilities_of(&self, army: usize) -> Vec<(&str, Option<bool>)> {
        let names = self.0.ruleset().definitions();
        self.0.abilities_of(army).map(|(ability, aim)| (names.name(ability), aim)).collect()
    }

    fn seed(&self) -> u64 {
        self.0.seed()
    }

    fn rules(&self) -> Rules {
        Rules(self.0.ruleset().clone())
    }
}
