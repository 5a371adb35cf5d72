//! Replacing and unloading definitions during play.

use std::sync::Arc;

use maniple::*;

use crate::support::*;

fn double_strength_poison() -> EffectDefinition {
    EffectDefinition::new()
        .with_duration(9 * SECOND)
        .with_period(SECOND)
        .with_damage(Hit::new("plain", 8.0))
}

/// Queues requests of each replaceable kind, lets `retire` work, and expects all to be refused.
fn old_ids_fail_after(retire: impl FnOnce(&mut World)) {
    let (mut world, [hero, orc]) = game();
    let queued: [Command; 6] = [
        world.effect("mend", orc).into(),
        world.effect("poison", orc).into(),
        world.hit("plain", orc, 1.0).into(),
        world.activation(hero, "pray").into(),
        Grant::new(hero, world.id("pray")).into(),
        Revoke::new(hero, world.id("pray")).into(),
    ];
    let direct: [Command; 2] =
        [Launch::new(world.id("arrow"), hero, orc).into(), Spawn::new(world.id("unit")).into()];
    assert_eq!(world.queue_all(queued.clone()).accepted, 6);
    retire(&mut world);
    world.tick(SECOND).unwrap();
    assert_eq!(
        story_of(&mut world, EventKind::RequestCompleted),
        [
            "instant_effect 1",
            "persistent_effect 1",
            "damage 1",
            "ability 1",
            "ability 2",
            "ability 3"
        ]
        .map(|request| format!("{request} definition_changed"))
    );
    for request in queued.iter().chain(&direct) {
        assert_eq!(fault(world.apply(request)), "definition_changed", "{request:?}");
    }
    assert_eq!((world.len(), world.value(orc, "health")), (2, 100.0));
}

#[test]
fn a_request_for_a_replaced_definition_of_any_kind_fails_with_definition_changed() {
    old_ids_fail_after(|world| {
        world.replace("mend", EffectDefinition::new()).unwrap();
        world.replace("poison", EffectDefinition::new()).unwrap();
        world.replace("plain", DamageDefinition::new("health")).unwrap();
        world.replace("pray", AbilityDefinition::new()).unwrap();
        world.replace("arrow", ProjectileDefinition::new(1.0, SECOND)).unwrap();
        world.replace("unit", TemplateDefinition::new()).unwrap();
    });
}

#[test]
fn a_request_for_an_unloaded_definition_of_any_kind_fails_with_definition_changed() {
    old_ids_fail_after(|world| {
        assert!(world.unload::<EffectId>(world.id("mend")));
        assert!(world.unload::<EffectId>(world.id("poison")));
        assert!(world.unload::<DamageId>(world.id("plain")));
        assert!(world.unload::<AbilityId>(world.id("pray")));
        assert!(world.unload::<ProjectileId>(world.id("arrow")));
        assert!(world.unload::<TemplateId>(world.id("unit")));
    });
}

#[test]
fn an_instance_finishes_on_the_version_that_it_began_with() {
    let (mut world, [early, late]) = game();
    world.apply(world.effect("poison", early)).unwrap();
    world.replace("poison", double_strength_poison()).unwrap();
    world.apply(world.effect("poison", late)).unwrap();
    world.tick(3 * SECOND).unwrap();
    assert_eq!([world.value(early, "health"), world.value(late, "health")], [92.0, 76.0]);
    assert_eq!(world.effect_count(), 1);
}

#[test]
fn an_instance_of_an_unloaded_effect_still_drops_its_modifiers_and_grants() {
    let (mut world, [hero]) = game();
    world.apply(world.effect("ward", hero)).unwrap();
    world.unload::<EffectId>(world.id("ward"));
    assert_eq!(world.value(hero, "armor"), 50.0);
    world.tick(5 * SECOND).unwrap();
    assert_eq!((world.value(hero, "armor"), world.entity(hero).unwrap().tags().count()), (0.0, 0));
}

#[test]
fn a_pulse_keeps_the_damage_definition_that_it_captured() {
    let (mut world, [orc]) = game();
    world.apply(world.effect("poison", orc)).unwrap();
    world.replace("plain", DamageDefinition::new("health").with_minimum(40.0)).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(world.value(orc, "health"), 96.0);
}

#[test]
fn a_projectile_lands_on_the_versions_that_it_was_launched_with() {
    let (mut world, [hero, orc]) = game();
    world.apply(SetPosition::new(orc, [20.0, 0.0, 0.0])).unwrap();
    world.apply(Launch::new(world.id("arrow"), hero, orc)).unwrap();
    world.replace("arrow", ProjectileDefinition::new(0.0, SECOND)).unwrap();
    world.unload::<DamageId>(world.id("sword"));
    world.tick(2 * SECOND).unwrap();
    assert_eq!(world.value(orc, "health"), 85.0);
}

