//! A recording is never lost: to its size, to rollback, to a failure or to a second start.

use maniple::*;

use crate::replays::assert_plays_back;
use crate::support::*;

fn strike_and_tick(world: &mut World, target: Entity) {
    world.queue(world.hit("plain", target, 0.25)).unwrap();
    world.tick(SECOND).unwrap();
}

#[test]
fn a_second_start_does_not_drop_the_first_recording() {
    let (mut world, [orc]) = game();
    for _ in 0..2 {
        world.start_recording().unwrap();
        strike_and_tick(&mut world, orc);
    }
    assert_plays_back(&mut world, 2);
}

#[test]
fn a_recording_past_its_capacity_keeps_the_ticks_that_fit() {
    let record = |ticks, capacity| {
        let (mut world, [orc]) = game();
        world.set_recording_capacity(capacity);
        world.start_recording()?;
        (0..ticks).for_each(|_| strike_and_tick(&mut world, orc));
        Ok::<_, SaveError>((world.finish_recording()?, orc))
    };
    let (whole, _) = record(5, u64::MAX).unwrap();
    assert!(!whole.is_cut_short());

    let (cut, orc) = record(50, whole.as_bytes().len() as u64).unwrap();
    let Playback { ticks, divergence, world, .. } = cut.play().unwrap();
    assert_eq!((cut.is_cut_short(), ticks, divergence), (true, 5, None));
    assert_eq!(world.value(orc, "health"), 100.0 - 5.0 * 0.25);
    assert!(matches!(record(1, 100), Err(SaveError::TooLarge { limit: 100, .. })));
}

/// Each frame goes back two ticks and plays three. Returns the size of the replay.
fn record_rollbacks<C>(
    frames: u64,
    copy: impl Fn(&World) -> C,
    go_back: impl Fn(&mut World, &C),
) -> usize {
    let (mut world, units) = game::<200>();
    let mut copies = vec![copy(&world)];
    world.start_recording().unwrap();
    for frame in 0..frames as usize {
        // The first copy is from before the recording, and is used again and again.
        go_back(&mut world, &copies[if frame % 4 == 0 { 0 } else { copies.len() - 3 }]);
        for target in &units[frame..frame + 3] {
            strike_and_tick(&mut world, *target);
            copies.push(copy(&world));
        }
    }
    let replay = world.finish_recording().unwrap();
    let playback = replay.play().unwrap();
    assert_eq!((playback.divergence, playback.ticks), (None, 3 * frames));
    assert_eq!(playback.world.diff(&world), None);
    replay.as_bytes().len()
}

#[test]
fn a_rollback_adds_no_save_to_a_recording() {
    let checkpoint = |world: &World| {
        let mut checkpoint = Checkpoint::new();
        world.checkpoint(&mut checkpoint).unwrap();
        checkpoint
    };
    let restoring = |frames| record_rollbacks(frames, checkpoint, |w, to| w.restore(to).unwrap());
    let loading =
        |frames| record_rollbacks(frames, |w| w.save().unwrap(), |w, to| w.load(to).unwrap());
    let save = game::<200>().0.save().unwrap().as_bytes().len();
    assert!(restoring(11) - restoring(1) < save / 4);
    assert!(loading(11) - loading(1) < save / 4);
}

#[test]
fn a_recording_follows_definitions_back_and_forth_through_restores() {
    let (mut world, [orc]) = game();
    let [mut early, mut late] = [Checkpoint::new(), Checkpoint::new()];
    let harsh = |minimum| DamageDefinition::new("health").with_minimum(minimum);
    world.start_recording().unwrap();
    world.checkpoint(&mut early).unwrap();
    world.replace("plain", harsh(7.0)).unwrap();
    world.checkpoint(&mut late).unwrap();
    world.restore(&early).unwrap();
    world.replace("plain", harsh(9.0)).unwrap();
    strike_and_tick(&mut world, orc);
    world.restore(&late).unwrap();
    strike_and_tick(&mut world, orc);
    assert_eq!(world.value(orc, "health"), 93.0);
    assert_plays_back(&mut world, 2);
}

