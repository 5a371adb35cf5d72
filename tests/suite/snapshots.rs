//! Snapshots of one entity, as text and in another world.

use maniple::*;
use serde_json::{Value, from_value, json, to_value};

use crate::support::*;

/// The game's names, defined in another order and after others, so that every id differs.
fn reordered() -> (World, Entity) {
    let mut definitions = Definitions::new();
    for tag in ["Extra", "Immune.Fire", "State.Marked"] {
        definitions.declare_tag(tag).unwrap();
    }
    let mut unit = TemplateDefinition::new().with_tag("Extra");
    for name in ["extra", "team", "SHIELD", "power", "max_health", "mana", "health", "armor"] {
        definitions.define(name, AttributeDefinition::new()).unwrap();
        unit = unit.with_attribute(name, -1.0);
    }
    for name in ["extra", "pray", "drain", "bolt"] {
        let ability = AbilityDefinition::new().with_charges(Charges::new(2, 10 * SECOND));
        definitions.define(name, ability).unwrap();
    }
    let unit = definitions.define("unit", unit.with_ability("extra")).unwrap();
    let mut world = World::new(definitions);
    let entity = world.spawn(unit).unwrap();
    (world, entity)
}

#[test]
fn a_serialized_snapshot_outlives_reordered_and_added_definitions() {
    let (mut old, [hero, orc]) = game();
    old.apply(old.activation(hero, "bolt").with_target(orc)).unwrap();
    old.apply(ChangeTag::new(hero, old.id("Immune.Fire"), 2)).unwrap();
    old.tick(SECOND).unwrap();
    let text = serde_json::to_string(&old.snapshot(hero).unwrap()).unwrap();

    let (mut new, heir) = reordered();
    new.tick(500 * SECOND).unwrap();
    new.apply(RestoreState::new(heir, serde_json::from_str::<EntitySnapshot>(&text).unwrap()))
        .unwrap();
    // The ward's armor and tag belong to its instance, and `extra` is not in the snapshot.
    assert_eq!(["mana", "armor", "extra"].map(|name| new.value(heir, name)), [30.0, 0.0, -1.0]);
    let unit = new.entity(heir).unwrap();
    assert_eq!(unit.tags().collect::<Vec<_>>(), [(new.id("Immune.Fire"), 2)]);
    assert_eq!(unit.ability(new.id("extra")), None);
    let bolt = unit.ability(new.id("bolt")).unwrap();
    assert_eq!((bolt.cooldown, bolt.charges, bolt.recharge), (SECOND, Some(1), Some(9 * SECOND)));
}

#[test]
fn an_attribute_snapshot_is_a_version_and_values_by_name() {
    let text = json!({ "version": 1, "values": { "health": 150.0, "max_health": 200.0 } });
    let snapshot: AttributeSnapshot = from_value(text.clone()).unwrap();
    assert_eq!(to_value(&snapshot).unwrap(), text);
    let (mut world, [hero]) = game();
    world.apply(RestoreAttributes::new(hero, snapshot)).unwrap();
    assert_eq!(["health", "mana"].map(|name| world.value(hero, name)), [150.0, 50.0]);
}

#[test]
fn a_bad_snapshot_is_refused_whole_and_the_error_names_its_fault() {
    let (mut world, [hero]) = game();
    let good = to_value(world.snapshot(hero).unwrap()).unwrap();
    world.apply(world.setting(hero, "mana", 1.0)).unwrap();
    world.apply(world.activation(hero, "drain")).unwrap();
    world.drain_events();
    let before = world.snapshot(hero).unwrap();
    let cases: [(&str, Value, &str, &str); 9] = [
        ("version", json!(2), "invalid_snapshot", "version 2"),
        ("attributes", json!({ "mana": 5, "stamina": 1 }), "invalid_snapshot", "stamina"),
        ("attributes", json!({ "mana": 5, "MANA": 6 }), "invalid_snapshot", "mana"),
        ("tags", json!({ "Unheard": 1 }), "invalid_snapshot", "Unheard"),
        ("abilities", json!({ "fly": {} }), "invalid_snapshot", "fly"),
        ("abilities", json!({ "bolt": { "cooldown_ns": u64::MAX } }), "invalid_snapshot", "bolt"),
        ("shared_cooldowns_ns", json!({ "spells": 1 }), "invalid_snapshot", "spells"),
        ("attributes", json!({ "mana": 5, "luck": 1 }), "missing_attribute", "luck"),
        ("tags", json!({ "Immune": u32::MAX }), "tag_overflow", "Immune"),
    ];
    for (key, value, expected, subject) in cases {
        let mut bad = good.clone();
        bad[key] = value;
        let error = world
            .apply(RestoreState::new(hero, from_value::<EntitySnapshot>(bad).unwrap()))
            .unwrap_err();
        assert_eq!(error.fault().name(), expected);
        assert!(error.to_string().contains(subject), "`{error}` does not name {subject}");
        assert_eq!((world.snapshot(hero).unwrap(), world.logged_events()), (before.clone(), 0));
    }
    assert!(world.entity(hero).unwrap().lifecycle().is_some());
}

#[test]
fn more_spent_charges_than_an_ability_has_leave_none() {
    let (mut world, [hero]) = game();
    let mut snapshot = world.snapshot(hero).unwrap();
    for ability in snapshot.abilities.values_mut() {
        (ability.spent_charges, ability.recharge_ns) = (1 << 16, 5);
    }
    world.apply(RestoreState::new(hero, snapshot)).unwrap();
    let charges = world.entity(hero).unwrap().abilities().map(|ability| ability.charges);
    assert_eq!(charges.collect::<Vec<_>>(), [Some(0), None, None]);
}

#[test]
fn a_queued_restore_spares_the_next_entity_in_the_slot() {
    let (mut world, [hero]) = game();
    world
        .queue(RestoreAttributes::new(hero, AttributeSnapshot::new().with_value("mana", 1.0)))
        .unwrap();
    world.apply(Destroy::new(hero)).unwrap();
    world.spawn(world.id("unit")).unwrap();
    world.drain_events();
    world.tick(SECOND).unwrap();
    assert_eq!(story(&mut world), ["attribute_restore 1 stale_target"]);
}