#[test]
fn a_cast_commits_on_its_own_version_and_the_grant_outlasts_the_replacement() {
    let (mut world, [hero]) = game();
    world.apply(world.activation(hero, "pray")).unwrap();
    let dearer =
        world.replace("pray", AbilityDefinition::new().with_cost(Cost::new("mana", 30.0))).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(world.value(hero, "mana"), 45.0);
    world.apply(Activate::new(hero, dearer)).unwrap();
    assert_eq!(world.value(hero, "mana"), 15.0);
}

#[test]
fn a_channel_of_an_unloaded_ability_runs_to_its_end() {
    let (mut world, [hero]) = game();
    world.apply(world.activation(hero, "drain")).unwrap();
    world.tick(2 * SECOND).unwrap();
    world.unload::<AbilityId>(world.id("drain"));
    world.drain_events();
    world.tick(SECOND).unwrap();
    assert_eq!(story(&mut world), ["ability_pulsed 0 #3", "ability_ended 0 completed"]);
}

#[test]
fn fewer_charges_in_a_new_version_than_were_spent_leave_none() {
    let (mut world, [hero, orc]) = game();
    for _ in 0..2 {
        world.apply(world.activation(hero, "bolt").with_target(orc)).unwrap();
        world.tick(2 * SECOND).unwrap();
    }
    let single = AbilityDefinition::new().with_charges(Charges::new(1, 10 * SECOND));
    let bolt = world.replace("bolt", single).unwrap();
    assert_eq!(fault(world.apply(Activate::new(hero, bolt))), "no_charges");
    world.tick(6 * SECOND).unwrap();
    world.apply(Activate::new(hero, bolt)).unwrap();
}

#[test]
fn charges_that_have_returned_stay_when_the_recharge_becomes_slower() {
    for unload_first in [false, true] {
        let (mut world, [hero, orc]) = game();
        for wait in [2, 18] {
            world.apply(world.activation(hero, "bolt").with_target(orc)).unwrap();
            world.tick(wait * SECOND).unwrap();
        }
        let slower = AbilityDefinition::new().with_charges(Charges::new(2, 500 * SECOND));
        let bolt = if unload_first {
            world.unload::<AbilityId>(world.id("bolt"));
            world.define("bolt", slower)
        } else {
            world.replace("bolt", slower)
        };
        assert_eq!(world.entity(hero).unwrap().ability(bolt.unwrap()).unwrap().charges, Some(2));
    }
}

#[test]
fn a_name_inside_a_definition_means_the_current_version() {
    let (mut world, [hero, orc]) = game();
    let bolt = world.activation(hero, "bolt").with_target(orc);
    let scorch: EffectId = world.id("scorch");
    assert!(world.unload(scorch) && !world.unload(scorch));
    assert_eq!(fault(world.apply(&bolt)), "definition_changed");
    assert_eq!(world.value(hero, "mana"), 50.0);
    world.define("scorch", EffectDefinition::new().with_damage(Hit::new("plain", 60.0))).unwrap();
    world.apply(&bolt).unwrap();
    assert_eq!(world.value(orc, "health"), 40.0);
}

#[test]
fn an_entity_keeps_what_its_template_gave_it_after_the_template_is_replaced() {
    let (mut world, [hero]) = game();
    let before = world.snapshot(hero).unwrap();
    world.replace("unit", TemplateDefinition::new().with_tag("Immune")).unwrap();
    assert_eq!(world.snapshot(hero).unwrap(), before);
}

#[test]
fn a_refused_replacement_keeps_the_old_version_current() {
    let (mut world, [orc]) = game();
    let hit = world.hit("plain", orc, 1.0);
    world.replace("plain", DamageDefinition::new("helth")).unwrap_err();
    assert_eq!(world.apply(hit).unwrap().health_after, 99.0);
}

#[test]
fn a_replacement_does_not_reach_another_world_that_shares_the_definitions() {
    let shared = Arc::new(world_of(GAME).definitions().clone());
    let [mut edited, mut other] = [World::new(shared.clone()), World::new(shared)];
    edited.replace("poison", double_strength_poison()).unwrap();
    let orc = other.spawn(other.id("unit")).unwrap();
    other.apply(other.effect("poison", orc)).unwrap();
    other.tick(SECOND).unwrap();
    assert_eq!(other.value(orc, "health"), 96.0);
}

#[test]
fn a_refused_replacement_of_an_ability_leaves_the_hash_as_it_was() {
    let (mut world, [hero, orc]) = game();
    world.apply(world.activation(hero, "bolt").with_target(orc)).unwrap();
    world.tick(11 * SECOND).unwrap();
    let before = world.state_hash();
    world.replace("bolt", AbilityDefinition::new().with_cost(Cost::new("manna", 1.0))).unwrap_err();
    assert_eq!(world.state_hash(), before);
}

