//! The "Automated proof" of the damage guide: the formula and its gates.

use maniple::*;

use crate::support::*;

/// The game with two units, and the damage definition `test`.
fn duel(definition: DamageDefinition) -> (World, [Entity; 2]) {
    let (mut world, units) = game();
    world.define("test", definition).unwrap();
    (world, units)
}

fn basic() -> DamageDefinition {
    DamageDefinition::new("health")
}

#[test]
fn the_formula_runs_power_then_critical_then_mitigation_then_shield() {
    let (mut world, [hero, orc]) = duel(
        basic()
            .with_shield("shield")
            .with_power("power")
            .with_power_scale(2.0)
            .with_crit_chance(0.5)
            .with_crit_multiplier(3.0)
            .with_mitigation(Mitigation::Flat, "armor")
            .with_mitigation_scale(0.5),
    );
    world.apply(world.setting(orc, "armor", 30.0)).unwrap();
    world.apply(world.setting(orc, "shield", 15.0)).unwrap();
    let hit = world.hit("test", orc, 5.0).with_source(hero).with_crit_roll(0.25);
    let hit = world.apply(hit.with_penetration(5.0)).unwrap();
    // (5 + 10 * 2) * 3 = 75, less (30 * 0.5 - 5) = 65, of which the shield takes 15.
    assert_eq!(
        [hit.requested, hit.power, hit.crit_chance, hit.crit_multiplier],
        [5.0, 20.0, 0.5, 3.0]
    );
    assert_eq!([hit.pre_mitigation, hit.mitigation, hit.final_damage], [75.0, 15.0, 65.0]);
    assert_eq!([hit.shield_before, hit.shield_damage, hit.shield_after], [15.0, 15.0, 0.0]);
    assert_eq!([hit.health_before, hit.health_damage, hit.health_after], [100.0, 50.0, 50.0]);
    assert_eq!((hit.critical, hit.killed, hit.overkill), (true, false, 0.0));
    assert_eq!(world.value(orc, "health"), 50.0);
}

#[test]
fn a_hit_is_critical_only_if_the_roll_is_below_the_chance() {
    let (mut world, [_, orc]) = duel(basic().with_crit_chance(0.25));
    for (roll, damage) in [(0.0, 2.0), (0.25_f32.next_down(), 2.0), (0.25, 1.0), (1.0, 1.0)] {
        let hit = world.apply(world.hit("test", orc, 1.0).with_crit_roll(roll)).unwrap();
        assert_eq!(hit.final_damage, damage, "roll {roll}");
    }
}

#[test]
fn each_mitigation_follows_its_formula_and_penetration_never_adds_damage() {
    use Mitigation::{ArmorRatio, Flat, Percent};
    // The policy, armor, penetration, and what is left of 40.
    for (mitigation, armor, penetration, left) in [
        (Mitigation::None, 30.0, 0.0, 40.0),
        (Flat, 30.0, 5.0, 15.0),
        (Flat, 90.0, 0.0, 0.0),
        (Flat, 30.0, 99.0, 40.0),
        (Percent, 0.75, 0.5, 30.0),
        (Percent, 2.0, 0.0, 0.0),
        (Percent, 0.25, 1.0, 40.0),
        (ArmorRatio, 100.0, 0.0, 20.0),
        (ArmorRatio, 350.0, 50.0, 10.0),
        (ArmorRatio, 10.0, 99.0, 40.0),
    ] {
        let (mut world, [_, orc]) = duel(basic().with_mitigation(mitigation, "armor"));
        world.apply(world.setting(orc, "armor", armor)).unwrap();
        let hit = world.apply(world.hit("test", orc, 40.0).with_penetration(penetration)).unwrap();
        assert_eq!(hit.final_damage, left, "{mitigation} {armor} {penetration}");
    }
}

#[test]
fn armor_that_equals_the_definitions_constant_halves_damage() {
    let ratio = basic().with_mitigation(Mitigation::ArmorRatio, "armor").with_armor_constant(7.0);
    let (mut world, [_, orc]) = duel(ratio);
    world.apply(world.setting(orc, "armor", 7.0)).unwrap();
    assert_eq!(world.apply(world.hit("test", orc, 40.0)).unwrap().final_damage, 20.0);
}

