//! The world's handle: ticks, checkpoints and saves.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use maniple::scenario::Ruleset;
use maniple::{Fault, Save, View};
use maniple_c::ManipleWorld;
use maniple_c::adapter::{Held, Own};
use pyo3::prelude::*;

use crate::battles::Battle;
use crate::errors::{Raised, Result, invalid};
use crate::texts::{Text, parse};

/// The process that imported the module.
static PROCESS: OnceLock<u32> = OnceLock::new();

pub fn note_process() {
    PROCESS.get_or_init(std::process::id);
}

/// A forked child has the global pool's queues but none of its threads, and would wait for ever.
fn has_pool() -> bool {
    PROCESS.get() == Some(&std::process::id())
}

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
    fn empty(rules: &Ruleset, parallel: bool) -> Result<Self> {
        let shared = Shared { guard: ManipleWorld::new(rules), pending: Mutex::default() };
        let made = Self { shared: Arc::new(shared), is_driven: false };
        made.set_parallel(parallel).and(Ok(made))
    }

    /// Takes a fight's `world`, and leaves an empty one in its place.
    pub fn of_fight(rules: &Ruleset, world: &mut maniple::World, parallel: bool) -> Result<Self> {
        let made = Self { is_driven: true, ..Self::empty(rules, parallel)? };
        made.whole(|own| {
            std::mem::swap(&mut own.world, world);
            Ok(())
        })?;
        made.set_parallel(parallel).and(Ok(made))
    }

    fn set_parallel(&self, parallel: bool) -> Result {
        self.whole(|own| {
            own.set_parallel(parallel);
            Ok(())
        })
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
        self.shared.guard.enter(|mut held| {
            if let Held::Whole(own) = &mut held
                && !has_pool()
            {
                own.set_parallel(false);
            }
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
    #[new]
    fn new(text: Text, parallel: bool) -> Result<Self> {
        Self::empty(&Ruleset::from_document(&parse(&text)?)?, parallel)
    }

    #[staticmethod]
    fn of_battle(battle: &Battle, parallel: bool) -> Result<Self> {
        Self::empty(battle.0.ruleset(), parallel)
    }

    fn tick(&self, py: Python, seconds: Option<f64>) -> Result {
        let delta = seconds.map(Duration::try_from_secs_f64).transpose().map_err(invalid)?;
        py.detach(|| {
            self.alone(|own| {
                let delta = delta.unwrap_or_else(|| self.shared.guard.tick_length(&own.world));
                Ok(own.tick(delta)?)
            })
        })
    }

    fn state_hash(&self, py: Python) -> Result<u64> {
        py.detach(|| self.read(|view| Ok(view.state_hash())))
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

    fn load(&self, py: Python, bytes: &[u8]) -> Result {
        py.detach(|| self.alone(|own| Ok(own.world.load(&Save::from_bytes(bytes)?)?)))
    }

    fn save_file(&self, py: Python, path: PathBuf) -> Result {
        py.detach(|| {
            let save = self.whole(|own| Ok(own.world.save()?))?;
            Ok(save.write(&path)?)
        })
    }

    fn load_file(&self, py: Python, path: PathBuf) -> Result {
        py.detach(|| {
            let save = Save::read(&path)?;
            self.alone(|own| Ok(own.world.load(&save)?))
        })
    }

    fn remove_listener(&self, number: Option<u64>) -> Result {
        self.whole(|own| Ok(own.remove_listener(number.ok_or(Fault::NotFound)?)?))
    }

    fn unregister_policy(&self, name: &str) -> Result {
        self.whole(|own| Ok(own.world.unregister_policy(name)?))
    }

    fn dropped_events(&self) -> Result<u64> {
        self.whole(|own| Ok(own.world.dropped_events()))
    }
}
