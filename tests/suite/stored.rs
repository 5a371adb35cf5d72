//! What earlier releases stored still opens. `tests/stored` has a folder for each format, with the
//! definitions of that time. Nothing in it is ever edited.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use maniple::*;

use crate::support::*;
use crate::{battle, mechanisms, stored_recipes};

const SCENES: [&str; 2] = ["battle", "mechanisms"];
/// How many ticks each replay has.
const TICKS: u64 = 12;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored")
}

/// The folder of each format. Today's is a temporary one until `WRITE_FIXTURES` has kept it.
pub fn folders() -> &'static [PathBuf] {
    static FOLDERS: OnceLock<Vec<PathBuf>> = OnceLock::new();
    FOLDERS.get_or_init(|| {
        let mut folders =
            Vec::from_iter((1..=format_of_today()).map(|format| root().join(format.to_string())));
        let today = folders.last_mut().unwrap();
        if !today.exists() {
            if std::env::var_os("WRITE_FIXTURES").is_none() {
                *today = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stored");
            }
            write(today);
            stored_recipes::write(today);
        }
        folders
    })
}

fn format_of_today() -> u32 {
    u32::from_le_bytes(world_of("").save().unwrap().as_bytes()[8..12].try_into().unwrap())
}

/// Each scene has a save from the middle of play, a replay from there on, and a save of its end.
fn write(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    let scene = |name: &str, toml, world: &mut World, turn: &dyn Fn(&mut World)| {
        let path = |extension| folder.join(format!("{name}.{extension}"));
        fs::write(path("toml"), toml).unwrap();
        (0..2).for_each(|_| turn(world));
        world.save().unwrap().write(path("start.save")).unwrap();
        world.start_recording().unwrap();
        (0..TICKS).for_each(|_| turn(world));
        world.finish_recording().unwrap().write(path("replay")).unwrap();
        world.save().unwrap().write(path("end.save")).unwrap();
    };
    scene(SCENES[0], GAME, &mut battle::battle(), &|world| _ = battle::turn(world));
    let (mut world, units) = mechanisms::skirmish();
    scene(SCENES[1], mechanisms::MECHANISMS, &mut world, &|world| {
        _ = mechanisms::turn(world, units)
    });

    let (mut world, [hero, target]) = game();
    world.apply(world.setting(hero, "health", 37.5)).unwrap();
    world.apply(world.activation(hero, "bolt").with_target(target)).unwrap();
    world.apply(world.tagging(hero, "State.Marked")).unwrap();
    let entity = serde_json::to_string_pretty(&world.snapshot(hero).unwrap());
    let attributes = serde_json::to_string_pretty(&world.attribute_snapshot(hero).unwrap());
    fs::write(folder.join("entity.json"), entity.unwrap()).unwrap();
    fs::write(folder.join("attributes.json"), attributes.unwrap()).unwrap();
}

fn world_in(folder: &Path, scene: &str) -> World {
    World::new(load_definitions(folder.join(format!("{scene}.toml"))).unwrap())
}

#[test]
fn every_stored_replay_plays_to_the_state_of_its_last_save() {
    for folder in folders() {
        for scene in SCENES {
            let path = |extension| folder.join(format!("{scene}.{extension}"));
            let mut playback = Replay::read(path("replay")).unwrap().play().unwrap();
            // In format 1 a refused hit gave its dice back, and this scene has one in tick 5.
            let corrected = (folder.ends_with("1") && scene == "mechanisms").then_some(5);
            let diverged = playback.divergence.as_ref().map(|divergence| divergence.tick);
            assert_eq!((diverged, playback.ticks), (corrected, TICKS), "{scene}");

            let mut loaded = world_in(folder, scene);
            loaded.load(&Save::read(path("start.save")).unwrap()).unwrap();
            assert_eq!(loaded.ticks() + TICKS, playback.world.ticks());
            assert!(loaded.effect_count() > 0 && loaded.flight_count() > 0, "{scene}");

            let hash = playback.world.state_hash();
            playback.world.load(&Save::read(path("end.save")).unwrap()).unwrap();
            assert_eq!(playback.world.state_hash() == hash, corrected.is_none(), "{scene}");
        }
    }
}

#[test]
fn every_stored_snapshot_restores_whole() {
    for folder in folders() {
        let text = |name| fs::read_to_string(folder.join(name)).unwrap();
        let entity: EntitySnapshot = serde_json::from_str(&text("entity.json")).unwrap();
        let values: AttributeSnapshot = serde_json::from_str(&text("attributes.json")).unwrap();
        let mut world = world_in(folder, SCENES[0]);
        let [first, second] = [(); 2].map(|()| world.spawn(world.id("unit")).unwrap());
        world.apply(RestoreState::new(first, entity.clone())).unwrap();
        world.apply(RestoreAttributes::new(second, values.clone())).unwrap();

        assert_eq!(world.snapshot(first).unwrap(), entity);
        assert_eq!(world.attribute_snapshot(second).unwrap(), values);
        assert_eq!([first, second].map(|unit| world.value(unit, "health")), [37.5; 2]);
        let first = world.entity(first).unwrap();
        assert!(first.has_tag(world.id("State.Marked")));
        assert_eq!(first.ability(world.id("bolt")).unwrap().charges, Some(1));
    }
}