#[test]
fn the_shield_absorbs_what_does_not_bypass_it() {
    for (shield, bypass, after) in [
        (50.0, 0.0, [10.0, 100.0]),
        (50.0, 0.25, [20.0, 90.0]),
        (50.0, 1.0, [50.0, 60.0]),
        (5.0, 0.25, [0.0, 65.0]),
    ] {
        let (mut world, [_, orc]) = duel(basic().with_shield("shield"));
        world.apply(world.setting(orc, "shield", shield)).unwrap();
        world.apply(world.hit("test", orc, 40.0).with_shield_bypass(bypass)).unwrap();
        assert_eq!([world.value(orc, "shield"), world.value(orc, "health")], after);
    }
}

#[test]
fn required_tags_come_before_blocking_tags_and_a_parent_blocks_its_children() {
    let (mut world, [_, orc]) =
        duel(basic().with_required_tag("State.Alive").with_blocking_tag("Immune"));
    let hit = world.hit("test", orc, 1.0);
    world.apply(world.tagging(orc, "Immune.Fire")).unwrap();
    let error = world.apply(&hit).unwrap_err();
    assert_eq!((error.fault().name(), error.subject()), ("missing_tag", Some("State.Alive")));
    world.apply(world.tagging(orc, "State.Alive")).unwrap();
    let error = world.apply(&hit).unwrap_err();
    assert_eq!((error.fault().name(), error.subject()), ("blocked_tag", Some("Immune")));
    world.apply(ChangeTag::new(orc, world.id("Immune.Fire"), -1)).unwrap();
    assert_eq!(world.apply(&hit).unwrap().health_after, 99.0);
}

#[test]
fn self_damage_is_refused_unless_the_definition_allows_it() {
    let (mut world, [hero, _]) = duel(basic().with_allow_self(true));
    assert_eq!(fault(world.apply(world.hit("plain", hero, 1.0).with_source(hero))), "self_damage");
    assert_eq!(
        world.apply(world.hit("test", hero, 1.0).with_source(hero)).unwrap().health_after,
        99.0
    );
}

#[test]
fn a_formula_that_reads_the_source_needs_one_that_lives_and_has_the_attribute() {
    let (mut world, [hero, orc]) = game();
    let statue = world.spawn(world.id("statue")).unwrap();
    let hit = world.hit("sword", orc, 1.0);
    assert_eq!(fault(world.apply(&hit)), "source_required");
    assert_eq!(world.apply(hit.clone().with_source(statue)).unwrap_err().subject(), Some("power"));
    world.apply(Destroy::new(hero)).unwrap();
    assert_eq!(fault(world.apply(hit.with_source(hero))), "stale_source");
}

#[test]
fn the_minimum_applies_only_if_there_was_damage_before_mitigation() {
    let (mut world, [_, orc]) =
        duel(basic().with_mitigation(Mitigation::Flat, "armor").with_minimum(2.0));
    world.apply(world.setting(orc, "armor", 50.0)).unwrap();
    for (amount, damage) in [(10.0, 2.0), (0.0, 0.0), (-10.0, 0.0)] {
        assert_eq!(world.apply(world.hit("test", orc, amount)).unwrap().final_damage, damage);
    }
}

#[test]
fn a_hit_of_no_damage_is_published_without_an_attribute_change() {
    let (mut world, [orc]) = game();
    world.apply(world.hit("plain", orc, 0.0)).unwrap();
    assert_eq!(story(&mut world), ["damage_applied 0"]);
}

