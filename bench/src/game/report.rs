//! What a game measured, as JSON or as text.

use std::fmt;
use std::time::Duration;

use maniple::Phase;
use serde::Serialize;

use super::battle::Frame;
use crate::statistics::{median, percentile, speedup};

/// The measurements of one battle on one thread and on two.
#[derive(Debug, Serialize)]
pub struct GameReport {
    /// How many units live at the start of every tick.
    pub units: usize,
    /// How many ticks were timed on each thread count.
    pub ticks: usize,
    /// The live effect instances at the end.
    pub effects: usize,
    /// The projectiles in flight at the end.
    pub projectiles: usize,
    /// Hits that landed, in each simulated second.
    pub hits_per_second: f64,
    /// Units that were destroyed and replaced, in each simulated second.
    pub deaths_per_second: f64,
    /// On one thread, then on two.
    pub times: [FrameTimes; 2],
    /// By Amdahl's law, from the median ratio of the two times for a simulated second.
    pub serial_share: f64,
    /// The same on both thread counts.
    pub checksum: String,
}

/// The times of a whole pass through the game loop on one thread count.
#[derive(Debug, Serialize)]
pub struct FrameTimes {
    /// The size of the thread pool.
    pub threads: usize,
    /// The median tick.
    pub median_ms: f64,
    /// The tick that 99% do not exceed.
    pub p99_ms: f64,
    /// The slowest tick.
    pub worst_ms: f64,
    /// The mean time of the host's pass, each phase, and the host's upkeep.
    pub parts_ms: Vec<(&'static str, f64)>,
    /// The mean in the host's pass and the tick. 0 unless the counting allocator is installed.
    pub allocations_per_tick: f64,
    /// The same while the host reads the log, and builds and applies its `Spawn` requests.
    pub upkeep_allocations_per_tick: f64,
}

impl FrameTimes {
    pub(super) fn of(threads: usize, frames: &[Frame]) -> Self {
        let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
        let count = frames.len() as f64;
        let mean =
            |part: &dyn Fn(&Frame) -> Duration| milliseconds(frames.iter().map(part).sum()) / count;
        let mut parts_ms = vec![("host pass", mean(&|frame| frame.host_pass))];
        for &phase in Phase::ALL {
            parts_ms.push((phase.name(), mean(&|frame| frame.report.time(phase))));
        }
        parts_ms.push(("log and spawns", mean(&|frame| frame.upkeep)));
        let per_tick = |of: fn(&Frame) -> u64| frames.iter().map(of).sum::<u64>() as f64 / count;
        let totals = || frames.iter().map(|frame| milliseconds(frame.total)).collect();
        Self {
            threads,
            median_ms: median(totals()).unwrap_or(f64::NAN),
            p99_ms: percentile(totals(), 99).unwrap_or(f64::NAN),
            worst_ms: percentile(totals(), 100).unwrap_or(f64::NAN),
            parts_ms,
            allocations_per_tick: per_tick(|frame| frame.allocations),
            upkeep_allocations_per_tick: per_tick(|frame| frame.upkeep_allocations),
        }
    }
}

impl fmt::Display for GameReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { units, ticks, effects, projectiles, checksum, times: [one, two], .. } = self;
        writeln!(formatter, "{units} units, {ticks} ticks at 60 Hz, checksum {checksum}")?;
        writeln!(
            formatter,
            "{effects} effects, {projectiles} projectiles; each second {:.0} hits, {:.0} deaths and spawns\n",
            self.hits_per_second, self.deaths_per_second
        )?;
        writeln!(formatter, "{:<32} {:>9} {:>9}", "ms in a tick", "1 thread", "2 threads")?;
        let mut row = |name: &str, of: &dyn Fn(&FrameTimes) -> f64| {
            writeln!(formatter, "{name:<32} {:>9.3} {:>9.3}", of(one), of(two))
        };
        row("median", &|times| times.median_ms)?;
        row("p99", &|times| times.p99_ms)?;
        row("worst", &|times| times.worst_ms)?;
        for (place, (name, _)) in one.parts_ms.iter().enumerate() {
            row(&format!("  {name}"), &|times| times.parts_ms[place].1)?;
        }

        row("p99 / median", &|times| times.p99_ms / times.median_ms)?;
        row("allocations: host pass and tick", &|times| times.allocations_per_tick)?;
        row("allocations: log and spawns", &|times| times.upkeep_allocations_per_tick)?;
        let [four, eight] = [4, 8].map(|threads| speedup(self.serial_share, threads));
        write!(
            formatter,
            "\nEstimates: {:.0}% serial, so 4 threads would be {four:.2}x as fast as one, and 8 {eight:.2}x.",
            self.serial_share * 100.0
        )
    }
}

/// What a pool costs a world that is too small to use it.
#[derive(Debug, Serialize)]
pub struct SmallWorld {
    /// The size of the world.
    pub units: usize,
    /// The size of the pool.
    pub threads: usize,
    /// The median round's time for a tick with `Parallelism::Serial`.
    pub serial_ns: f64,
    /// The same with `Parallelism::Pool`.
    pub pool_ns: f64,
    /// The median of each round's ratio.
    pub pool_over_serial: f64,
}

impl fmt::Display for SmallWorld {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { units, threads, serial_ns, pool_ns, pool_over_serial } = self;
        write!(
            formatter,
            "{units} units: {serial_ns:.0} ns a tick with no pool, {pool_ns:.0} ns with a pool of {threads} ({pool_over_serial:.3}x as long)."
        )
    }
}
