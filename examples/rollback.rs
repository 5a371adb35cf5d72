//! Rollback with `ggrs`. Its SyncTest session rewinds seven frames in every frame, plays them again
//! and compares hashes. Run it with `cargo run --example rollback`.
//!
//! With `-- --forget-dice` the host keeps its random state outside the world, where no checkpoint
//! holds it, and the session reports a mismatch.

use std::time::Duration;

use ggrs::{Config, GgrsRequest, PredictRepeatLast, SessionBuilder};
use maniple::{
    AbilityDefinition, Activate, AttributeDefinition, Checkpoint, DamageDefinition, DeathPolicy,
    Definitions, EffectDefinition, Entity, FixedStep, Hit, HostError, ProjectileDefinition, Query,
    Resource, Spawn, Stacking, TemplateDefinition, World,
};

const FRAMES: u32 = 1000;
const ROLLBACK: usize = 7;
const PLAYERS: usize = 2;
const ARCHERS: usize = 16;

struct Session;

impl Config for Session {
    /// Which archer shoots.
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    /// The checkpoints stay in the game's own ring, so that their buffers are reused.
    type State = ();
    type Address = ();
}

enum Dice {
    InTheWorld(Resource<u64>),
    Forgotten(u64),
}

struct Game {
    world: World,
    dice: Dice,
}

fn definitions() -> Result<Definitions, HostError> {
    let millis = Duration::from_millis;
    let mut game = Definitions::new();
    game.define("health", AttributeDefinition::new().with_min(0.0))?;
    game.define("wound", DamageDefinition::new("health").with_on_death(DeathPolicy::Destroy))?;
    let arrow = ProjectileDefinition::new(40.0, millis(3000)).with_damage(Hit::new("wound", 9.0));
    game.define("arrow", arrow)?;
    game.define("loose", EffectDefinition::new().with_projectile("arrow"))?;
    let bleed = EffectDefinition::new().with_duration(millis(900)).with_period(millis(150));
    game.define(
        "bleed",
        bleed.with_damage(Hit::new("wound", 2.0)).with_stacking(Stacking::new(3)),
    )?;
    let shoot = AbilityDefinition::new().with_cast_time(millis(100)).with_cooldown(millis(200));
    game.define("shoot", shoot.with_target_effect("loose").with_target_effect("bleed"))?;
    let archer = TemplateDefinition::new().with_attribute("health", 100.0).with_position(true);
    game.define("archer", archer.with_ability("shoot"))?;
    Ok(game)
}

impl Game {
    fn roll(&mut self, sides: usize) -> Result<usize, HostError> {
        let next = |state: u64| state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let state = match &mut self.dice {
            Dice::InTheWorld(dice) => {
                let state = next(self.world.resource(*dice)?);
                self.world.set_resource(*dice, state)?;
                state
            }
            Dice::Forgotten(state) => {
                *state = next(*state);
                *state
            }
        };
        Ok((state >> 33) as usize % sides)
    }

    fn advance(&mut self, inputs: impl Iterator<Item = u8>) -> Result<(), HostError> {
        let (archer, shoot) =
            (self.world.definitions().id("archer")?, self.world.definitions().id("shoot")?);
        while self.world.len() < ARCHERS {
            let position = [self.roll(30)? as f32, self.roll(30)? as f32, 0.0];
            self.world.apply(Spawn::new(archer).with_position(position))?;
        }
        let archers: Vec<Entity> =
            self.world.entities(&Query::new()).map(|unit| unit.entity()).collect();
        for input in inputs {
            let (source, target) =
                (archers[usize::from(input) % ARCHERS], archers[self.roll(ARCHERS)?]);
            self.world.queue(Activate::new(source, shoot).with_target(target))?;
        }
        // The delta follows from the world's own count of ticks, so it is rolled back too.
        self.world.tick(FixedStep::default().delta(self.world.ticks()))?;
        Ok(())
    }
}

/// Returns the world at the end, and how often it was rolled back.
fn play(forget_dice: bool) -> Result<(World, u32), HostError> {
    let mut world = World::new(definitions()?);
    let dice = match forget_dice {
        true => Dice::Forgotten(1),
        false => Dice::InTheWorld(world.register_resource("dice", 1)?),
    };
    let (mut game, mut rollbacks) = (Game { world, dice }, 0);
    let mut ring = vec![Checkpoint::new(); ROLLBACK + 2];
    let place = |frame: i32| frame as usize % (ROLLBACK + 2);
    let mut session = SessionBuilder::<Session>::new()
        .with_num_players(PLAYERS)?
        .with_check_distance(ROLLBACK)
        .start_synctest_session()?;
    for frame in 0..FRAMES {
        for player in 0..PLAYERS {
            session.add_local_input(player, (frame as usize * (3 + 2 * player)) as u8)?;
        }
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    game.world.checkpoint(&mut ring[place(frame)])?;
                    cell.save(frame, Some(()), Some(game.world.state_hash().into()));
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    game.world.restore(&ring[place(frame)])?;
                    rollbacks += 1;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    game.advance(inputs.into_iter().map(|(input, _)| input))?
                }
            }
        }
    }
    Ok((game.world, rollbacks))
}

fn main() -> Result<(), HostError> {
    let (world, rollbacks) = play(std::env::args().any(|argument| argument == "--forget-dice"))?;
    let (ticks, hash) = (world.ticks(), world.state_hash());
    println!("{ticks} frames and {rollbacks} rollbacks with no mismatch; the hash is {hash:016x}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thousand_frames_stay_in_sync_through_seven_frames_of_rollback() {
        let (world, rollbacks) = play(false).unwrap();
        assert_eq!((world.ticks(), rollbacks), (1000, 1000 - 8));
        assert!(world.entities(&Query::new()).any(|unit| unit.entity().serial() > 1), "none died");
    }

    #[test]
    fn a_host_value_that_is_left_out_of_the_checkpoint_is_caught() {
        let error = play(true).unwrap_err();
        assert!(matches!(error.downcast_ref(), Some(ggrs::GgrsError::MismatchedChecksum { .. })));
    }
}
