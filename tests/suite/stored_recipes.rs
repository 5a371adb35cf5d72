//! From format 2 on, a format's folder also has each recipe, with a replay of its script and a save after
//! each step. So zones, moves, summons, shields and all else that a recipe shows are stored in mid-play.

use std::fs;
use std::path::{Path, PathBuf};

use maniple::scenario::{RunOptions, Runner, Scenario};
use maniple::*;

use crate::stored::folders;

fn scenarios_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).collect()
}

/// The saves of a recipe share one file, each after its length in four bytes.
pub fn write(folder: &Path) {
    fs::create_dir_all(folder.join("recipes")).unwrap();
    for recipe in scenarios_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/abilities")) {
        let path = folder.join("recipes").join(recipe.file_name().unwrap());
        fs::copy(&recipe, &path).unwrap();
        let (scenario, mut saves) = (Scenario::load(&path).unwrap(), Vec::new());
        let mut runner = Runner::new(&scenario, RunOptions::new(), Vec::new());
        runner.world_mut().start_recording().unwrap();
        while runner.step().unwrap() {
            let save = runner.world().save().unwrap();
            saves.extend((save.as_bytes().len() as u32).to_le_bytes());
            saves.extend(save.as_bytes());
        }
        let replay = runner.world_mut().finish_recording().unwrap();
        replay.write(path.with_extension("replay")).unwrap();
        fs::write(path.with_extension("saves"), saves).unwrap();
    }
}

#[test]
fn every_stored_step_of_a_recipe_opens_as_the_state_that_its_script_reaches() {
    for folder in &folders()[1..] {
        let recipes = scenarios_in(&folder.join("recipes"));
        assert!(recipes.len() >= 15, "{folder:?}");
        for path in recipes {
            let scenario = Scenario::load(&path).unwrap();
            let mut runner = Runner::new(&scenario, RunOptions::new(), Vec::new());
            let saves = fs::read(path.with_extension("saves")).unwrap();
            let mut saves = &saves[..];
            while runner.step().unwrap() {
                let length = u32::from_le_bytes(saves.split_off(..4).unwrap().try_into().unwrap());
                let bytes = saves.split_off(..length as usize).unwrap();
                let mut loaded = scenario.ruleset().world();
                loaded.load(&Save::from_bytes(bytes.to_vec()).unwrap()).unwrap();
                assert_eq!(loaded.state_hash(), runner.world().state_hash(), "{path:?}");
            }
            assert_eq!(saves, [0; 0], "{path:?}");

            let playback = Replay::read(path.with_extension("replay")).unwrap().play().unwrap();
            assert!(playback.divergence.is_none(), "{path:?}");
            assert_eq!(playback.world.state_hash(), runner.world().state_hash(), "{path:?}");
        }
    }
}