#[test]
fn a_recording_follows_a_load_that_brings_a_definition() {
    let (mut world, [orc]) = game();
    world.apply(world.effect("poison", orc)).unwrap();
    let mut edited = world_of(&GAME.replace("amount = 4", "amount = 10"));
    edited.start_recording().unwrap();
    edited.load(&world.save().unwrap()).unwrap();
    let later = edited.replace("poison", EffectDefinition::new()).unwrap();
    edited.apply(ApplyEffect::new(later, orc)).unwrap();
    edited.tick(SECOND).unwrap();
    assert_eq!(edited.value(orc, "health"), 96.0);
    assert_plays_back(&mut edited, 1);
}

fn is_third(event: &Event) -> bool {
    matches!(&event.data, EventData::DamageApplied(hit) if hit.requested == 3.0)
}

#[test]
fn the_tick_in_which_host_code_failed_is_kept() {
    type Breakage = fn(&mut World);
    let breakages: [(&str, Breakage); 6] = [
        ("out of ink", |world| {
            world.react(EventKind::DamageApplied, |_, event| {
                if is_third(event) { Err("out of ink".into()) } else { Ok(()) }
            });
        }),
        ("panic: blind", |world| {
            world.observe(EventKinds::ALL, |_, event| assert!(!is_third(event), "blind"));
        }),
        ("panic: nested", |world| {
            world.observe(EventKind::TagChanged, |_, _| panic!("nested"));
            world.react(EventKind::DamageApplied, |world, event| {
                let target = event.data.entity().filter(|_| is_third(event));
                target.map(|orc| world.apply(world.tagging(orc, "Immune"))).transpose()?;
                Ok(())
            });
        }),
        ("panic: no ruling", |world| {
            let policy = |query: &PolicyQuery| {
                assert!(query.amount() != 3.0, "no ruling");
                Verdict::Abstain
            };
            world.register_policy("broken", policy).unwrap();
        }),
        ("panic: no number", |world| {
            world.register_stage("custom", |query| {
                assert!(query.damage != 3.0, "no number");
                query.damage
            })
        }),
        ("offline", |world| world.set_receiver(|_, _| Err("offline".into()))),
    ];
    for (message, breakage) in breakages {
        let staged =
            "[damage.staged]\nhealth = 'health'\nstages = [{ op = 'host', name = 'custom' }]";
        let (mut world, [orc]) = game_with(staged);
        world.register_policy("lax", |_: &PolicyQuery| Verdict::Abstain).unwrap();
        world.register_stage("custom", |query| query.damage);
        world.start_recording().unwrap();
        breakage(&mut world);
        strike_and_tick(&mut world, orc);
        world.queue(ApplyEffect::to_actor(world.id("mend"), ActorId(1))).unwrap();
        for amount in [1.0, 2.0, 3.0, 4.0] {
            world.queue(world.hit("staged", orc, amount)).unwrap();
        }
        assert_eq!(fault(world.tick(SECOND)), "host_failed");

        let playback = world.finish_recording().unwrap().play().unwrap();
        assert_eq!((playback.ticks, playback.divergence), (2, None), "{message}");
        assert_eq!(playback.failure.as_deref(), Some(message));
        assert_eq!(playback.world.diff(&world), None);
    }
}

#[test]
fn the_inputs_before_a_pass_that_panics_are_kept() {
    let (mut world, [orc]) = game();
    world.start_recording().unwrap();
    world.apply(world.hit("plain", orc, 5.0)).unwrap();
    assert_eq!(fault(world.calculate(&Query::new(), |_, _| panic!("lost"))), "host_failed");
    assert_eq!(fault(world.apply(world.hit("plain", orc, 5.0))), "host_failed");
    let playback = world.finish_recording().unwrap().play().unwrap();
    assert_eq!((playback.divergence, playback.failure.as_deref()), (None, Some("panic: lost")));
    assert_eq!(playback.world.value(orc, "health"), 95.0);
}
