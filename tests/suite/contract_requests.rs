//! The ordering contract on queues, restores and listeners.

use maniple::*;

use crate::support::*;

#[test]
fn requests_of_one_phase_are_separate_transactions() {
    let (mut world, [first, second]) = game();
    let (seen, note) = Notes::pair();
    world.observe(EventKind::AttributeChanged, move |view, _| {
        note.push([first, second].map(|unit| view.value(unit, "mana")));
    });
    for (unit, mana) in [(first, 1.0), (first, f32::NAN), (second, 2.0)] {
        world.queue(world.setting(unit, "mana", mana)).unwrap();
    }
    world.tick(SECOND).unwrap();
    assert_eq!(seen.take(), [[1.0, 50.0], [1.0, 2.0]]);
    assert_eq!(
        story_of(&mut world, EventKind::RequestCompleted),
        ["attribute_change 1 ok", "attribute_change 2 non_finite", "attribute_change 3 ok"]
    );
}

#[test]
fn a_restore_commits_every_value_before_its_first_event_and_completes_last() {
    let (mut world, [hero]) = game();
    let (seen, note) = Notes::pair();
    world.observe(EventKind::AttributeChanged, move |view, _| {
        note.push(["mana", "shield"].map(|name| view.value(hero, name)));
    });
    let values = AttributeSnapshot::new().with_value("shield", 2.0).with_value("mana", 1.0);
    world.queue(RestoreAttributes::new(hero, values)).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(seen.take(), [[1.0, 2.0]; 2]);
    assert_eq!(
        story(&mut world),
        ["attribute_changed 0 50>1", "attribute_changed 0 0>2", "attribute_restore 1 ok"]
    );
}

#[test]
fn a_queued_restore_that_meets_a_schema_change_or_a_bad_value_fails_once_and_writes_nothing() {
    let (mut world, [hero]) = game();
    world.queue(RestoreState::new(hero, world.snapshot(hero).unwrap())).unwrap();
    for (name, value) in [("team", 1.0), ("shield", f32::NAN)] {
        let values = AttributeSnapshot::new().with_value("mana", 7.0).with_value(name, value);
        world.queue(RestoreAttributes::new(hero, values)).unwrap();
    }
    world.apply(world.setting(hero, "mana", 1.0)).unwrap();
    world.apply(RemoveAttribute::new(hero, world.id("team"))).unwrap();
    world.drain_events();
    world.tick(SECOND).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(
        story(&mut world),
        [
            "state_restore 1 missing_attribute",
            "attribute_restore 1 missing_attribute",
            "attribute_restore 2 non_finite",
        ]
    );
    assert_eq!(world.value(hero, "mana"), 1.0);
}

#[test]
fn in_every_queue_a_request_that_a_completion_queues_waits_for_the_next_tick() {
    let (sample, [hero]) = game();
    let requests: [(&str, Command); 8] = [
        ("state_restore", RestoreState::new(hero, sample.snapshot(hero).unwrap()).into()),
        ("attribute_restore", RestoreAttributes::new(hero, AttributeSnapshot::new()).into()),
        ("attribute_change", sample.setting(hero, "mana", 1.0).into()),
        ("tag_change", sample.tagging(hero, "Immune").into()),
        ("instant_effect", sample.effect("mend", hero).into()),
        ("persistent_effect", sample.effect("ward", hero).into()),
        ("damage", sample.hit("plain", hero, 1.0).into()),
        ("ability", sample.activation(hero, "pray").into()),
    ];
    for (queue, request) in requests {
        let (mut world, [_]) = game();
        world.queue(request.clone()).unwrap();
        world.react(EventKind::RequestCompleted, move |world, _| {
            Ok(world.queue(request.clone()).map(drop)?)
        });
        for number in 1..=2 {
            world.tick(SECOND).unwrap();
            let completions = story_of(&mut world, EventKind::RequestCompleted);
            assert_eq!(completions, [format!("{queue} {number} ok")]);
        }
    }
}

#[test]
fn a_listeners_call_does_not_join_the_transaction_that_it_heard_of() {
    let (mut world, [hero, immune]) = game();
    world.apply(world.tagging(immune, "Immune")).unwrap();
    world.react(EventKind::DamageApplied, move |world, _| {
        let bolt = world.activation(hero, "bolt").with_target(immune);
        assert_eq!(fault(world.apply(bolt)), "blocked_tag");
        Ok(world.apply(world.setting(hero, "health", 80.0)).map(drop)?)
    });
    world.apply(world.hit("plain", hero, 10.0)).unwrap();
    assert_eq!(
        story_of(&mut world, EventKind::AttributeChanged),
        ["attribute_changed 0 100>90", "attribute_changed 0 90>80"]
    );
}
