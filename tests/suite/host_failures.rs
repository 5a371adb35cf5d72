//! Errors and panics in the host's code leave no half-written transaction, and stop the world.

use maniple::*;

use crate::support::*;

/// Every way to change the world is refused, with the message of the first failure.
#[track_caller]
fn assert_stopped(world: &mut World, entity: Entity, message: &str) {
    let ticks = world.ticks();
    for error in [
        world.tick(SECOND).unwrap_err(),
        world.apply(world.setting(entity, "mana", 1.0)).unwrap_err(),
        world.queue(world.setting(entity, "mana", 1.0)).unwrap_err(),
        world.spawn(world.id("unit")).unwrap_err(),
        world.calculate(&Query::new(), |_, _| {}).unwrap_err(),
    ] {
        assert_eq!((error.fault(), error.subject()), (Fault::HostFailed, Some(message)));
    }
    assert_eq!(world.ticks(), ticks);
}

#[test]
fn a_reactor_error_leaves_its_transaction_committed_and_logged_whole() {
    let (mut world, [orc]) = game();
    world.react(EventKind::AttributeChanged, |_, _| Err("out of ink".into()));
    assert_eq!(fault(world.apply(world.hit("fatal", orc, 100.0))), "host_failed");
    assert_eq!(
        story(&mut world),
        ["attribute_changed 0 100>0", "tag_changed 0", "damage_applied 0", "entity_killed 0"]
    );
    assert_stopped(&mut world, orc, "out of ink");
}

#[test]
fn after_an_observer_panics_no_other_host_code_and_no_later_phase_runs() {
    let (mut world, [orc]) = game();
    let (heard, note) = Notes::pair();
    world.observe(EventKind::TagChanged, |_, _| panic!("broken"));
    world.observe(EventKinds::ALL, move |_, event| note.push(event.kind()));
    world.queue(world.tagging(orc, "Immune")).unwrap();
    world.queue(world.hit("plain", orc, 5.0)).unwrap();
    assert_eq!(fault(world.tick(SECOND)), "host_failed");
    assert_eq!((heard.take(), world.value(orc, "health"), world.phase()), (vec![], 100.0, None));
    assert_stopped(&mut world, orc, "panic: broken");
}

#[test]
fn a_nested_failure_stops_the_world_even_if_the_outer_reactor_ignores_it() {
    let (mut world, [orc]) = game();
    world.react(EventKind::TagChanged, |_, _| panic!("inner"));
    world.react(EventKind::DamageApplied, move |world, _| {
        _ = world.apply(world.tagging(orc, "Immune"));
        Ok(())
    });
    assert_eq!(fault(world.apply(world.hit("plain", orc, 5.0))), "host_failed");
    assert_stopped(&mut world, orc, "panic: inner");
}

fn broken_policy(_: &PolicyQuery) -> Verdict<'static> {
    panic!("no ruling")
}

#[test]
fn a_policy_that_panics_rolls_back_the_ability_that_it_was_asked_about() {
    let (mut world, [hero, orc]) = game();
    world.register_policy("broken", broken_policy).unwrap();
    let before = world.snapshot(hero).unwrap();
    assert_eq!(fault(world.apply(world.activation(hero, "bolt").with_target(orc))), "host_failed");
    assert_eq!((world.snapshot(hero).unwrap(), world.effect_count()), (before, 0));
    assert_stopped(&mut world, hero, "panic: no ruling");
}

#[test]
fn a_policy_that_panics_in_the_damage_phase_lets_no_later_hit_through() {
    let (mut world, [orc]) = game();
    world.register_policy("broken", broken_policy).unwrap();
    assert_eq!(world.queue_all(vec![world.hit("plain", orc, 5.0); 3]).accepted, 3);
    assert_eq!(fault(world.tick(SECOND)), "host_failed");
    assert_eq!(world.value(orc, "health"), 100.0);
    assert_stopped(&mut world, orc, "panic: no ruling");
}

#[test]
fn a_receiver_that_fails_or_panics_stops_the_world() {
    for (panics, message) in [(false, "offline"), (true, "panic: offline")] {
        let (mut world, [hero]) = game();
        world.set_receiver(
            move |_, _| if panics { panic!("offline") } else { Err("offline".into()) },
        );
        assert_eq!(
            fault(world.apply(ApplyEffect::to_actor(world.id("mend"), ActorId(1)))),
            "host_failed"
        );
        assert_stopped(&mut world, hero, message);
    }
}

#[test]
fn none_of_the_output_of_a_pass_that_panics_is_used() {
    for parallelism in [Parallelism::Serial, Parallelism::Eager] {
        let (mut world, [first, .., last]) = game::<20>();
        world.set_parallelism(parallelism);
        let result = world.calculate(&Query::new(), |unit, out| {
            out.apply(unit.view().hit("plain", unit.entity(), 5.0));
            assert!(unit.entity() != last, "lost");
        });
        assert_eq!(fault(result), "host_failed");
        assert_eq!(world.value(first, "health"), 100.0);
        assert_stopped(&mut world, first, "panic: lost");
    }
}

#[test]
fn an_iterator_that_panics_in_queue_all_leaves_every_waiting_hit_an_id() {
    let (mut world, [orc]) = game();
    world.react(EventKind::DamageApplied, move |world, _| {
        let hit = world.hit("plain", orc, 1.0);
        _ = world.queue_all((0..5).map(|n| if n < 4 { hit.clone() } else { panic!("spent") }));
        Ok(())
    });
    assert_eq!(world.queue_all(vec![world.hit("plain", orc, 5.0); 2]).accepted, 2);
    assert_eq!(fault(world.tick(SECOND)), "host_failed");
    assert_eq!(story_of(&mut world, EventKind::RequestCompleted), ["damage 1 ok", "damage 2 ok"]);
}
