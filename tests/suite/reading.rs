//! Read access to effects, abilities, lifecycles and flights.

use std::time::Duration;

use maniple::*;

use crate::support::*;

#[test]
fn effects_show_their_stacks_latest_source_and_time_left_in_handle_order() {
    let (mut world, [hero, orc]) = game_with("[effects.aura]\nduration = 'infinite'");
    world.apply(world.effect("ward", hero)).unwrap();
    world.apply(world.effect("aura", hero)).unwrap();
    world.tick(SECOND).unwrap();
    let ward = world.apply(world.effect("ward", hero).with_source(orc)).unwrap().handle.unwrap();
    world.tick(2 * SECOND).unwrap();
    let unit = world.entity(hero).unwrap();
    let effects: Vec<_> = unit
        .effects()
        .map(|state| (state.effect, state.stacks, state.source, state.time_left))
        .collect();
    assert_eq!(
        effects,
        [(world.id("ward"), 2, Some(orc), Some(3 * SECOND)), (world.id("aura"), 1, None, None)]
    );
    assert_eq!(
        (unit.base(world.id("armor")), unit.attribute(world.id("armor"))),
        (Some(0.0), Some(100.0))
    );
    assert_eq!(world.find_effect(ward.id()), Some(ward));
}

#[test]
fn an_ability_shows_its_cooldown_charges_and_recharge() {
    let (mut world, [hero, orc]) = game();
    world.apply(world.activation(hero, "bolt").with_target(orc)).unwrap();
    for (delta, expected) in [
        (1, (SECOND, Some(1), Some(9 * SECOND))),
        (8, (Duration::ZERO, Some(1), Some(SECOND))),
        (1, (Duration::ZERO, Some(2), None)),
    ] {
        world.tick(delta * SECOND).unwrap();
        let bolt = world.entity(hero).unwrap().ability(world.id("bolt")).unwrap();
        assert_eq!((bolt.cooldown, bolt.charges, bolt.recharge), expected);
    }
    world.apply(Revoke::new(hero, world.id("bolt"))).unwrap();
    let left = world
        .entity(hero)
        .unwrap()
        .abilities()
        .map(|state| world.definitions().name(state.ability));
    assert_eq!(left.collect::<Vec<_>>(), ["drain", "pray"]);
}

#[test]
fn a_lifecycle_shows_its_stage_time_left_and_pulses() {
    let (mut world, [hero]) =
        game_with("[abilities.ritual]\ncast_time = 2\nchannel = { duration = 3, period = 1 }");
    world.apply(Grant::new(hero, world.id("ritual"))).unwrap();
    world.apply(world.activation(hero, "ritual")).unwrap();
    for (delta, expected) in [
        (1, Some((LifecycleStage::Casting, SECOND, 0))),
        (2, Some((LifecycleStage::Channelling, 2 * SECOND, 1))),
        (2, None),
    ] {
        world.tick(delta * SECOND).unwrap();
        let run = world.entity(hero).unwrap().lifecycle();
        assert_eq!(run.map(|run| (run.stage, run.time_left, run.pulses)), expected);
    }
}

#[test]
fn ability_committed_keeps_the_lifecycle_as_it_was_though_a_listener_has_ended_it() {
    let (mut world, [hero, orc]) = game();
    world.react(EventKind::AbilityActivated, move |world, _| {
        Ok(world.apply(Cancel::new(hero)).map(drop)?)
    });
    let id =
        world.apply(world.activation(hero, "drain").with_target(orc).with_crit_roll(0.5)).unwrap();
    let EventData::AbilityCommitted(run) = world.drain_events().last().unwrap().data else {
        panic!()
    };
    assert_eq!((run.id, run.target, run.crit_roll), (id, Some(orc), 0.5));
    assert_eq!((run.stage, run.time_left), (LifecycleStage::Channelling, 3 * SECOND));
    assert_eq!(world.entity(hero).unwrap().lifecycle(), None);
}

#[test]
fn can_activate_gives_the_fault_that_an_activation_would_and_changes_nothing() {
    let (mut world, [hero, orc]) = game();
    let bolt = world.activation(hero, "bolt").with_target(orc);
    assert_eq!(fault(world.can_activate(&world.activation(hero, "bolt"))), "target_required");
    for (wait, expected) in
        [(0, "ok"), (0, "on_cooldown"), (2, "ok"), (2, "no_charges"), (6, "insufficient")]
    {
        world.tick(wait * SECOND).unwrap();
        world.drain_events();
        let forecast = world.can_activate(&bolt);
        assert_eq!(
            forecast.as_ref().map_or_else(|error| error.fault().name(), |()| "ok"),
            expected
        );
        assert_eq!(world.logged_events(), 0);
        assert_eq!(world.apply(&bolt).map(drop), forecast);
    }
}

#[test]
fn flights_show_where_each_projectile_is() {
    let (mut world, [hero, orc]) = game();
    world.apply(SetPosition::new(orc, [0.0, 40.0, 0.0])).unwrap();
    world.apply(Launch::new(world.id("arrow"), hero, orc)).unwrap();
    world.apply(Launch::new(world.id("arrow"), orc, hero)).unwrap();
    world.tick(SECOND).unwrap();
    let positions: Vec<_> = world.flights().map(|flight| flight.position).collect();
    assert_eq!(positions, [[0.0, 10.0, 0.0], [0.0, 30.0, 0.0]]);
}
