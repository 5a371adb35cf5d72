//! Entities that gain and lose attributes.

use maniple::*;

use crate::support::*;

#[test]
fn a_move_between_archetypes_keeps_the_entity_and_its_neighbours_whole() {
    let (mut world, units @ [hero, ..]) = game::<3>();
    for (unit, mana) in units.into_iter().zip([1.0, 2.0, 3.0]) {
        world.apply(world.setting(unit, "mana", mana)).unwrap();
        world.apply(world.effect("ward", unit)).unwrap();
    }
    let before = units.map(|unit| world.snapshot(unit).unwrap());
    world.apply(AddAttribute::new(hero, world.id("luck"), 7.0)).unwrap();
    assert_eq!([world.value(hero, "luck"), world.value(hero, "armor")], [7.0, 50.0]);
    world.apply(RemoveAttribute::new(hero, world.id("luck"))).unwrap();
    assert_eq!(units.map(|unit| world.snapshot(unit).unwrap()), before);
}

#[test]
fn a_queued_request_whose_attribute_has_gone_fails_once_and_writes_nothing() {
    let (mut world, [hero, orc]) = game();
    let values = AttributeSnapshot::new().with_value("health", 1.0).with_value("shield", 1.0);
    world.queue(RestoreState::new(orc, world.snapshot(orc).unwrap())).unwrap();
    world.queue(RestoreAttributes::new(orc, values)).unwrap();
    world.queue(world.setting(orc, "shield", 1.0)).unwrap();
    world.queue(world.effect("ward", orc)).unwrap();
    world.queue(world.hit("sword", orc, 1.0).with_source(hero)).unwrap();
    world.queue(world.activation(orc, "pray")).unwrap();
    for attribute in ["shield", "armor", "mana"] {
        world.apply(RemoveAttribute::new(orc, world.id(attribute))).unwrap();
    }
    let before = world.snapshot(orc).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, [EventKind::RequestCompleted, EventKind::AttributeChanged]),
        [
            "state_restore",
            "attribute_restore",
            "attribute_change",
            "persistent_effect",
            "damage",
            "ability"
        ]
        .map(|queue| format!("{queue} 1 missing_attribute"))
    );
    assert_eq!(world.snapshot(orc).unwrap(), before);
}

#[test]
fn a_queued_request_finds_an_attribute_that_was_added_after_it() {
    let (mut world, [hero]) = game();
    world.queue(world.setting(hero, "luck", 9.0)).unwrap();
    world.apply(AddAttribute::new(hero, world.id("luck"), 0.0)).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(world.value(hero, "luck"), 9.0);
}

#[test]
fn a_pulse_that_misses_its_attribute_fails_and_the_next_one_finds_it_again() {
    let (mut world, [hero]) = game_with(
        "[effects.focus]\nduration = 9\nperiod = 1\nchanges = [{ attribute = 'mana', magnitude = 1 }]",
    );
    world.apply(world.effect("focus", hero)).unwrap();
    world.tick(SECOND).unwrap();
    world.apply(RemoveAttribute::new(hero, world.id("mana"))).unwrap();
    world.tick(SECOND).unwrap();
    world.apply(AddAttribute::new(hero, world.id("mana"), 10.0)).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, EventKind::EffectPulsed),
        ["effect_pulsed 0 #1", "effect_pulsed 0 #2 missing_attribute", "effect_pulsed 0 #3"]
    );
    assert_eq!(world.value(hero, "mana"), 11.0);
}

#[test]
fn an_attribute_stays_while_a_modifier_or_a_bound_needs_it() {
    let (mut world, [hero]) = game();
    let ward = world.apply(world.effect("ward", hero)).unwrap().handle.unwrap();
    let [armor, health, max_health] =
        ["armor", "health", "max_health"].map(|name| RemoveAttribute::new(hero, world.id(name)));
    assert_eq!(fault(world.apply(&armor)), "attribute_in_use");
    assert_eq!(fault(world.apply(&max_health)), "attribute_in_use");
    world.apply(RemoveEffect::new(ward)).unwrap();
    for removal in [&armor, &health, &max_health] {
        world.apply(removal).unwrap();
    }
    assert_eq!(fault(world.apply(&armor)), "missing_attribute");
}

#[test]
fn a_new_attribute_is_clamped_and_needs_its_maximum() {
    let (mut world, []) = game_with("[templates.ghost]");
    let ghost = world.spawn(world.id("ghost")).unwrap();
    let health = AddAttribute::new(ghost, world.id("health"), 80.0);
    assert_eq!(world.apply(&health).unwrap_err().subject(), Some("max_health"));
    world.apply(AddAttribute::new(ghost, world.id("max_health"), 30.0)).unwrap();
    world.apply(&health).unwrap();
    assert_eq!(world.value(ghost, "health"), 30.0);
    assert_eq!(fault(world.apply(&health)), "duplicate_attribute");
}

#[test]
fn a_damage_definition_added_during_play_reads_entities_that_were_spawned_before_it() {
    let (mut world, [hero, orc]) = game();
    let fear = world.define("fear", AttributeDefinition::new()).unwrap();
    world.apply(AddAttribute::new(hero, fear, 12.0)).unwrap();
    let dread =
        DamageDefinition::new("mana").with_power("fear").with_mitigation(Mitigation::Flat, "power");
    let dread = world.define("dread", dread).unwrap();
    world.queue(Damage::new(dread, orc, 1.0).with_source(hero)).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(world.value(orc, "mana"), 47.0);
}
