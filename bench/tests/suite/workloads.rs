//! At a small scale, every implementation of a workload agrees, and the workload has the mix that it claims.

use std::ops::Range;

use maniple_bench::Implementation::{self, Bevy, Floor, Hecs, Maniple, TunedBevy};
use maniple_bench::{Settings, Tally, Workload, compare};

/// 5,000 units, 2,000 hits or 1,000 activations a tick, 10,000 effects and 2,000 projectiles.
const SCALE: &str = "0.01";

/// `compare` fails unless all the implementations have one checksum.
fn agreed(workload: Workload, rivals: &[Implementation]) -> Tally {
    let [serial, parallel] = [1, 2].map(|threads| {
        let settings = Settings { threads, rounds: 2, scale: SCALE.parse().unwrap(), only: None };
        compare(workload, settings).unwrap_or_else(|error| panic!("{error}"))
    });
    assert_eq!(serial.checksum, parallel.checksum);
    let built = rivals.iter().copied().filter(|&rival| cfg!(feature = "peers") || rival == Floor);
    assert_eq!(
        serial.implementations().collect::<Vec<_>>(),
        [Maniple].into_iter().chain(built).collect::<Vec<_>>()
    );
    serial.tally
}

#[track_caller]
fn assert_percent(part: u64, whole: u64, expected: Range<f64>) {
    let percent = 100.0 * part as f64 / whole as f64;
    assert!(expected.contains(&percent), "{percent}% is outside {expected:?}");
}

#[test]
fn damage_has_a_few_stale_blocked_and_killing_hits() {
    let tally = agreed(Workload::Damage, &[Bevy, TunedBevy, Hecs, Floor]);
    assert_eq!(tally.hits + tally.failures, tally.completions);
    assert_percent(tally.stale, tally.completions, 0.35..0.65);
    assert_percent(tally.blocked, tally.completions, 2.3..3.7);
    assert_percent(tally.kills, tally.hits, 0.1..0.4);
    assert_eq!(tally.denied, 0);
}

#[test]
fn damage_reactive_kills_with_one_hit_in_seventy_and_denies_one_in_eight() {
    let tally = agreed(Workload::DamageReactive, &[Bevy, TunedBevy, Hecs]);
    // Health starts anywhere up to 2,250, and a hit takes about 33 from a unit with no shield left.
    assert_percent(tally.kills, tally.hits, 1.2..1.8);
    assert_percent(tally.denied, tally.completions, 11.5..13.5);
    assert_percent(tally.dead, tally.completions, 0.01..0.5);
}

#[test]
fn sparse_effects_pulse_once_a_second_across_expiry() {
    let tally = agreed(Workload::PulsesSparse, &[Bevy, TunedBevy, Hecs, Floor]);
    // The run has 720 ticks. An effect first applied in tick t, from 0, pulses (720 - t) / 60 times.
    let applied_by = |tick: u64| 10_000 * tick / 600;
    let pulses =
        (0..600).map(|tick| (applied_by(tick + 1) - applied_by(tick)) * ((720 - tick) / 60));
    assert_eq!(tally.pulses, pulses.sum::<u64>());
}

#[test]
fn mixed_effects_pulse_at_the_mean_of_their_rates() {
    let tally = agreed(Workload::PulsesMixed, &[Bevy, TunedBevy, Hecs]);
    // An effect lives 7 s on average, at 0.95 pulses a second, less half a pulse that it has not yet earned.
    assert_percent(tally.pulses, 61_500, 97.0..103.0);
}

#[test]
fn dense_effects_pulse_in_every_tick() {
    let tally = agreed(Workload::PulsesDense, &[Bevy, TunedBevy, Hecs, Floor]);
    // Each of 10 ticks adds 1,000 effects, then all 10,000 pulse in 6 more.
    assert_eq!(tally.pulses, 55 * 1000 + 6 * 10_000);
}

#[test]
fn nothing_happens_while_idle() {
    assert_eq!(agreed(Workload::Idle, &[Bevy, Floor]), Tally::default());
}

#[test]
fn most_activations_succeed() {
    let tally = agreed(Workload::Abilities, &[Bevy]);
    assert_percent(tally.failures, tally.completions, 2.0..10.0);
    assert_percent(tally.hits, tally.completions, 85.0..98.0);
}

#[test]
fn one_projectile_in_fifty_lands_in_each_tick() {
    let tally = agreed(Workload::Projectiles, &[Bevy, TunedBevy, Hecs]);
    // Few land in the first 40 of the 136 ticks.
    assert_percent(tally.finishes, 2000 * 96, 1.8..2.3);
    assert_percent(tally.impacts, tally.finishes, 95.0..99.9);
}
