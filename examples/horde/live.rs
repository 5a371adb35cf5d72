//! Plays in real time, and patches the game whenever the file of its rules changes.

use std::path::PathBuf;
use std::time::Instant;
use std::{fs, thread};

use maniple::scenario::{Format, parse_definitions};
use maniple::{FixedStep, HostError, PatchReport, World, load_definitions};

use crate::game::{self, HERO};
use crate::{FRAMES, SEED, inputs};

struct RulesFile {
    path: PathBuf,
    /// What it held when it was last read.
    text: String,
}

impl RulesFile {
    /// Patches `world` if the file has changed. After an error the world has its old rules.
    fn reload(&mut self, world: &mut World) -> Option<Result<PatchReport, HostError>> {
        // An editor may remove the file for a moment as it saves.
        self.text = fs::read_to_string(&self.path).ok().filter(|text| *text != self.text)?;
        Some(patch(world, &self.text))
    }
}

fn patch(world: &mut World, text: &str) -> Result<PatchReport, HostError> {
    let rules = parse_definitions(text, Format::Toml)?;
    // The game's code asks for names too, so one frame is tried on a world of its own.
    game::frame(&mut game::start(rules.clone(), SEED)?, Some([1.0, 0.0, 0.0]))?;
    Ok(world.patch(rules)?)
}

/// Plays until it is interrupted. When the hero falls, the game starts again.
pub fn play(path: PathBuf) -> Result<(), HostError> {
    let mut world = game::start(load_definitions(&path)?, SEED)?;
    println!("Edit {} while the game runs. Ctrl-C ends it.", path.display());
    let mut file = RulesFile { text: fs::read_to_string(&path)?, path };
    let (inputs, mut due) = (inputs(), Instant::now());
    for (frame, delta) in FixedStep::default().enumerate() {
        match (frame % 15 == 0).then(|| file.reload(&mut world)).flatten() {
            Some(Ok(report)) => println!("patched: {report}"),
            Some(Err(error)) => println!("kept the old rules: {error}"),
            None => {}
        }
        game::frame(&mut world, inputs[frame % FRAMES])?;
        match world.bound_entity(HERO) {
            None => world = game::start(world.definitions().clone(), SEED)?,
            Some(hero) if frame % 60 == 0 => {
                println!(
                    "{} entities, hero {:?}",
                    world.len(),
                    world.attribute_snapshot(hero)?.values
                )
            }
            Some(_) => {}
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
        let mut file = RulesFile { path: path.clone(), text: text.into() };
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
        fs::remove_file(path).unwrap();
    }
}
