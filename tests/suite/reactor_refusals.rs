//! A refusal that host code passes on is an event. Only the host's own error stops the world.

use maniple::*;

use crate::replays::assert_plays_back;
use crate::support::*;

fn refusals(world: &mut World) -> Vec<(EventKind, Option<Entity>, &'static str)> {
    let refusals = world.drain_events().filter_map(|event| match event.data {
        EventData::ReactorRefused(refusal) => {
            Some((refusal.on, refusal.entity, refusal.fault.name()))
        }
        _ => None,
    });
    refusals.collect()
}

#[test]
fn a_reactor_that_hits_a_corpse_does_not_end_the_game() {
    let (mut world, [orc, hero]) = game();
    world.react(EventKind::EntityKilled, move |world, _| {
        world.apply(world.setting(hero, "mana", 1.0))?;
        world.apply(world.hit("plain", orc, 5.0))?;
        world.apply(world.setting(hero, "mana", 2.0))?;
        Ok(())
    });
    world.react(EventKind::ReactorRefused, move |world, _| {
        world.queue(world.hit("plain", hero, 7.0))?;
        Ok(())
    });
    world.start_recording().unwrap();
    world.queue(world.hit("plain", orc, 100.0)).unwrap();
    (0..2).for_each(|_| _ = world.tick(SECOND).unwrap());

    assert_eq!(refusals(&mut world), [(EventKind::EntityKilled, Some(orc), "target_dead")]);
    assert_eq!([world.value(hero, "mana"), world.value(hero, "health")], [1.0, 93.0]);
    world.save().unwrap();
    assert_plays_back(&mut world, 2);
}

#[test]
fn a_refusal_is_published_before_the_next_listener_hears_the_event() {
    let (mut world, [orc]) = game();
    let (heard, note) = Notes::pair();
    world.react(EventKind::TagChanged, |_, _| Err(Fault::NotFound.into()));
    world.observe(EventKinds::ALL, move |_, event| note.push(event.kind()));
    world.apply(world.tagging(orc, "Immune")).unwrap();
    assert_eq!(heard.take(), [EventKind::ReactorRefused, EventKind::TagChanged]);
}

#[test]
fn a_reactor_that_is_refused_at_every_event_comes_to_an_end() {
    let (mut world, [orc]) = game();
    world.react(EventKinds::ALL, move |world, _| {
        world.attribute(orc, world.id("luck"))?;
        Ok(())
    });
    world.start_recording().unwrap();
    world.apply(world.tagging(orc, "Immune")).unwrap();
    let answered = [EventKind::TagChanged, EventKind::ReactorRefused];
    assert_eq!(refusals(&mut world), answered.map(|kind| (kind, Some(orc), "missing_attribute")));
    assert_plays_back(&mut world, 0);
}

#[test]
fn a_receiver_that_passes_a_refusal_on_rejects_the_effect() {
    let (mut world, [hero]) = game();
    world.set_receiver(move |view, _| {
        view.attribute(hero, view.id("luck"))?;
        Ok(Reception::Accepted)
    });
    let mend = ApplyEffect::to_actor(world.id("mend"), ActorId(1));
    assert_eq!(fault(world.apply(mend)), "receiver_rejected");
    world.tick(SECOND).unwrap();
}

#[test]
fn a_reactor_that_passes_on_a_failure_still_stops_the_world() {
    let (mut world, [orc]) = game();
    world.react(EventKind::TagChanged, |_, _| Err(Fault::HostFailed.into()));
    assert_eq!(fault(world.apply(world.tagging(orc, "Immune"))), "host_failed");
    assert_eq!((refusals(&mut world), fault(world.tick(SECOND))), (vec![], "host_failed"));
}
