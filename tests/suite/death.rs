//! The "Automated proof" of the damage guide: kills, and what follows them.

use maniple::*;

use crate::support::*;

#[test]
fn only_the_first_fall_to_zero_is_a_kill() {
    let (mut world, [orc]) = game();
    let corpse_beater =
        DamageDefinition::new("health").with_death_tag("State.Dead").with_reject_dead(false);
    world.define("club", corpse_beater).unwrap();
    let first = world.apply(world.hit("club", orc, 130.0)).unwrap();
    assert_eq!((first.killed, first.death_tag_added, first.overkill), (true, true, 30.0));
    assert_eq!((first.death, first.death_id), (DeathResult::None, None));
    let second = world.apply(world.hit("club", orc, 5.0)).unwrap();
    assert_eq!((second.killed, second.death_tag_added, second.overkill), (false, false, 5.0));
    assert_eq!(fault(world.apply(world.hit("plain", orc, 5.0))), "target_dead");
    assert_eq!(story_of(&mut world, EventKind::EntityKilled), ["entity_killed 0"]);
    assert_eq!(world.entity(orc).unwrap().tag_count(world.id("State.Dead")), 1);
}

#[test]
fn deactivation_is_requested_after_the_kill_and_leaves_the_entity_valid() {
    let (mut world, [orc]) = game();
    let hit = world.apply(world.hit("retiring", orc, 100.0)).unwrap();
    assert_eq!(
        (hit.death_policy, hit.death),
        (DeathPolicy::Deactivate, DeathResult::DeactivationRequested)
    );
    world.tick(SECOND).unwrap();
    let events: Vec<_> = world.drain_events().skip(1).collect();
    assert_eq!(
        events.iter().map(tell).collect::<Vec<_>>(),
        ["damage_applied 0", "entity_killed 0", "deactivation_requested 0"]
    );
    assert!(
        matches!(&events[2].data, EventData::DeactivationRequested(request) if Some(request.id) == hit.death_id)
    );
    assert!(world.contains(orc));
}

#[test]
fn destruction_waits_for_death_handling() {
    let (mut world, [orc]) = game();
    assert_eq!(
        world.apply(world.hit("fatal", orc, 100.0)).unwrap().death,
        DeathResult::DestructionQueued
    );
    assert!(world.entity(orc).unwrap().is_awaiting_destruction());
    assert_eq!(fault(world.apply(world.activation(orc, "pray"))), "awaiting_destruction");
    world.tick(SECOND).unwrap();
    assert!(!world.contains(orc));
}

#[test]
fn a_kill_by_an_early_listener_is_destroyed_in_the_same_tick() {
    let (mut world, [hero, orc]) = game();
    world.react(EventKind::EffectExecuted, move |world, _| {
        world.apply(world.hit("fatal", orc, 100.0))?;
        Ok(())
    });
    world.queue(world.effect("mend", hero)).unwrap();
    world.tick(SECOND).unwrap();
    assert!(!world.contains(orc));
}

#[test]
fn destructions_and_deactivations_take_ids_from_one_counter() {
    let (mut world, [first, second, third]) = game();
    let ids = [("fatal", first), ("retiring", second), ("fatal", third)].map(|(name, orc)| {
        world.apply(world.hit(name, orc, 100.0)).unwrap().death_id.unwrap().get()
    });
    assert_eq!(ids, [1, 2, 3]);
    world.tick(SECOND).unwrap();
    assert_eq!(story_of(&mut world, EventKind::RequestCompleted), ["death 1 ok", "death 3 ok"]);
}

#[test]
fn death_handling_keeps_its_budget_and_the_order_of_the_kills() {
    let (mut world, [first, second]) = game_with("[limits]\ndeath = { per_tick = 1 }");
    world.apply(world.hit("fatal", second, 100.0)).unwrap();
    world.apply(world.hit("fatal", first, 100.0)).unwrap();
    for destroyed in ["entity_destroyed 1", "entity_destroyed 0"] {
        world.tick(SECOND).unwrap();
        assert_eq!(story_of(&mut world, EventKind::EntityDestroyed), [destroyed]);
    }
}

