//! Files of format 1 meet changed defaults and corrected rules.
//!
//! A program that was linked against the first release, commit a189e97, wrote `defaults.save`,
//! `defaults.replay` and `corrected.replay` from `defaults.toml`.

use std::path::{Path, PathBuf};

use maniple::*;

use crate::support::*;

const FIRST: Entity = Entity::from_parts(0, 1).unwrap();
const SECOND_UNIT: Entity = Entity::from_parts(1, 1).unwrap();

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/1").join(name)
}

fn rules() -> String {
    std::fs::read_to_string(path("defaults.toml")).unwrap()
}

/// The save has a `unit` and a `narrow`, and queued hits of 1 by `blow` and of 2 by `spelled`.
fn completions_under(rules: &str) -> (World, Vec<String>) {
    let mut world = world_of(rules);
    world.load(&Save::read(path("defaults.save")).unwrap()).unwrap();
    world.tick(SECOND).unwrap();
    let completions = story_of(&mut world, EventKind::RequestCompleted);
    (world, completions)
}

#[test]
fn a_first_format_save_loses_nothing_to_a_changed_default() {
    let (mut world, completions) = completions_under(&rules());
    assert_eq!(completions, ["damage 1 ok", "damage 2 ok"]);
    for (unit, template, room) in [(FIRST, "unit", 17), (SECOND_UNIT, "narrow", 16)] {
        assert_eq!(world.entity(unit).unwrap().template(), world.id(template));
        let tag = |letter| world.apply(world.tagging(unit, &format!("T.{letter}")));
        assert_eq!(('a'..='q').map(tag).filter(Result::is_ok).count(), room);
    }
}

#[test]
fn an_edit_since_a_first_format_save_still_counts() {
    let edited = rules().replace("blow = { health", "blow = { minimum = 1, health");
    assert_eq!(completions_under(&edited).1, ["damage 1 definition_changed", "damage 2 ok"]);
}

/// The first unit was offered 17 tags, a poison and 40 charms, and the second was drained. Effects
/// went to an unbound actor under a policy, which denied a hit of 50. Then `unit` and `blow` were replaced.
#[test]
fn a_first_format_replay_keeps_its_own_settings() {
    let replay = Replay::read(path("defaults.replay")).unwrap();
    let Playback { ticks, divergence, world, .. } = replay.play().unwrap();
    assert_eq!((ticks, divergence), (2, None));
    let first = world.entity(FIRST).unwrap();
    assert_eq!((first.tags().count(), first.effects().count()), (16, 32));
    assert_eq!(
        [FIRST, SECOND_UNIT].map(|own| world.value(own, "health")),
        [100.0 - 0.1 - 0.1, 0.0]
    );

    assert!(replay.began_with(world_of(&rules()).definitions()));
    assert!(!replay.began_with(world_of(&rules().replace("0.1", "0.2")).definitions()));
}

/// The first unit was killed in tick 1, and an effect healed its corpse in tick 2. A reactor gave the
/// second unit gold for each. That one then took hits of 7 and 11, and was spared one of 50.
#[test]
fn a_first_format_replay_that_meets_a_correction_plays_to_its_end() {
    let Playback { ticks, divergence, world, .. } =
        Replay::read(path("corrected.replay")).unwrap().play().unwrap();
    let divergence = divergence.unwrap();
    assert_eq!((ticks, divergence.tick, divergence.from_earlier_release), (5, 2, true));
    assert!(divergence.to_string().contains("an earlier release recorded"), "{divergence}");
    assert_eq!(
        [FIRST, SECOND_UNIT].map(|own| world.value(own, "health")),
        [0.0, 100.0 - 7.0 - 11.0]
    );
}
