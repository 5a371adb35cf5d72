//! Checked rules, and patches from one version of them to the next.

use maniple::scenario::Ruleset;
use maniple::{PatchReport, Save};
use pyo3::prelude::*;

use crate::errors::Result;
use crate::names::migrate;
use crate::records::{Record, record};
use crate::texts::{Text, parse};
use crate::world::World;

#[pyclass(frozen, module = "maniple._native")]
pub struct Rules(pub Ruleset);

#[pymethods]
impl Rules {
    #[new]
    fn new(text: Text) -> Result<Self> {
        Ok(Self(Ruleset::from_document(&parse(&text)?)?))
    }

    fn world(&self, parallel: bool) -> Result<World> {
        World::empty(&self.0, parallel)
    }

    fn fingerprint(&self) -> u64 {
        self.0.definitions().fingerprint()
    }

    fn rate(&self) -> u32 {
        self.0.fixed_step().rate()
    }
}

/// The kind, the old name and any new name of each that goes, and whether the living follow.
#[derive(FromPyObject)]
pub struct Migration(Vec<(String, String, Option<String>)>, bool);

impl Migration {
    fn read(self) -> Result<maniple::Migration> {
        let start = maniple::Migration::new().with_following(self.1);
        self.0
            .iter()
            .try_fold(start, |own, (kind, old, new)| migrate(own, kind, old, new.as_deref()))
    }
}

fn report(py: Python, report: &PatchReport) -> Record {
    record!(
        py,
        PatchReport {
            summary: report.to_string(),
            added: &report.added,
            changed: &report.changed,
            removed: &report.removed,
            entities_updated: report.entities_updated,
            effects_updated: report.effects_updated,
            effects_left: report.effects_left,
            dropped: report.dropped,
        }
    )
}

#[pyfunction]
pub fn patch(py: Python, world: &World, rules: &Rules, migration: Migration) -> Result<Py<PyAny>> {
    let (definitions, migration) = (rules.0.definitions().clone(), migration.read()?);
    let done =
        py.detach(|| world.alone(|own| Ok(own.world.patch_with(definitions, &migration)?)))?;
    Ok(report(py, &done)?)
}

/// A save's bytes, or the path of its file.
#[derive(FromPyObject)]
pub enum Stored {
    Bytes(pyo3::pybacked::PyBackedBytes),
    File(std::path::PathBuf),
}

#[pyfunction]
pub fn load(py: Python, world: &World, save: Stored, migration: Migration) -> Result<Py<PyAny>> {
    let migration = migration.read()?;
    let done = py.detach(|| {
        let save = match &save {
            Stored::Bytes(bytes) => Save::from_bytes(&bytes[..]),
            Stored::File(path) => Save::read(path),
        }?;
        world.alone(|own| Ok(own.world.load_with(&save, &migration)?))
    })?;
    Ok(report(py, &done)?)
}