#[test]
fn a_full_death_queue_leaves_the_kill_standing_and_the_entity_recoverable() {
    let (mut world, [first, second, third]) = game_with("[limits]\ndeath = { pending = 1 }");
    world.apply(world.hit("fatal", first, 100.0)).unwrap();
    let hit = world.apply(world.hit("fatal", second, 100.0)).unwrap();
    assert_eq!((hit.killed, hit.death, hit.death_id), (true, DeathResult::QueueFull, None));
    world.tick(SECOND).unwrap();
    assert!(world.entity(second).unwrap().has_tag(world.id("State.Dead")));
    world.apply(Destroy::new(second)).unwrap();
    assert_eq!(world.apply(world.hit("fatal", third, 100.0)).unwrap().death_id, DeathId::new(2));
}

#[test]
fn a_stale_destruction_spares_the_next_entity_in_the_slot() {
    let (mut world, [orc]) = game();
    world.apply(world.hit("fatal", orc, 100.0)).unwrap();
    world.apply(Destroy::new(orc)).unwrap();
    let heir = world.spawn(world.id("unit")).unwrap();
    assert_eq!((heir.index(), heir.serial()), (0, 2));
    world.drain_events();
    world.tick(SECOND).unwrap();
    assert_eq!(story(&mut world), ["death 1 entity_already_invalid"]);
    assert!(!world.entity(heir).unwrap().is_awaiting_destruction());
}

#[test]
fn the_first_listener_of_a_kill_sees_shield_health_death_tag_and_death_request() {
    let (mut world, [orc]) = game();
    let reaper = DamageDefinition::new("health")
        .with_shield("shield")
        .with_death_tag("State.Dead")
        .with_on_death(DeathPolicy::Destroy);
    world.define("reaper", reaper).unwrap();
    world.apply(world.setting(orc, "shield", 5.0)).unwrap();
    let (seen, note) = Notes::pair();
    world.observe(EventKinds::ALL, move |view, _| {
        let unit = view.entity(orc).unwrap();
        let pools = ["shield", "health"].map(|name| view.value(orc, name));
        note.push((pools, unit.has_tag(view.id("State.Dead")), unit.is_awaiting_destruction()));
    });
    world.apply(world.hit("reaper", orc, 105.0)).unwrap();
    // Two attributes, the tag, the hit and the kill.
    assert_eq!(seen.take(), [([0.0; 2], true, true); 5]);
}

#[test]
fn one_whom_queued_damage_destroys_cannot_activate_later_in_the_tick() {
    let (mut world, [first, second]) = game_with("[limits]\ndeath = { per_tick = 1 }");
    for orc in [first, second] {
        world.queue(world.activation(orc, "drain")).unwrap();
        world.queue(world.hit("fatal", orc, 100.0)).unwrap();
    }
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, [EventKind::AbilityFailed, EventKind::AbilityActivated]),
        ["ability_failed 0 stale_source", "ability_failed 1 awaiting_destruction"]
    );
}

#[test]
fn a_kill_that_keeps_or_deactivates_ends_no_effect_and_no_lifecycle() {
    for definition in ["plain", "retiring"] {
        let (mut world, [orc]) = game();
        world.apply(world.effect("ward", orc)).unwrap();
        world.apply(world.activation(orc, "drain")).unwrap();
        world.queue(world.hit(definition, orc, 100.0)).unwrap();
        world.tick(SECOND).unwrap();
        assert_eq!(
            story_of(&mut world, [EventKind::EntityKilled, EventKind::AbilityPulsed]),
            ["entity_killed 0", "ability_pulsed 0 #1"]
        );
        assert_eq!(world.value(orc, "armor"), 50.0);
    }
}

#[test]
fn a_death_tag_rejects_hits_whatever_the_health_and_the_resurrected_can_die_again() {
    let (mut world, [orc]) = game();
    world.define("axe", DamageDefinition::new("health").with_death_tag("State.Dead")).unwrap();
    let blow = world.hit("axe", orc, 100.0);
    assert!(world.apply(&blow).unwrap().killed);
    world.apply(world.setting(orc, "health", 100.0)).unwrap();
    assert_eq!(fault(world.apply(&blow)), "target_dead");
    world.apply(ChangeTag::new(orc, world.id("State.Dead"), -1)).unwrap();
    assert!(world.apply(&blow).unwrap().killed);
}