#[test]
fn numbers_that_are_not_finite_or_out_of_range_are_refused_without_an_event() {
    let (mut world, [hero, orc]) = game();
    let hit = |amount| world.hit("sword", orc, amount).with_source(hero);
    for (request, expected) in [
        (hit(f32::NAN), "non_finite"),
        (hit(f32::INFINITY), "non_finite"),
        (hit(1.0).with_penetration(f32::NAN), "non_finite"),
        (hit(1.0).with_crit_roll(f32::NAN), "non_finite"),
        (hit(1.0).with_shield_bypass(f32::NEG_INFINITY), "non_finite"),
        (hit(1.0).with_context(Context::new().with_origin([f32::NAN; 3])), "non_finite"),
        (hit(f32::MAX).with_crit_roll(0.0), "non_finite"),
        (hit(1.0).with_crit_roll(1.5), "out_of_range"),
        (hit(1.0).with_shield_bypass(-0.1), "out_of_range"),
    ] {
        assert_eq!(fault(world.apply(&request)), expected, "{request:?}");
    }
    assert_eq!((world.logged_events(), world.value(orc, "health")), (0, 100.0));
}

#[test]
fn healing_is_an_effect_and_stops_at_the_maximum() {
    let (mut world, [orc]) = game();
    world.apply(world.hit("plain", orc, 4.0)).unwrap();
    for health in [99.0, 100.0] {
        world.apply(world.effect("mend", orc)).unwrap();
        assert_eq!(world.value(orc, "health"), health);
    }
}

#[test]
fn a_kill_whose_death_tag_has_no_room_rolls_back_shield_and_health() {
    let (mut world, _) = duel(
        basic()
            .with_shield("shield")
            .with_death_tag("State.Dead")
            .with_on_death(DeathPolicy::Destroy),
    );
    let statue = world.spawn(world.id("statue")).unwrap();
    world.drain_events();
    assert_eq!(fault(world.apply(world.hit("test", statue, 500.0))), "tag_capacity");
    assert_eq!([world.value(statue, "shield"), world.value(statue, "health")], [10.0, 100.0]);
    assert_eq!((world.logged_events(), world.waiting(Queue::Death)), (0, 0));
}

#[test]
fn queued_damage_keeps_its_order_and_budget_and_a_full_queue_uses_no_id() {
    let (mut world, [orc]) = game_with("[limits]\ndamage = { per_tick = 2, pending = 3 }");
    let hits = [1.0, 2.0, 4.0, 8.0].map(|amount| world.hit("plain", orc, amount));
    let queued = world.queue_all(hits.clone());
    assert_eq!((queued.accepted, queued.first), (3, Some(RequestId::new(Queue::Damage, 1))));
    assert_eq!(queued.refusal.unwrap().fault(), Fault::QueueFull);
    world.tick(SECOND).unwrap();
    assert_eq!((world.value(orc, "health"), world.waiting(Queue::Damage)), (97.0, 1));
    assert_eq!(world.queue(hits[3].clone()).unwrap().number(), 4);
    world.tick(SECOND).unwrap();
    assert_eq!(world.value(orc, "health"), 85.0);
}

#[test]
fn a_completion_has_the_entities_and_the_result_of_the_direct_call() {
    let [(mut direct, [hero, orc]), (mut queued, _)] = [game(), game()];
    let hit = direct.hit("sword", orc, 5.0).with_source(hero).with_crit_roll(0.0);
    let outcome = direct.apply(&hit).unwrap();
    let id = queued.queue(hit).unwrap();
    queued.tick(SECOND).unwrap();
    let EventData::RequestCompleted(done) = queued.drain_events().last().unwrap().data else {
        panic!("the completion is not last");
    };
    assert_eq!((done.id, done.source, done.target), (id, Some(hero), Some(orc)));
    assert_eq!(done.result, Ok(Outcome::Damage(outcome)));
}

#[test]
fn no_attribute_name_is_reserved_and_a_minimal_definition_deals_the_amount() {
    let (mut world, [_, orc]) = duel(DamageDefinition::new("mana").with_life(true));
    world.apply(world.setting(orc, "shield", 9.0)).unwrap();
    world.apply(world.setting(orc, "armor", 9.0)).unwrap();
    assert!(world.apply(world.hit("test", orc, 50.0)).unwrap().killed);
    assert_eq!(["mana", "shield", "health"].map(|name| world.value(orc, name)), [0.0, 9.0, 100.0]);
}

