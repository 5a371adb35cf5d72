//! The log as slices.

use maniple::*;

use crate::support::*;

/// A tick with hits in bulk, hits from pulses, a kill and a refusal.
fn fought() -> World {
    let (mut world, units) = game::<12>();
    world.log_events([EventKind::DamageApplied, EventKind::EffectPulsed, EventKind::EntityKilled]);
    for (number, &unit) in units.iter().enumerate() {
        world.apply(world.effect("poison", unit)).unwrap();
        world.queue(world.hit("sword", unit, 9.0 * number as f32).with_source(units[0])).unwrap();
    }
    world.queue(world.hit("plain", units[11], 1.0)).unwrap();
    world.tick(SECOND).unwrap();
    world
}

#[test]
fn the_slices_hold_what_a_drain_gives() {
    let mut world = fought();
    let logged = world.logged();
    let hits = Vec::from_iter(logged.damage_applied().iter().map(|hit| {
        (hit.target(), hit.source(), hit.definition(), hit.health_damage(), hit.killed())
    }));
    let pulses = Vec::from_iter(
        logged.effect_pulsed().iter().map(|pulse| (pulse.handle(), pulse.effect(), pulse.ran())),
    );
    let kills = logged.entity_killed().to_vec();
    assert!(hits.len() > 20 && pulses.len() == 12 && !kills.is_empty());

    let mut drained = (Vec::new(), Vec::new(), Vec::new());
    for event in world.drain_events() {
        match event.data {
            EventData::DamageApplied(hit) => drained.0.push((
                hit.target,
                hit.source,
                hit.definition,
                hit.health_damage,
                hit.killed,
            )),
            EventData::EffectPulsed(pulse) => {
                drained.1.push((pulse.handle, pulse.effect, pulse.result.is_ok()))
            }
            EventData::EntityKilled(kill) => drained.2.push(kill),
            other => panic!("{other:?} is not logged"),
        }
    }
    assert_eq!((hits, pulses, kills), drained);
}

#[test]
fn clearing_empties_the_log() {
    let mut world = fought();
    world.clear_events();
    let logged = world.logged();
    assert!(
        logged.damage_applied().is_empty()
            && logged.effect_pulsed().is_empty()
            && logged.entity_killed().is_empty()
    );
    assert_eq!((world.logged_events(), world.drain_events().count()), (0, 0));
}
