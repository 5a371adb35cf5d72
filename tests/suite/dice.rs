//! Who rolls, and when.

use std::collections::BTreeSet;

use maniple::*;

use crate::support::*;

const RULES: &str = r#"
    attributes = { health = {}, might = {}, luck = {} }
    damage.sword = { health = "health", crit_chance = "luck" }
    templates.unit = { position = true, attributes = { health = 100000, might = 100, luck = 0.3 } }
    effects.blow.damage = { definition = "sword", amount = 1 }
"#;

fn duel(more: &str) -> (World, [Entity; 2]) {
    let mut world = world_of(&format!("{RULES}{more}"));
    let units = [0.0, 1.0].map(|x| spawn_at(&mut world, "unit", x));
    (world, units)
}

fn criticals(world: &mut World) -> (usize, usize) {
    let hits = hits_of(world);
    (hits.iter().filter(|hit| hit.critical).count(), hits.len())
}

#[test]
fn criticals_need_no_roll_on_any_route_and_a_given_roll_wins() {
    let routes = r#"projectiles.arrow = { speed = 9, lifetime = 9, damage = { definition = "sword", amount = 1 } }
        effects.shoot.projectile = "arrow"
        effects.nova.area = { radius = 2, effects = ["blow"] }
        effects.venom = { duration = 1, period = 1, damage = { definition = "sword", amount = 1 } }
        effects.aura = { duration = 1, period = 1, area = { radius = 2, effects = ["blow"] } }
        effects.hex = { duration = 1, triggers = [{ on = "effect_applied", effect = "blow", credit = "other" }], stacking = {} }"#;
    for route in ["queue", "blow", "shoot", "nova", "venom", "aura", "hex"] {
        for (roll, expected) in [(None, 40..=80), (Some(1.0), 0..=0), (Some(0.2), 200..=200)] {
            let (mut world, [source, target]) = duel(routes);
            world.log_events(EventKind::DamageApplied);
            for _ in 0..200 {
                if route == "queue" {
                    let hit = world.hit("sword", target, 1.0).with_source(source);
                    world.queue(roll.into_iter().fold(hit, Damage::with_crit_roll)).unwrap();
                    continue;
                }
                let effect = world.effect(route, target).with_source(source);
                world.queue(roll.into_iter().fold(effect, ApplyEffect::with_crit_roll)).unwrap();
                if route == "hex" {
                    world.tick(SECOND).unwrap();
                }
            }
            world.tick(SECOND).unwrap();
            let (critical, all) = criticals(&mut world);
            // A trigger's hit is its own, and takes no roll from the request that set it off.
            let expected = if route == "hex" { 40..=80 } else { expected };
            assert!(
                all == 200 && expected.contains(&critical),
                "{route} {roll:?}: {critical} of {all}"
            );
        }
    }
}

#[test]
fn queued_hits_roll_as_direct_ones_do_and_a_hit_with_no_chance_does_not() {
    let mut worlds = [(); 2].map(|()| duel(""));
    for (is_queued, (world, units)) in [false, true].into_iter().zip(&mut worlds) {
        world.log_events(EventKind::DamageApplied);
        let mut all = world.spawn_many(&Spawn::new(world.id("unit")), 50).unwrap();
        all.push(units[0]);
        world.apply(world.setting(units[0], "luck", 0.0)).unwrap();
        let mut random = Random(7);
        for _ in 0..2000 {
            let hit = world.hit("sword", units[1], 1.0).with_source(random.pick(&all));
            if is_queued { _ = world.queue(hit).unwrap() } else { _ = world.apply(hit).unwrap() }
        }
        world.tick(SECOND).unwrap();
        assert_eq!(world.entity(units[0]).unwrap().rolls(), 0);
    }
    let [direct, queued] = worlds.map(|(mut world, _)| hits_of(&mut world));
    assert_eq!(direct, queued);
}

#[test]
fn each_pulse_rolls_its_own_dice_with_the_attributes_that_it_captured() {
    let (mut world, [source, target]) = duel(
        r#"[effects.burn]
        duration = 100
        period = 1
        damage = { definition = "sword", amount = "1d6 + if(source.might > 0, source.might, param.none)", crit_roll = "random()" }"#,
    );
    world.apply(world.effect("burn", target).with_source(source)).unwrap();
    world.apply(world.setting(source, "might", 0.0)).unwrap();
    reload(&mut world);
    (0..100).for_each(|_| _ = world.tick(SECOND).unwrap());
    let hits = hits_of(&mut world);
    assert_eq!(
        BTreeSet::from_iter(hits.iter().map(|hit| hit.requested as u32)),
        BTreeSet::from_iter(101..=106)
    );
    assert!((15..=45).contains(&hits.iter().filter(|hit| hit.critical).count()));
}

#[test]
fn each_pulse_of_a_change_rolls_too() {
    let (mut world, [_, target]) = duel(
        "effects.rot = { duration = 50, period = 1, changes = [{ attribute = 'might', op = 'set', magnitude = '1d4' }] }",
    );
    world.log_events(EventKinds::NONE);
    world.apply(world.effect("rot", target)).unwrap();
    let seen = BTreeSet::from_iter((0..50).map(|_| {
        world.tick(SECOND).unwrap();
        world.value(target, "might") as u32
    }));
    assert_eq!(seen, BTreeSet::from_iter(1..=4));
}

#[test]
fn a_refusal_does_not_jam_the_dice() {
    let (mut world, [source, target]) = duel(
        r#"effects.daze = { when = "chance(0.25)", duration = 99, stacking = { at_limit = "reject" } }
        abilities.strike.target_effects = ["blow", "daze"]"#,
    );
    world.apply(Grant::new(source, world.id("strike"))).unwrap();
    let strike = world.activation(source, "strike").with_target(target);
    assert!((60..=90).contains(&(0..100).filter(|_| world.apply(&strike).is_ok()).count()));
}

/// The hits that one source deals by applying `effect` in each of `turns` seconds.
fn dealt(effect: &str, turns: usize, lists_stages: bool) -> Vec<f32> {
    let mut world = world_of(
        r#"
        attributes.health = {}
        templates.unit.attributes.health = 1e5
        damage.plain.health = "health"
        damage.wild = { health = "health", stages = [{ op = "scale", by = "d100" }] }
        damage.keen = { health = "health", crit_chance = 0.5, stages = [{ op = "scale", by = "d100" }] }
        effects.jab.damage = { definition = "plain", amount = "d100" }
        effects.wild.damage = { definition = "wild", amount = 1 }
        effects.keen.damage = { definition = "keen", amount = 1 }
        effects.burn = { duration = 9, period = 1, pulse_on_apply = true, damage = { definition = "plain", amount = "d100" } }
        "#,
    );
    world.set_stage_listing(lists_stages);
    let [source, target] = [(); 2].map(|()| world.spawn(world.id("unit")).unwrap());
    for _ in 0..turns {
        world.apply(world.effect(effect, target).with_source(source)).unwrap();
        world.tick(SECOND).unwrap();
    }
    hits_of(&mut world).iter().map(|hit| hit.health_damage).collect()
}

#[test]
fn a_pulse_on_application_uses_the_applications_roll_and_the_next_pulse_rolls_again() {
    assert_eq!(dealt("burn", 1, false), dealt("jab", 2, false));
}

#[test]
fn a_stage_takes_its_sources_next_rolls_whether_or_not_stages_are_listed() {
    for lists_stages in [false, true] {
        assert_eq!(dealt("wild", 8, lists_stages), dealt("jab", 8, false));
    }
    assert_eq!(dealt("keen", 8, true), dealt("keen", 8, false));
}
