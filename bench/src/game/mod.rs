//! A whole game at 60 Hz: every system at once, with the host's own work in the timed span.

mod army;
mod battle;
mod netplay;
mod report;

use maniple::{HostError, Parallelism};
use rayon::ThreadPoolBuilder;

use self::battle::{Battle, Frame};
pub use self::netplay::{NetplayReport, NetplaySetup, netplay};
pub use self::report::{FrameTimes, GameReport, SmallWorld};
use crate::statistics::{median, serial_share};

const TICKS_PER_SECOND: usize = 60;

const SMALL_UNITS: usize = 100;
const SMALL_ROUNDS: usize = 101;
const SMALL_TICKS_PER_ROUND: usize = 600;

/// Plays the same battle on one thread and on two, a simulated second of each in turn.
///
/// # Errors
/// There are fewer than two units or no seconds, or the two battles end differently.
pub fn play(units: usize, seconds: usize) -> Result<GameReport, HostError> {
    if units < 2 || seconds == 0 {
        return Err("a game needs at least 2 units and 1 second".into());
    }
    let start = |threads| -> Result<_, HostError> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        let battle = pool.install(|| Battle::new(units, Parallelism::Pool))?;
        Ok((pool, battle, Vec::new()))
    };
    let mut runs = [start(1)?, start(2)?];
    let mut ratios = Vec::new();
    for _ in 0..seconds {
        let [one, two] = runs.each_mut().map(|(pool, battle, frames)| {
            pool.install(|| play_frames(battle, TICKS_PER_SECOND, frames))
        });
        ratios.push(two? / one?);
    }
    let [(_, one, frames_on_one), (_, two, frames)] = runs;
    let per_second =
        |count: fn(&Frame) -> u64| frames.iter().map(count).sum::<u64>() as f64 / seconds as f64;
    Ok(GameReport {
        units,
        ticks: frames.len(),
        effects: two.world.effect_count(),
        projectiles: two.world.flight_count(),
        hits_per_second: per_second(|frame| frame.hits),
        deaths_per_second: per_second(|frame| frame.deaths),
        times: [FrameTimes::of(1, &frames_on_one), FrameTimes::of(2, &frames)],
        serial_share: serial_share(median(ratios).unwrap_or(f64::NAN)),
        checksum: format!("{:016x}", agreed(&one, &two)?),
    })
}

/// Plays a battle of 100 units with and without the pool, in turn.
///
/// Call it from outside any pool, as a game's main thread would: handing work over costs most there.
///
/// # Errors
/// The two battles end differently.
pub fn play_small() -> Result<SmallWorld, HostError> {
    let mut serial = Battle::new(SMALL_UNITS, Parallelism::Serial)?;
    let mut pooled = Battle::new(SMALL_UNITS, Parallelism::Pool)?;
    let mut frames = Vec::new();
    let mut ns_per_tick = |battle: &mut Battle| {
        frames.clear();
        play_frames(battle, SMALL_TICKS_PER_ROUND, &mut frames)
            .map(|seconds| seconds * 1e9 / SMALL_TICKS_PER_ROUND as f64)
    };
    let rounds = (0..SMALL_ROUNDS)
        .map(|_| Ok([ns_per_tick(&mut serial)?, ns_per_tick(&mut pooled)?]))
        .collect::<Result<Vec<_>, HostError>>()?;
    agreed(&serial, &pooled)?;
    let middle =
        |of: fn(&[f64; 2]) -> f64| median(rounds.iter().map(of).collect()).unwrap_or(f64::NAN);
    Ok(SmallWorld {
        units: SMALL_UNITS,
        threads: rayon::current_num_threads(),
        serial_ns: middle(|&[serial, _]| serial),
        pool_ns: middle(|&[_, pooled]| pooled),
        pool_over_serial: middle(|&[serial, pooled]| pooled / serial),
    })
}

/// Appends `count` frames, and returns the seconds that they took.
fn play_frames(
    battle: &mut Battle,
    count: usize,
    frames: &mut Vec<Frame>,
) -> Result<f64, HostError> {
    let mut seconds = 0.0;
    for _ in 0..count {
        let frame = battle.frame()?;
        seconds += frame.total.as_secs_f64();
        frames.push(frame);
    }
    Ok(seconds)
}

fn agreed(first: &Battle, second: &Battle) -> Result<u64, HostError> {
    let dropped = first.world.dropped_events() + second.world.dropped_events();
    match (first.checksum()?, second.checksum()?) {
        _ if dropped > 0 => Err(format!("the log dropped {dropped} events").into()),
        (first, second) if first == second => Ok(first),
        (first, second) => Err(format!("the checksums differ: {first:016x}, {second:016x}").into()),
    }
}
