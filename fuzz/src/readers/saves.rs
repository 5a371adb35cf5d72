//! Saves and replays.
//!
//! The first byte of an input says what the rest is, and which world reads it. The checksum is made
//! right first, or no mutation would get past it.

use std::sync::LazyLock;
use std::time::Duration;

use maniple::scenario::{RunOptions, Runner, Scenario, Tracing};
use maniple::{Destroy, Entity, EventKinds, Parallelism, Query, Replay, Save, World};

use super::Reading;
use crate::{differential, generate};

const WORLDS: u64 = 8;
const REPLAY: u8 = 0x40;
const LOGGED: u8 = 0x80;

static SCENARIOS: LazyLock<Vec<Scenario>> = LazyLock::new(|| {
    let read = |seed| differential::read(&generate::from_seed(seed)).expect("a valid scenario");
    (0..WORLDS).map(read).collect()
});

/// A valid input: a save from somewhere in a generated run, or a replay of the steps that follow.
pub fn sample(seed: u64) -> Vec<u8> {
    let choice = (seed % WORLDS) as u8;
    let scenario = &SCENARIOS[usize::from(choice)];
    let mut runner =
        Runner::new(scenario, RunOptions::new().with_tracing(Tracing::Off), Vec::new());
    for _ in 0..generate::words(seed).next().unwrap_or(0) % scenario.step_count() as u64 {
        runner.step().expect("a vector takes any write");
    }
    if seed % 3 == 2 {
        runner.world_mut().start_recording().expect("a small save");
        (0..20).for_each(|_| _ = runner.step());
        let replay = runner.world_mut().finish_recording().expect("a small replay");
        return [&[REPLAY], replay.as_bytes()].concat();
    }
    [&[choice], runner.world().save().expect("a small save").as_bytes()].concat()
}

/// Reads `input`, and runs what it holds if it is valid.
///
/// # Panics
/// If a refusal changes the world, or a world that was loaded cannot be saved and loaded again.
pub fn read(input: &[u8]) -> Reading {
    let (&choice, bytes) = input.split_first().ok_or("no input")?;
    if choice & REPLAY != 0 {
        _ = Replay::from_bytes(bytes);
        let divergence = Replay::reseal(bytes)?.play()?.divergence;
        return divergence.map_or(Ok(()), |divergence| Err(divergence.to_string().into()));
    }
    let scenario = &SCENARIOS[usize::from(choice) % SCENARIOS.len()];
    let mut world = scenario.ruleset().world();
    world.set_parallelism(Parallelism::Serial);
    _ = Save::from_bytes(bytes);
    let before = world.state_hash();
    world.load(&Save::reseal(bytes)?).inspect_err(|_| assert_eq!(world.state_hash(), before))?;
    if choice & LOGGED != 0 {
        world.log_events(EventKinds::ALL);
    }
    exercise(&mut world, scenario);
    Ok(())
}

/// Ticks through what waits in the world, and then ends all that is in it.
fn exercise(world: &mut World, scenario: &Scenario) {
    for milliseconds in [0, 100, 100, 2000] {
        _ = world.tick(Duration::from_millis(milliseconds));
        world.drain_events().for_each(drop);
    }
    let mut copy = scenario.ruleset().world();
    copy.load(&world.save().expect("a world saves")).expect("its save loads");
    assert_eq!(copy.diff(world), None);
    let entities: Vec<Entity> = world.entities(&Query::new()).map(|unit| unit.entity()).collect();
    for entity in entities {
        _ = world.snapshot(entity);
        world.apply(Destroy::new(entity)).expect("a living entity");
    }
    _ = world.tick(Duration::from_secs(10));
}
