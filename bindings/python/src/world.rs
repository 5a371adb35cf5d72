//! The world's handle: ticks, checkpoints and saves.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use maniple::scenario::Ruleset;
use maniple::{Fault, Phase, View};
use maniple_c::ManipleWorld;
use maniple_c::adapter::{Held, Own};
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::errors::{Raised, Result, invalid};
use crate::records::record;

pub struct Shared {
    pub guard: ManipleWorld,
    /// What a callback raised, until the call that led to it raises it again.
    pub pending: Mutex<Option<PyErr>>,
}

#[pyclass(frozen, module = "maniple._native")]
pub struct World {
    pub shared: Arc<Shared>,
    /// Whether a fight drives it.
    is_driven: bool,
}

#[pyclass(frozen, module = "maniple._native")]
pub struct Checkpoint(maniple::Checkpoint);

impl World {
    pub fn around(guard: ManipleWorld) -> Self {
        Self { shared: Arc::new(Shared { guard, pending: Mutex::default() }), is_driven: false }
    }

    pub fn empty(rules: &Ruleset, parallel: bool) -> Result<Self> {
        Self::around(ManipleWorld::new(rules)).with_parallel(parallel)
    }

    /// Takes a fight's `world`, and leaves an empty one in its place.
    pub fn of_fight(rules: &Ruleset, world: &mut maniple::World, parallel: bool) -> Result<Self> {
        let guard = ManipleWorld::of(std::mem::replace(world, rules.world()), rules.fixed_step());
        Self { is_driven: true, ..Self::around(guard) }.with_parallel(parallel)
    }

    fn with_parallel(self, parallel: bool) -> Result<Self> {
        self.whole(|own| {
            own.set_parallel(parallel);
            Ok(())
        })?;
        Ok(self)
    }

    /// For a call that moves the clock or replaces the state, which a fight could not follow.
    pub fn alone<T>(&self, body: impl FnOnce(&mut Own) -> Result<T>) -> Result<T> {
        if self.is_driven {
            let reason = "a fight drives this world; call its `step`, or use a copy of the world";
            return Err(maniple::Error::about(Fault::WorldBusy, reason).into());
        }
        self.whole(body)
    }

    /// For a call that may run callbacks.
    pub fn change<T>(&self, body: impl FnOnce(Held) -> Result<T>) -> Result<T> {
        self.shared.guard.enter(|held| {
            let result = body(held);
            let pending = self.shared.pending.lock().ok().and_then(|mut own| own.take());
            pending.map_or(result, |error| Err(Raised(error)))
        })
    }

    pub fn whole<T>(&self, body: impl FnOnce(&mut Own) -> Result<T>) -> Result<T> {
        self.change(|held| body(held.whole()?))
    }

    pub fn read<T>(&self, body: impl FnOnce(&View) -> Result<T>) -> Result<T> {
        self.shared.guard.enter(|held| body(held.view()))
    }
}

#[pymethods]
impl World {
    fn tick(&self, py: Python, seconds: Option<f64>) -> Result {
        let delta = seconds.map(Duration::try_from_secs_f64).transpose().map_err(invalid)?;
        py.detach(|| {
            self.alone(|own| {
                let delta = delta.unwrap_or_else(|| self.shared.guard.tick_length(&own.world));
                Ok(own.tick(delta)?)
            })
        })
    }

    fn last_tick(&self, py: Python) -> Result<Option<Py<PyAny>>> {
        let Some(report) = self.whole(|own| Ok(own.report.clone()))? else { return Ok(None) };
        let phases = || Phase::ALL.iter().map(|&phase| (phase.name(), phase));
        Ok(Some(record!(
            py,
            TickReport {
                tick: report.tick,
                operations: phases()
                    .map(|(name, own)| (name, report.operations(own)))
                    .into_py_dict(py)?,
                seconds: phases()
                    .map(|(name, own)| (name, report.time(own).as_secs_f64()))
                    .into_py_dict(py)?,
                planned_ahead: report.planned_ahead,
                planned_again: report.planned_again,
                refused: report.refused,
            }
        )?))
    }

    fn state_hash(&self, py: Python) -> Result<u64> {
        py.detach(|| {
            self.shared.guard.enter(|held| match held {
                // A whole world can use its threads.
                Held::Whole(own) => Ok(own.world.state_hash()),
                other => Ok(other.view().state_hash()),
            })
        })
    }

    fn diff(&self, py: Python, other: &Self) -> Result<Option<String>> {
        if std::ptr::eq(self, other) {
            return Ok(None);
        }
        py.detach(|| {
            self.read(|ours| other.read(|own| Ok(ours.diff(own).map(|own| own.to_string()))))
        })
    }

    fn fingerprint(&self) -> Result<u64> {
        self.read(|view| Ok(view.definitions().fingerprint()))
    }

    fn checkpoint(&self, py: Python) -> Result<Checkpoint> {
        let mut checkpoint = maniple::Checkpoint::new();
        py.detach(|| self.whole(|own| Ok(own.world.checkpoint(&mut checkpoint)?)))?;
        Ok(Checkpoint(checkpoint))
    }

    fn restore(&self, py: Python, checkpoint: &Checkpoint) -> Result {
        py.detach(|| self.alone(|own| Ok(own.world.restore(&checkpoint.0)?)))
    }

    fn save(&self, py: Python) -> Result<Vec<u8>> {
        py.detach(|| self.whole(|own| Ok(own.world.save()?.as_bytes().to_vec())))
    }

    fn save_file(&self, py: Python, path: PathBuf) -> Result {
        py.detach(|| {
            let save = self.whole(|own| Ok(own.world.save()?))?;
            Ok(save.write(&path)?)
        })
    }

    fn remove_listener(&self, number: Option<u64>) -> Result {
        self.whole(|own| Ok(own.remove_listener(number.ok_or(Fault::NotFound)?)?))
    }

    fn unregister_policy(&self, name: &str) -> Result {
        self.whole(|own| Ok(own.world.unregister_policy(name)?))
    }

    fn unregister_stage(&self, name: &str) -> Result {
        self.whole(|own| Ok(own.world.unregister_stage(name)?))
    }

    fn remove_receiver(&self) -> Result {
        self.whole(|own| Ok(own.world.remove_receiver()?))
    }

    fn set_stage_listing(&self, listed: bool) -> Result {
        self.whole(|own| {
            own.world.set_stage_listing(listed);
            Ok(())
        })
    }

    fn clear_events(&self) -> Result {
        self.whole(|own| {
            own.world.clear_events();
            Ok(())
        })
    }

    fn dropped_events(&self) -> Result<u64> {
        self.whole(|own| Ok(own.world.dropped_events()))
    }
}
