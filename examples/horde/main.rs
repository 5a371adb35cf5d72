//! The horde game of docs/tutorial.md. A player plays it, and a spectator gets each input five frames
//! late and rolls back. Both end in the same state. Run it with `cargo run --example horde`.
//!
//! With `-- --live [FILE]` it plays in real time instead, and reloads its rules when their file changes.

mod game;
mod live;

use game::{HERO, Input};
use maniple::scenario::{Format, parse_definitions};
use maniple::{Checkpoint, Definitions, HostError, Save, World};

const FRAMES: usize = 600;
const DELAY: usize = 5;
const SEED: u64 = 7;

fn rules() -> Result<Definitions, HostError> {
    Ok(parse_definitions(include_str!("rules.toml"), Format::Toml)?)
}

/// A shot every 75 frames, to each side in turn.
fn inputs() -> Vec<Input> {
    let sides = [[6.0, 0.0, 0.0], [0.0, 6.0, 0.0], [-6.0, 0.0, 0.0], [0.0, -6.0, 0.0]];
    (0..FRAMES).map(|frame| (frame % 75 == 0).then(|| sides[frame / 75 % 4])).collect()
}

fn play(inputs: &[Input]) -> Result<World, HostError> {
    let mut world = game::start(rules()?, SEED)?;
    for &input in inputs {
        game::frame(&mut world, input)?;
    }
    Ok(world)
}

/// Guesses that the player does nothing. Returns the world, and how often the guess was wrong.
fn watch(inputs: &[Input]) -> Result<(World, u32), HostError> {
    let (mut world, mut rollbacks) = (game::start(rules()?, SEED)?, 0);
    let mut ring = vec![Checkpoint::new(); DELAY];
    let mut known = vec![None; inputs.len()];
    for now in 0..inputs.len() + DELAY {
        if let Some(late) = now.checked_sub(DELAY)
            && known[late] != inputs[late]
        {
            known[late] = inputs[late];
            world.restore(&ring[late % DELAY])?;
            rollbacks += 1;
        }
        for frame in world.ticks() as usize..inputs.len().min(now + 1) {
            world.checkpoint(&mut ring[frame % DELAY])?;
            game::frame(&mut world, known[frame])?;
        }
    }
    Ok((world, rollbacks))
}

fn main() -> Result<(), HostError> {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == "--live") {
        let own = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/horde/rules.toml");
        return live::play(arguments.next().unwrap_or(own.into()).into());
    }
    let player = play(&inputs())?;
    let (spectator, rollbacks) = watch(&inputs())?;
    let mut loaded = World::new(rules()?);
    loaded.load(&Save::from_bytes(spectator.save()?.as_bytes())?)?;

    println!("{FRAMES} frames and {rollbacks} rollbacks");
    for (name, world) in [("player", &player), ("spectator", &spectator), ("save", &loaded)] {
        let hero = world.bound_entity(HERO).ok_or("the hero has fallen")?;
        let experience = world.attribute(hero, world.definitions().id("experience")?)?;
        println!("{name:>9}: {experience} experience, hash {:016x}", world.state_hash());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spectator_rolls_back_for_each_shot_and_ends_as_the_player_does() {
        let (spectator, rollbacks) = watch(&inputs()).unwrap();
        assert_eq!(rollbacks, 600 / 75);
        assert_eq!(spectator.diff(&play(&inputs()).unwrap()), None);
        assert_ne!(spectator.state_hash(), play(&[None; FRAMES]).unwrap().state_hash());
    }

    #[test]
    fn every_ghoul_that_is_gone_has_paid_its_bounty() {
        let world = play(&inputs()).unwrap();
        let (hero, experience) = (world.bound_entity(HERO), world.definitions().id("experience"));
        let ghouls =
            maniple::Query::new().with_attribute(world.definitions().id("bounty").unwrap());
        let fallen = 5 * 12 - world.entities(&ghouls).count();
        assert!(fallen >= 3);
        assert_eq!(world.attribute(hero.unwrap(), experience.unwrap()), Ok(5.0 * fallen as f32));
    }
}
