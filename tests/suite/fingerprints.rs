//! The fingerprint of definitions, and its part in the state hash.

use maniple::*;

use crate::support::*;

fn hashes(world: &World) -> [u64; 2] {
    [world.definitions().fingerprint(), world.state_hash()]
}

const RULES: &str = "version = 1
tags = ['Marked']
limits.catch_up = 9
attributes.health = { max = 100 }
tables.curve.values = [1, 2]
damage.blow = { health = 'health', stages = [{ op = 'scale', by = 3 }] }
projectiles.dart = { speed = 4, lifetime = 1 }
effects.mend.changes = [{ attribute = 'health', magnitude = { of = 'param.power', scale = 5 } }]
abilities.pray.cooldown = '6s'
templates.unit.attributes.health = 70
";

#[test]
fn worlds_whose_current_rules_differ_have_different_hashes() {
    let own = hashes(&world_of(RULES));
    for (old, new) in [
        ("'Marked'", "'Marked', 'Cursed'"),
        ("catch_up = 9", "catch_up = 10"),
        ("max = 100", "max = 100.00001"),
        ("[1, 2]", "[2, 1]"),
        ("by = 3", "by = 3, when = 0"),
        ("speed = 4", "speed = 4, motion = 'host'"),
        ("scale = 5", "base = 5"),
        ("'6s'", "'6001ms'"),
        ("abilities.pray", "abilities.chant"),
        ("= 70", "= 71"),
    ] {
        let other = hashes(&world_of(&RULES.replace(old, new)));
        assert!(own[0] != other[0] && own[1] != other[1], "{new}");
    }
}

#[test]
fn another_spelling_of_the_same_rules_has_the_same_hashes() {
    let own = hashes(&world_of(RULES));
    for (old, new) in [
        ("health", "HEALTH"),
        ("'6s'", "6.0"),
        ("speed = 4", "speed = 4.0, motion = 'homing', effects = []"),
        ("'health', stages", "'health', power_scale = 1, reject_dead = true, stages"),
        ("limits.catch_up", "limits.damage.pending = 4194304\nlimits.catch_up"),
    ] {
        assert_eq!(hashes(&world_of(&RULES.replace(old, new))), own, "{new}");
    }
}

#[test]
fn the_hashes_follow_each_edit_and_forget_its_history() {
    let mut world = world_of(RULES);
    let before = hashes(&world);
    let pray = world.definitions().get::<AbilityDefinition>(world.id("pray")).unwrap().clone();
    let id = world.replace("pray", AbilityDefinition::new()).unwrap();
    let replaced = hashes(&world);
    world.unload(id);
    let unloaded = hashes(&world);
    assert!(before != replaced && replaced != unloaded && unloaded != before);
    world.define("pray", pray).unwrap();
    assert_eq!(hashes(&world), before);
    world.declare_tag("Cursed").unwrap();
    assert_ne!(hashes(&world), before);
}

#[test]
fn the_order_of_definitions_changes_no_hash() {
    let hashes_in = |names: [&str; 2]| {
        let mut definitions = Definitions::new();
        for name in names {
            definitions.declare_tag(name).unwrap();
            definitions.define(name, AttributeDefinition::new()).unwrap();
            definitions.define(name, DamageDefinition::new(name)).unwrap();
        }
        hashes(&World::new(definitions))
    };
    assert_eq!(hashes_in(["health", "mana"]), hashes_in(["mana", "health"]));
}
