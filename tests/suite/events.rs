//! Listeners and the log.

use maniple::*;

use crate::support::*;

#[test]
fn the_log_is_empty_until_kinds_are_chosen_and_holds_only_those() {
    let mut world = World::new(world_of(GAME).definitions().clone());
    let orc = world.spawn(world.id("unit")).unwrap();
    assert_eq!(world.logged_events(), 0);
    world.log_events(EventKind::EntityKilled | EventKind::TagChanged);
    world.apply(world.hit("fatal", orc, 100.0)).unwrap();
    assert_eq!(story(&mut world), ["tag_changed 0", "entity_killed 0"]);
    assert_eq!(world.logged_events(), 0);
}

#[test]
fn an_event_names_its_tick_its_phase_and_the_request_behind_it() {
    let (mut world, [orc]) = game();
    world.log_events([EventKind::DamageApplied, EventKind::TagChanged]);
    world.react(EventKind::EntityKilled, move |world, _| {
        Ok(world.apply(world.tagging(orc, "Immune")).map(drop)?)
    });
    world.apply(world.hit("plain", orc, 1.0)).unwrap();
    world.apply(world.effect("poison", orc)).unwrap();
    world.queue(world.effect("mend", orc)).unwrap();
    let wound = world.queue(world.hit("plain", orc, 1.0)).ok();
    let kill = world.queue(world.hit("plain", orc, 100.0)).ok();
    world.tick(SECOND).unwrap();
    world.apply(world.tagging(orc, "Immune")).unwrap();
    let stamps: Vec<_> =
        world.drain_events().map(|event| (event.tick, event.phase, event.request)).collect();
    let damage = Some(Phase::Damage);
    assert_eq!(
        stamps,
        [
            (0, None, None),
            (1, Some(Phase::PersistentEffects), None),
            (1, damage, wound),
            (1, damage, kill),
            (1, damage, kill),
            (1, None, None),
        ]
    );
}

#[test]
fn a_log_with_no_capacity_set_loses_no_event() {
    const HITS: usize = 1 << 20;
    let (mut world, [orc]) = game();
    world.log_events([EventKind::DamageApplied, EventKind::RequestCompleted]);
    let hit = world.hit("plain", orc, 0.0);
    for count in [HITS, HITS, 1] {
        assert_eq!(world.queue_all(std::iter::repeat_n(hit.clone(), count)).accepted, count);
        world.tick(SECOND).unwrap();
    }
    assert_eq!((world.logged_events(), world.dropped_events()), (4 * HITS + 2, 0));
}

#[test]
fn a_full_log_keeps_the_oldest_events_and_counts_the_rest() {
    for capacity in 0..=12 {
        let (mut world, [orc]) = game();
        world.log_events([EventKind::DamageApplied, EventKind::RequestCompleted]);
        world.set_log_capacity(capacity);
        for _ in 0..2 {
            assert_eq!(world.queue_all(vec![world.hit("plain", orc, 1.0); 3]).accepted, 3);
            world.tick(SECOND).unwrap();
        }
        let all = (1..=6)
            .flat_map(|number| ["damage_applied 0".to_owned(), format!("damage {number} ok")]);
        assert_eq!(world.dropped_events(), 12 - capacity as u64);
        assert_eq!(story(&mut world), all.take(capacity).collect::<Vec<_>>());
    }
}

#[test]
fn a_drain_that_is_dropped_halfway_empties_the_log() {
    let (mut world, [orc]) = game();
    world.apply(world.hit("fatal", orc, 100.0)).unwrap();
    assert_eq!(world.drain_events().next().unwrap().kind(), EventKind::AttributeChanged);
    world.apply(world.tagging(orc, "Immune")).unwrap();
    assert_eq!(story(&mut world), ["tag_changed 0"]);
}

#[test]
fn logged_hits_outlast_a_change_of_kinds_definitions_and_scratch() {
    let (mut world, [orc]) = game();
    world.log_events(EventKind::DamageApplied);
    world.queue(world.hit("plain", orc, 1.0)).unwrap();
    world.tick(SECOND).unwrap();
    world.log_events(EventKind::RequestCompleted);
    world.replace("plain", DamageDefinition::new("mana")).unwrap();
    world.shrink_scratch();
    world.queue(world.hit("plain", orc, 1.0)).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(story(&mut world), ["damage_applied 0", "damage 2 ok"]);
}

#[test]
fn the_events_of_a_reactors_call_are_published_at_once_nested() {
    let (mut world, [orc]) = game();
    world.react(EventKind::DamageApplied, move |world, _| Ok(world.apply(Destroy::new(orc))?));
    world.apply(world.hit("plain", orc, 100.0)).unwrap();
    assert_eq!(
        story(&mut world)[1..],
        ["damage_applied 0", "entity_destroyed 0", "entity_killed 0"]
    );
}

#[test]
fn under_32_listener_calls_a_direct_call_is_refused_but_queueing_works() {
    let (mut world, [orc]) = game();
    world.react(EventKind::DamageApplied, move |world, _| {
        let hit = world.hit("plain", orc, 1.0);
        if let Err(error) = world.apply(&hit) {
            assert_eq!(error.fault(), Fault::RecursionLimit);
            world.queue(hit)?;
        }
        Ok(())
    });
    world.apply(world.hit("plain", orc, 1.0)).unwrap();
    assert_eq!((world.value(orc, "health"), world.waiting(Queue::Damage)), (68.0, 1));
}

#[test]
fn listeners_run_in_order_of_registration_until_they_are_removed() {
    let (mut world, [orc]) = game();
    let (heard, note) = Notes::pair();
    let [first, ..] = ["first", "second", "third"].map(|name| {
        let note = note.clone();
        world.observe(EventKind::TagChanged, move |_, _| note.push(name))
    });
    world.apply(world.tagging(orc, "Immune")).unwrap();
    world.remove_listener(first).unwrap();
    world.apply(world.tagging(orc, "Immune")).unwrap();
    assert_eq!(heard.take(), ["first", "second", "third", "second", "third"]);
    assert_eq!(fault(world.remove_listener(first)), "not_found");
}

#[test]
fn apply_all_answers_each_request_as_apply_does() {
    let [(mut together, units), (mut singly, _)] = [(); 2].map(|()| game::<3>());
    // The third unit dies on the way, and its later hits are refused.
    let hits = Vec::from_iter(
        (0..60).map(|turn| together.hit("plain", units[turn % 3], [1.0, 2.0, 50.0][turn % 3])),
    );
    let mut answers = Vec::new();
    together.apply_all(&hits, |index, result| answers.push((index, result)));
    assert_eq!(answers, Vec::from_iter(hits.iter().map(|hit| singly.apply(hit)).enumerate()));
    assert!(answers[58].1.is_ok() && answers[59].1.is_err());
    assert_eq!(Vec::from_iter(together.drain_events()), Vec::from_iter(singly.drain_events()));
}
