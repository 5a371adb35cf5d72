//! Many battles: how much faster two threads are than one, and whether memory grows with the runs.
//! It fails if the threads gain too little, or if memory grows.

use std::error::Error;
use std::time::Instant;

use maniple::scenario::{Battle, Study};

const LEAST_SPEED_UP: f64 = 1.7;
/// The most that the peak may grow with 100 times the runs. A leak of 8 bytes a run would pass it.
const MOST_GROWTH_KIB: u64 = 512;
const ROUNDS: usize = 9;

/// The most memory that this process has had resident, where the system tells.
fn peak_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

fn main() -> Result<(), Box<dyn Error>> {
    let battle =
        Battle::load(concat!(env!("CARGO_MANIFEST_DIR"), "/src/commands/init/battle.toml"))?;
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pools = [pool(1)?, pool(2)?];

    // Memory comes first, since a peak never falls.
    let duel = battle.duel(["Veteran", "Brute"], 1)?;
    let mut peaks = Vec::new();
    for runs in [1_000, 10_000, 100_000] {
        pools[1].install(|| Study::new(runs, 1).run(&duel))?;
        peaks.extend(peak_kib().inspect(|peak| println!("{runs:>7} duels: a peak of {peak} KiB")));
    }

    let (study, mut ratios) = (Study::new(100, 1), Vec::new());
    for _ in 0..ROUNDS {
        let [(one, slow), (two, fast)] = pools.each_ref().map(|pool| {
            let started = Instant::now();
            (pool.install(|| study.run(&battle)), started.elapsed().as_secs_f64())
        });
        if one? != two? {
            return Err("the results depend on the threads".into());
        }
        println!("{} battles: {slow:.3} s on one thread, {fast:.3} s on two", study.runs());
        ratios.push(slow / fast);
    }
    ratios.sort_by(f64::total_cmp);
    let median = ratios[ROUNDS / 2];
    println!(
        "two threads are {median:.2} times as fast ({:.2} to {:.2})",
        ratios[0],
        ratios[ROUNDS - 1]
    );

    if matches!(peaks[..], [first, .., last] if last > first + MOST_GROWTH_KIB) {
        return Err("memory grows with the runs".into());
    }
    if median < LEAST_SPEED_UP {
        return Err(format!("two threads should be {LEAST_SPEED_UP} times as fast").into());
    }
    Ok(())
}
