use maniple::Parallelism;
use maniple_bench::{Case, Race, Row, Setup};
use serde_json::Value;

/// The race fails unless every case reaches its known checksum.
fn race(name: &str) -> Vec<Value> {
    let setup = Setup { parallelism: Parallelism::Pool, ..Setup::counted() };
    let race = Race { setup, threads: vec![2], rounds: 1, baseline: None };
    let times = Row::matching(name).unwrap().into_iter().flat_map(|row| race.run(&row).unwrap());
    times.map(|times| serde_json::from_str(&times.json()).unwrap()).collect()
}

fn count_with(lines: &[Value], ratio: &str) -> usize {
    lines.iter().filter(|line| line[ratio].is_f64()).count()
}

#[test]
fn the_srd_battle_is_set_beside_its_rules_by_hand() {
    let lines = race("srd");
    assert_eq!(count_with(&lines, "vs_floor"), 1);
    assert_eq!(count_with(&lines, "vs_bevy"), usize::from(cfg!(feature = "peers")));
}

#[test]
fn the_demo_reaches_its_checksum() {
    assert_eq!(count_with(&race("demo"), "ns_per_op"), 1);
}

#[test]
fn eight_spellings_are_set_beside_the_plain_hit() {
    assert_eq!(count_with(&race("hit"), "vs_plain"), 8);
}

#[test]
fn steering_ends_as_it_does_on_a_vec() {
    assert_eq!(count_with(&race("steer"), "vs_floor"), 2);
}

#[test]
fn each_search_is_set_beside_a_smaller_one() {
    assert_eq!(count_with(&race("nearest"), "growth"), 6);
}

#[test]
fn a_wrong_checksum_is_refused() {
    assert!(Case::Demo.verify(&Setup::counted(), 1).is_err());
}
