//! JSON is read alike whatever features of `serde_json` the host's build enables. `.ci/run` runs
//! these tests a second time, with `arbitrary_precision` and `preserve_order`.

use std::path::Path;
use std::time::Duration;

use maniple::scenario::{Format, parse_definitions};
use maniple::*;

/// It has a fraction in each kind of value that can be a number or something else.
const GAME: &str = r#"{
    "attributes": { "health": { "min": 0.5, "max": 99.5 } },
    "templates": { "orc": { "attributes": { "health": 1e2 } } },
    "damage": { "venom": { "health": "health", "crit_chance": 0.5, "crit_multiplier": 1.5 } },
    "effects": { "poison": {
        "duration": 2.5, "period": 0.5, "damage": { "definition": "venom", "amount": 2.5 },
        "changes": [{ "attribute": "health", "magnitude": { "of": null, "base": -0.25 } }]
    } }
}"#;
/// Five pulses, each of a change and a critical hit.
const HEALTH_AFTER_POISON: f32 = 99.5 - 5.0 * (0.25 + 2.5 * 1.5);

fn poisoned_orc() -> (World, Entity) {
    let mut world = World::new(parse_definitions(GAME, Format::Json).unwrap());
    let orc = world.spawn(world.definitions().id("orc").unwrap()).unwrap();
    let poison = world.definitions().id("poison").unwrap();
    world.apply(ApplyEffect::new(poison, orc).with_crit_roll(0.25)).unwrap();
    (world, orc)
}

fn health(world: &World, entity: Entity) -> f32 {
    world.attribute(entity, world.definitions().id("health").unwrap()).unwrap()
}

#[test]
#[ignore = "it proves that the run with the features has them"]
fn the_features_are_on() {
    let text = r#"{"b":1.10,"a":0}"#;
    assert_eq!(serde_json::from_str::<serde_json::Value>(text).unwrap().to_string(), text);
}

#[test]
fn a_json_file_with_fractions_opens() {
    let (mut world, orc) = poisoned_orc();
    world.tick(Duration::from_secs(3)).unwrap();
    assert_eq!(health(&world, orc), HEALTH_AFTER_POISON);
}

#[test]
fn a_game_loads_its_own_save_and_plays_its_own_replay() {
    let (mut world, orc) = poisoned_orc();
    let (save, mut loaded) = (world.save().unwrap(), World::new(world.definitions().clone()));
    loaded.load(&save).unwrap();
    world.start_recording().unwrap();
    for world in [&mut world, &mut loaded] {
        world.tick(Duration::from_secs(3)).unwrap();
    }
    let playback = world.finish_recording().unwrap().play().unwrap();
    assert_eq!(playback.divergence, None);
    assert_eq!([health(&loaded, orc), health(&playback.world, orc)], [HEALTH_AFTER_POISON; 2]);
}

#[test]
fn stored_replays_play_with_the_hashes_that_were_recorded() {
    for (scene, ticks) in [("battle", 12), ("defaults", 2), ("siege", 7)] {
        let path = format!("tests/stored/1/{scene}.replay");
        let replay = Replay::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
        let playback = replay.play().unwrap();
        assert_eq!((playback.divergence, playback.ticks), (None, ticks), "{scene}");
    }
}

#[test]
fn the_hosts_own_parser_reads_fractions_as_numbers() {
    macro_rules! reads {
        ($text:expr, $expected:expr) => {
            assert_eq!(serde_json::from_str($text).ok(), Some($expected));
            assert_eq!(serde_json::from_value($text.parse().unwrap()).ok(), Some($expected));
        };
    }
    reads!("2.40", Span::Fixed(Duration::from_millis(2400)));
    reads!("5e-1", NumberOrAttribute::Number(0.5));
    reads!("-0.25", Magnitude::from(-0.25));
    reads!("100000000000000000000", Magnitude::from(1e20));
    reads!("-100000000000000000000", Magnitude::from(-1e20));
    let table = r#"{ "scale": 0.5, "of": "source.might" }"#;
    reads!(table, Span::Sampled(Magnitude::source("might").with_scale(0.5)));
}

#[test]
fn a_bad_number_or_table_is_refused_with_its_place() {
    for (good, bad, message) in [
        ("99.5", "1e999", ":2: not valid JSON: number out of range"),
        ("\"of\"", "\"off\"", ":7: effects.poison.changes.0.magnitude.off: unknown key `off`"),
        ("99.5", "{ \"of\": 1 }", ":2: attributes.health.max: expected a number or the name"),
    ] {
        let error = parse_definitions(&GAME.replace(good, bad), Format::Json).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
    let error = serde_json::from_str::<Magnitude>("1e999").unwrap_err();
    assert!(error.to_string().starts_with("number out of range"), "{error}");
}
