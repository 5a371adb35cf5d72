//! Recording a game, and playing it again.

use std::path::PathBuf;

use maniple::FixedStep;
use maniple_c::ManipleWorld;
use pyo3::prelude::*;

use crate::errors::Result;
use crate::rules::Stored;
use crate::threads::interruptibly;
use crate::world::World;

#[pyclass(frozen, module = "maniple._native")]
pub struct Replay(maniple::Replay);

#[pyfunction]
pub fn start_recording(py: Python, world: &World, capacity: Option<u64>) -> Result {
    py.detach(|| {
        world.whole(|own| {
            capacity.into_iter().for_each(|bytes| own.world.set_recording_capacity(bytes));
            Ok(own.world.start_recording()?)
        })
    })
}

#[pyfunction]
pub fn finish_recording(py: Python, world: &World) -> Result<Replay> {
    py.detach(|| world.whole(|own| Ok(Replay(own.world.finish_recording()?))))
}

#[pymethods]
impl Replay {
    #[new]
    fn new(stored: Stored) -> Result<Self> {
        Ok(Self(match stored {
            Stored::Bytes(bytes) => maniple::Replay::from_bytes(&bytes[..]),
            Stored::File(path) => maniple::Replay::read(path),
        }?))
    }

    fn bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    fn write(&self, path: PathBuf) -> Result {
        Ok(self.0.write(path)?)
    }

    fn is_cut_short(&self) -> bool {
        self.0.is_cut_short()
    }

    /// The ticks that were played, the first that diverged, the host's failure and the world.
    fn play(&self, py: Python) -> Result<(u64, Option<u64>, Option<String>, World)> {
        let played = interruptibly(py, 0, || self.0.play(), || ())??;
        let world = World::around(ManipleWorld::of(played.world, FixedStep::default()));
        Ok((played.ticks, played.divergence.map(|own| own.tick), played.failure, world))
    }
}