/// It stops at two stacks, by reading its own.
fn self_counting(name: &str) -> EffectDefinition {
    let text = format!(
        "effects.{name} = {{ duration = 9, stacking.limit = 9, when = 'target.stacks({name}) < 2' }}"
    );
    let world = world_of(&text);
    world.definitions().get::<EffectDefinition>(world.id(name)).unwrap().clone()
}

#[test]
fn an_effect_that_names_itself_can_be_defined_and_defined_again() {
    let (mut world, units) = game::<2>();
    for unit in units {
        let tally = world.define("tally", self_counting("tally")).unwrap();
        for _ in 0..4 {
            _ = world.apply(ApplyEffect::new(tally, unit));
        }
        let stacks: Vec<_> = world.get(unit).unwrap().effects().map(|it| it.stacks).collect();
        assert_eq!(stacks, [2]);
        reload(&mut world);
        assert!(world.unload(world.id::<EffectId>("tally")));
    }
}

#[test]
fn a_new_effect_that_applies_itself_is_refused_and_leaves_no_name() {
    let (mut world, []) = game();
    let before = world.definitions().fingerprint();
    let echo = EffectDefinition::new().with_target_effect("Echo");
    let error = world.define("echo", echo).unwrap_err().to_string();
    assert!(error.contains("leads back to it"), "{error}");

    world.define("tally", self_counting("tally").with_target_effect("absent")).unwrap_err();
    let error = world.definitions().id::<EffectId>("taly").unwrap_err().to_string();
    assert!(!error.contains("tally"), "{error}");
    assert_eq!(world.definitions().fingerprint(), before);
}

#[test]
fn a_pool_does_not_become_life_as_its_last_damage_definition_is_unloaded() {
    const RULES: &str = r#"
        attributes = { health = { min = 0 }, mana = { min = 0 } }
        templates.unit.attributes = { health = 30, mana = 15 }
        damage = { blade = { health = "health" }, burn = { health = "mana" } }
        effects.drain = { duration = 1, period = 1, damage = { definition = "burn", amount = 20 } }
        effects.bleed = { duration = 2, period = 2, damage = { definition = "blade", amount = 40 } }
        effects.tonic.changes = [{ attribute = "mana", magnitude = 4 }]
    "#;
    let mut world = world_of(RULES);
    let unit = world.spawn(world.id("unit")).unwrap();
    for effect in ["drain", "bleed"] {
        world.apply(ApplyEffect::new(world.id(effect), unit)).unwrap();
    }
    let mut kills_after_unloading = |damage| {
        assert!(world.unload::<DamageId>(world.id(damage)));
        world.tick(SECOND).unwrap();
        Vec::from_iter(hits_of(&mut world).iter().map(|hit| hit.killed))
    };
    assert_eq!(kills_after_unloading("burn"), [false]);
    assert_eq!(kills_after_unloading("blade"), [true]);

    let mut world = world_of(RULES);
    let unit = world.spawn(world.id("unit")).unwrap();
    assert!(world.unload::<DamageId>(world.id("burn")));
    world.apply(world.setting(unit, "health", 0.0)).unwrap();
    world.apply(ApplyEffect::new(world.id("tonic"), unit)).unwrap();
    assert_eq!(world.value(unit, "mana"), 19.0);
}

#[test]
fn the_only_life_is_a_number_like_any_other_once_its_damage_definition_is_unloaded() {
    let left = |unloads: bool| {
        let mut world = world_of(
            r#"
            attributes.health = {}
            templates.unit.attributes.health = 333.25003
            damage.blade.health = "health"
            effects.toll.changes = [{ attribute = "health", magnitude = -333.25 }]
            "#,
        );
        let unit = world.spawn(world.id("unit")).unwrap();
        assert!(!unloads || world.unload::<DamageId>(world.id("blade")));
        world.apply(ApplyEffect::new(world.id("toll"), unit)).unwrap();
        world.value(unit, "health")
    };
    // Life keeps no crumb.
    assert_eq!([left(false), left(true)], [0.0, 333.25003 - 333.25]);
}

#[test]
fn a_load_keeps_apart_two_retired_versions_that_read_the_same() {
    let mut world = world_of(
        r#"
        attributes = { armor = { modifiable = true }, rank = {} }
        templates.unit.attributes = { armor = 0, rank = 1 }
        [effects.guard]
        duration = "infinite"
        strength = 1
        active_when = "target.rank"
        modifiers = [{ attribute = "armor", magnitude = 4 }]
        "#,
    );
    let unit = world.spawn(world.id("unit")).unwrap();
    let guard = world.definitions().get::<EffectDefinition>(world.id("guard")).unwrap().clone();
    for _ in 0..2 {
        world.apply(world.effect("guard", unit)).unwrap();
        world.replace("guard", guard.clone()).unwrap();
    }
    for rank in [2.0, 3.0, 4.0] {
        world.apply(world.setting(unit, "rank", rank)).unwrap();
        assert_eq!(world.value(unit, "armor"), 8.0);
        reload(&mut world);
    }
}
