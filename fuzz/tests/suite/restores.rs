//! Saves, checkpoints and replays, on generated scenarios.

use std::time::Duration;

use maniple_fuzz::differential::{self, Failure};
use maniple_fuzz::generate;

use crate::seeds;

#[test]
fn a_run_restored_at_any_tick_continues_to_its_end_with_the_same_events_and_hashes() {
    seeds::for_each(20, |seed| {
        differential::check_restores(&generate::from_seed(seed), seed, usize::MAX)
    });
}

#[test]
fn canary_a_restore_that_moves_the_clock_is_caught() {
    let verdict = differential::check_tampered_restores(&generate::from_seed(0), 0, 1, |world| {
        world.tick(Duration::from_nanos(1)).unwrap();
    });
    assert!(matches!(verdict, Err(Failure::Restored(..))), "{verdict:?}");
}

#[test]
fn a_replay_of_a_run_with_reactors_ends_in_the_same_state() {
    seeds::for_each(30, |seed| differential::check_replay(&generate::from_seed(seed)));
}
