use maniple::*;

use crate::battle::*;
use crate::support::*;

#[track_caller]
pub fn assert_plays_back(world: &mut World, ticks: u64) {
    let replay = Replay::from_bytes(world.finish_recording().unwrap().as_bytes()).unwrap();
    let playback = replay.play().unwrap();
    assert_eq!((playback.divergence, playback.ticks), (None, ticks));
    assert_eq!(playback.world.diff(world), None);
}

#[test]
fn a_replay_needs_none_of_the_hosts_code() {
    let mut world = battle_at(4);
    world.react(EventKind::DamageApplied, |world, event| {
        let EventData::DamageApplied(hit) = &event.data else { return Ok(()) };
        if let Some(source) = hit.source {
            _ = world.apply(world.hit("plain", source, 0.25));
            world.queue(world.effect("mend", hit.target))?;
        }
        Ok(())
    });
    world.start_recording().unwrap();
    world.register_policy("peace", DenyIfSame::new(world.id("mana"), "equals")).unwrap();
    world.set_receiver(|_, _| Ok(Reception::Accepted));
    let (age, mend) = (world.register_column("age").unwrap(), world.id("mend"));
    while world.ticks() < TURNS {
        turn(&mut world);
        world.queue(ApplyEffect::to_actor(mend, ActorId(99))).unwrap();
        let pass = |unit: EntityRef, out: &mut Output| {
            out.set(age, unit.get(age).unwrap_or(0_u32) + 1);
            out.set_position([1.0, unit.entity().index() as f32, 0.0]);
            out.apply(ApplyEffect::new(mend, unit.entity()));
            out.queue(ApplyEffect::new(mend, unit.entity()));
        };
        world.calculate(&Query::new(), pass).unwrap();
    }
    world.unregister_policy("peace").unwrap();
    let spawned = world.spawn_many(&Spawn::new(world.id("unit")).with_column(age, 5), 2).unwrap();
    world.unset(spawned[0], age).unwrap();
    world.unload(world.id::<AbilityId>("bolt"));
    world.tick(SECOND).unwrap();
    assert_plays_back(&mut world, TURNS - 4 + 1);
}

#[test]
fn a_replay_follows_a_restore_past_a_failure() {
    let (mut world, mut checkpoint) = (battle_at(2), Checkpoint::new());
    world.checkpoint(&mut checkpoint).unwrap();
    world.start_recording().unwrap();
    turn(&mut world);
    let broken = world.react(EventKind::DamageApplied, |_, _| Err("broken".into()));
    assert_eq!(fault(world.tick(SECOND)), "host_failed");
    world.remove_listener(broken).unwrap();
    world.restore(&checkpoint).unwrap();
    turn(&mut world);
    assert_plays_back(&mut world, 3);
}

#[test]
fn a_replay_names_the_first_tick_that_diverges() {
    let (mut world, [unit]) = game();
    world.start_recording().unwrap();
    let hashes = [1.0, 2.0, 3.125, 4.0].map(|amount| {
        world.queue(world.hit("plain", unit, amount)).unwrap();
        world.tick(SECOND).unwrap();
        world.state_hash()
    });
    let replay = world.finish_recording().unwrap();
    assert!(replay.began_with(world.definitions()));
    assert!(!replay.began_with(world_of(&GAME.replace("amount = 4", "amount = 5")).definitions()));
    let mut bytes = replay.as_bytes().to_vec();
    let place = bytes.windows(4).position(|four| four == 3.125_f32.to_le_bytes()).unwrap();
    bytes[place..place + 4].copy_from_slice(&9.0_f32.to_le_bytes());
    assert!(matches!(Replay::from_bytes(bytes.clone()), Err(SaveError::Corrupted)));
    let playback = Replay::reseal(bytes).unwrap().play().unwrap();
    let Divergence { tick, recorded_hash, played_hash, .. } = playback.divergence.unwrap();
    assert_eq!(
        (tick, recorded_hash, played_hash),
        (3, Some(hashes[2]), playback.world.state_hash())
    );
    assert_eq!(playback.world.value(unit, "health"), 100.0 - 1.0 - 2.0 - 9.0);
}

#[test]
fn a_replay_keeps_the_charges_that_returned_before_a_replacement() {
    let (mut world, [source, target]) = game();
    world.start_recording().unwrap();
    world.apply(world.activation(source, "bolt").with_target(target)).unwrap();
    world.tick(11 * SECOND).unwrap();
    let slower = AbilityDefinition::new().with_charges(Charges::new(2, 60 * SECOND));
    world.replace("bolt", slower).unwrap();
    assert_plays_back(&mut world, 1);
}

#[test]
fn a_resistance_declared_after_its_stage_counts_in_play_and_in_the_replay() {
    let staged = "[damage.staged]\nhealth = 'health'\n\
        stages = [{ op = 'scale', by = 0.5, against = 'Immune' }]";
    let (mut world, [unit]) = game_with(staged);
    let cold = world.declare_tag("Cold").unwrap();
    world.declare_tag("Immune.Cold").unwrap();
    world.start_recording().unwrap();
    world.apply(world.tagging(unit, "Immune.Cold")).unwrap();
    world.apply(world.hit("staged", unit, 10.0).with_damage_type(cold)).unwrap();
    assert_plays_back(&mut world, 0);
    assert_eq!(world.value(unit, "health"), 95.0);
}

#[test]
fn a_replayed_spawn_whose_columns_are_out_of_order_diverges_without_a_panic() {
    let (mut world, []) = game();
    let [first, second] = ["first", "second"].map(|name| world.register_column(name).unwrap());
    world.start_recording().unwrap();
    let spawn = Spawn::new(world.id("unit")).with_column(first, 0xa1_u8).with_column(second, 0xb2);
    world.apply(spawn).unwrap();
    let mut bytes = world.finish_recording().unwrap().as_bytes().to_vec();
    let place = bytes.windows(6).position(|six| six == [0, 1, 0xa1, 1, 1, 0xb2]).unwrap();
    bytes.swap(place, place + 3);
    let playback = Replay::reseal(bytes).unwrap().play().unwrap();
    assert!(playback.divergence.is_some() && playback.world.is_empty());
}
