//! Battles and their studies. Results cross as JSON, which keeps every float exactly.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use maniple::scenario::{self, BattleOptions, Ending, Study};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::json;

use crate::errors::{Result, invalid};
use crate::world::{Source, parse};

/// How long a fight runs between two looks for Ctrl-C.
const SLICE: Duration = Duration::from_millis(50);

#[pyclass(frozen, module = "maniple._native")]
pub struct Battle(scenario::Battle);

/// A pool for one call, since the global one does not survive a fork. With 0 it has every core.
fn pool(threads: usize) -> Result<ThreadPool> {
    ThreadPoolBuilder::new().num_threads(threads).build().map_err(invalid)
}

#[pymethods]
impl Battle {
    #[new]
    fn new(
        source: Source,
        scale: f64,
        values: Vec<(String, f64)>,
        roster: Option<PathBuf>,
        roster_contents: Vec<(String, PyBackedBytes)>,
    ) -> Result<Self> {
        let mut options = BattleOptions::new().with_scale(scale);
        options = roster.into_iter().fold(options, BattleOptions::with_roster);
        for (key, value) in values {
            options = options.with_value(key, value);
        }
        for (name, bytes) in roster_contents {
            options = options.with_roster_text(name, bytes);
        }
        Ok(Self(scenario::Battle::from_document(&parse(&source)?, &options)?))
    }

    fn roster_contents(&self) -> Vec<(&str, &[u8])> {
        self.0.roster_contents().collect()
    }

    fn armies(&self) -> Vec<&str> {
        self.0.armies().collect()
    }

    fn units(&self) -> usize {
        self.0.units()
    }

    fn seed(&self) -> u64 {
        self.0.seed()
    }

    fn fight(&self, py: Python, seed: u64, threads: usize) -> Result<String> {
        let pool = pool(threads)?;
        let mut fight = py.detach(|| pool.install(|| self.0.start(seed)))?;
        while fight.ending().is_none() {
            let end = Instant::now() + SLICE;
            let slice = || -> std::result::Result<(), maniple::Error> {
                while fight.step()?.is_some() && Instant::now() < end {}
                Ok(())
            };
            py.detach(|| pool.install(slice))?;
            py.check_signals()?;
        }
        let result = fight.result();
        let armies = result.armies.iter().map(|army| {
            let templates = army.templates.iter().map(
                |own| json!({ "name": own.name, "units": own.units, "survivors": own.survivors }),
            );
            json!({
                "name": army.name, "won": army.won, "units": army.units, "survivors": army.survivors,
                "absent": army.absent, "left": army.left, "margin": army.margin,
                "templates": templates.collect::<Vec<_>>(),
            })
        });
        let report = json!({
            "seed": result.seed,
            "ending": result.ending.map(Ending::name),
            "winner": result.winner().map(|army| &army.name),
            "ticks": result.ticks,
            "game_seconds": result.duration.as_secs_f64(),
            "hits": result.hits,
            "measure": result.measure,
            "armies": armies.collect::<Vec<_>>(),
            "state_hash": format!("{:016x}", result.state_hash),
        });
        Ok(report.to_string())
    }

    /// The sums over the runs from `start` up to `stop` of a study, which is its runs and its seed.
    fn part(
        &self,
        py: Python,
        study: (u64, u64),
        start: u64,
        stop: u64,
        threads: usize,
    ) -> Result<String> {
        let (pool, study) = (pool(threads)?, Study::new(study.0, study.1));
        let part = py.detach(|| pool.install(|| study.run_part(&self.0, start..stop)))?;
        serde_json::to_string(&part).map_err(invalid)
    }

    fn combine(&self, study: (u64, u64), parts: Vec<String>) -> Result<String> {
        let parts = parts.iter().map(|part| serde_json::from_str(part).map_err(invalid));
        let result = Study::new(study.0, study.1).combine(&self.0, parts.collect::<Result<_>>()?);
        let result =
            result.ok_or_else(|| invalid("the parts do not have each run exactly once"))?;
        serde_json::to_string(&result).map_err(invalid)
    }
}