#[test]
fn power_is_added_before_the_sum_is_kept_from_falling_below_zero() {
    let (mut world, [hero, orc]) = duel(basic().with_power("power"));
    for (power, amount, damage) in [(10.0, -4.0, 6.0), (-10.0, 4.0, 0.0)] {
        world.apply(world.setting(hero, "power", power)).unwrap();
        let hit = world.apply(world.hit("test", orc, amount).with_source(hero)).unwrap();
        assert_eq!((hit.pre_mitigation, hit.health_after), (damage, 94.0));
    }
}

#[test]
fn the_critical_chance_and_multiplier_can_be_the_sources_attributes() {
    let (mut world, [hero, orc]) =
        duel(basic().with_crit_chance("armor").with_crit_multiplier("power"));
    // The chance, the multiplier, the roll, and what becomes of 1.
    for (chance, multiplier, roll, damage) in
        [(0.5, 3.0, 0.25, 3.0), (0.5, 3.0, 0.5, 1.0), (7.0, 3.0, 1.0, 1.0), (1.0, 0.5, 0.0, 1.0)]
    {
        world.apply(world.setting(hero, "armor", chance)).unwrap();
        world.apply(world.setting(hero, "power", multiplier)).unwrap();
        let hit = world.hit("test", orc, 1.0).with_source(hero).with_crit_roll(roll);
        assert_eq!(world.apply(hit).unwrap().final_damage, damage, "{chance} {multiplier} {roll}");
    }
}

#[test]
fn health_and_shield_are_clamped_to_their_bounds_before_a_kill_is_judged() {
    let mut world = world_of(
        r#"attributes = { hull = { min = 1 }, screen = { min = 2 } }
        templates.ship.attributes = { hull = 10, screen = 5 }
        damage.ram = { health = "hull", shield = "screen" }"#,
    );
    let ship = world.spawn(world.id("ship")).unwrap();
    let hit = world.apply(world.hit("ram", ship, 20.0)).unwrap();
    assert_eq!([hit.shield_damage, hit.health_damage, hit.overkill], [3.0, 9.0, 5.0]);
    assert_eq!((hit.shield_after, hit.health_after, hit.killed), (2.0, 1.0, false));
}

#[test]
fn a_hit_checks_handles_numbers_itself_policies_tags_and_death_before_it_reads_attributes() {
    let (mut world, [hero, orc]) = duel(
        basic().with_shield("luck").with_required_tag("State.Alive").with_blocking_tag("Immune"),
    );
    let gone = world.spawn(world.id("unit")).unwrap();
    world.apply(Destroy::new(gone)).unwrap();
    world.apply(world.setting(orc, "health", 0.0)).unwrap();
    world.apply(world.tagging(orc, "Immune")).unwrap();
    world.register_policy("team", DenyIfSame::new(world.id("team"), "friendly_fire")).unwrap();
    for (source, target, amount, expected) in [
        (gone, gone, f32::NAN, "stale_target"),
        (gone, orc, f32::NAN, "stale_source"),
        (orc, orc, f32::NAN, "non_finite"),
        (orc, orc, 1.0, "self_damage"),
        (hero, orc, 1.0, "policy_denied"),
    ] {
        let hit = world.hit("test", target, amount).with_source(source);
        assert_eq!(fault(world.apply(hit)), expected);
    }
    let hit = world.hit("test", orc, 1.0).with_source(hero);
    let repairs: [(Command, &str); 4] = [
        (world.setting(orc, "team", 1.0).into(), "missing_tag"),
        (world.tagging(orc, "State.Alive").into(), "blocked_tag"),
        (ChangeTag::new(orc, world.id("Immune"), -1).into(), "target_dead"),
        (world.setting(orc, "health", 1.0).into(), "missing_attribute"),
    ];
    for (repair, expected) in repairs {
        world.apply(repair).unwrap();
        assert_eq!(fault(world.apply(&hit)), expected);
    }
}
