//! Plays in real time, and patches the game whenever the file of its rules changes.

use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, thread};

use maniple::{Entity, FixedStep, HostError, PatchReport, World, load_definitions};

use crate::game::{self, HERO, Input};
use crate::{FRAMES, SEED, inputs};

struct RulesFile {
    path: PathBuf,
    /// What it held when it was last read.
    bytes: Vec<u8>,
}

impl RulesFile {
    /// Patches `world` if the file has changed. After an error the world has its old rules.
    fn reload(&mut self, world: &mut World) -> Option<Result<PatchReport, HostError>> {
        // An editor may remove the file for a moment as it saves.
        self.bytes = fs::read(&self.path).ok().filter(|bytes| *bytes != self.bytes)?;
        Some(patch(world, &self.path))
    }
}

fn patch(world: &mut World, path: &Path) -> Result<PatchReport, HostError> {
    let rules = load_definitions(path)?;
    // The game's code asks for names too, so one frame is tried on a world of its own.
    game::frame(&mut game::start(rules.clone(), SEED)?, Some([1.0, 0.0, 0.0]))?;
    Ok(world.patch(rules)?)
}

/// Plays a frame, and returns the hero. The game starts again if the hero has fallen, or if the frame
/// fails, as when an edit leaves no room for the next wave.
fn advance(world: &mut World, input: Input) -> Result<Entity, HostError> {
    match game::frame(world, input).map(|()| world.bound_entity(HERO)) {
        Ok(Some(hero)) => return Ok(hero),
        Ok(None) => println!("starting again: the hero has fallen"),
        Err(error) => println!("starting again: {error}"),
    }
    *world = game::start(world.definitions().clone(), SEED)?;
    Ok(world.bound_entity(HERO).ok_or("the game has no hero")?)
}

/// Plays until it is interrupted.
pub fn play(path: PathBuf) -> Result<(), HostError> {
    let mut world = game::start(load_definitions(&path)?, SEED)?;
    println!("Edit {} while the game runs. Ctrl-C ends it.", path.display());
    let mut file = RulesFile { bytes: fs::read(&path)?, path };
    let (inputs, mut due) = (inputs(), Instant::now());
    for (frame, delta) in FixedStep::default().enumerate() {
        match (frame % 15 == 0).then(|| file.reload(&mut world)).flatten() {
            Some(Ok(report)) => println!("patched: {report}"),
            Some(Err(error)) => println!("kept the old rules: {error}"),
            None => {}
        }
        let hero = advance(&mut world, inputs[frame % FRAMES])?;
        if frame % 60 == 0 {
            println!("{} entities, hero {:?}", world.len(), world.attribute_snapshot(hero)?.values);
        }
        due += delta;
        thread::sleep(due.saturating_duration_since(Instant::now()));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use maniple::Query;

    use super::*;

    #[test]
    fn an_edit_of_the_file_reaches_the_living_and_a_bad_one_leaves_the_game_running() {
        let text = include_str!("rules.toml");
        let path = std::env::temp_dir().join(format!("horde-{}.toml", std::process::id()));
        let mut file = RulesFile { path: path.clone(), bytes: text.into() };
        let mut world = game::start(crate::rules().unwrap(), SEED).unwrap();
        let speed = world.definitions().id("speed").unwrap();
        let mut edit = |old: &str, new: &str| {
            game::frame(&mut world, None).unwrap();
            fs::write(&path, text.replace(old, new)).unwrap();
            let is_patched = file.reload(&mut world).map(|result| result.is_ok());
            let ghoul = world.entities(&Query::new().with_attribute(speed)).next();
            (is_patched, ghoul.and_then(|ghoul| ghoul.attribute(speed)))
        };
        assert_eq!(edit("", ""), (None, Some(3.0)));
        assert_eq!(edit("speed = 3,", "speed = 5,"), (Some(true), Some(5.0)));
        assert_eq!(edit("speed = 3,", "speed = ,"), (Some(false), Some(5.0)));
        assert_eq!(edit("speed = 3,", "sped = 4,"), (Some(false), Some(5.0)));
        assert_eq!(edit("templates.ghoul", "templates.zombie"), (Some(false), Some(5.0)));
        assert_eq!(edit("speed = 3,", "speed = 4,"), (Some(true), Some(4.0)));

        // One wave fits under this limit, and the second does not.
        assert_eq!(edit("damage.wound", "limits.entities = 20\ndamage.wound").0, Some(true));
        (0..130).for_each(|_| _ = advance(&mut world, None).unwrap());
        assert!(world.ticks() < 130);
        fs::remove_file(path).unwrap();
    }
}
