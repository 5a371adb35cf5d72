//! Who is behind a hit: contexts, causes and captured sources.

use maniple::*;

use crate::support::*;

fn only_kill(world: &mut World) -> EntityKilled {
    let mut kills = world.drain_events().filter_map(|event| match event.data {
        EventData::EntityKilled(kill) => Some(kill),
        _ => None,
    });
    let kill = kills.next().expect("no kill");
    assert_eq!(kills.next(), None);
    kill
}

#[test]
fn the_context_and_its_impact_reach_the_result_and_the_kill() {
    let (mut world, [hero, orc]) = game();
    let context = Context::new()
        .with_source_id(77)
        .with_ability(world.id("bolt"))
        .with_origin([1.0, 2.0, 3.0])
        .with_impact(Impact::new([4.0; 3], [0.0, 1.0, 0.0], 9))
        .with_param(world.declare_param("charge").unwrap(), 0.5);
    let hit = world.hit("plain", orc, 100.0).with_source(hero).with_context(context.clone());
    let hit = world.apply(hit).unwrap();
    assert_eq!((hit.source, hit.target, hit.definition), (Some(hero), orc, world.id("plain")));
    assert_eq!((hit.context.as_deref(), hit.cause.ability), (Some(&context), context.ability));
    assert_eq!(only_kill(&mut world).context.as_deref(), Some(&context));
}

#[test]
fn each_queued_hit_keeps_its_own_context() {
    let (mut world, [orc]) = game();
    let weapons = [Some(1), None, None, Some(2), Some(3), None];
    for weapon in weapons {
        let hit = world.hit("plain", orc, 1.0);
        let context = weapon.map(|weapon| Context::new().with_source_id(weapon));
        world.queue(context.into_iter().fold(hit, Damage::with_context)).unwrap();
    }
    world.tick(SECOND).unwrap();
    let seen = world.drain_events().filter_map(|event| match event.data {
        EventData::DamageApplied(hit) => Some(hit.context.and_then(|context| context.source_id)),
        _ => None,
    });
    assert_eq!(seen.collect::<Vec<_>>(), weapons);
}

#[test]
fn a_kill_by_poison_credits_the_ability_and_the_instance_after_the_source_has_gone() {
    let (mut world, [hero, orc]) = game();
    let sting =
        world.define("sting", AbilityDefinition::new().with_target_effect("poison")).unwrap();
    world.apply(Grant::new(hero, sting)).unwrap();
    world.apply(world.setting(orc, "health", 8.0)).unwrap();
    let context = Context::new().with_source_id(5);
    world.apply(Activate::new(hero, sting).with_target(orc).with_context(context.clone())).unwrap();
    world.apply(Destroy::new(hero)).unwrap();
    world.tick(2 * SECOND).unwrap();
    let EntityKilled { source, cause, context: carried, .. } = only_kill(&mut world);
    assert_eq!((source, carried.as_deref()), (Some(hero), Some(&context)));
    assert_eq!((cause.ability, cause.effect), (Some(sting), Some(world.id("poison"))));
    assert_eq!((cause.instance, cause.flight), (InstanceId::new(1), None));
}

#[test]
fn a_kill_by_an_arrow_credits_the_ability_the_effect_and_the_flight() {
    let (mut world, [hero, orc]) = game();
    let aim = world.define("aim", AbilityDefinition::new().with_target_effect("shoot")).unwrap();
    world.apply(Grant::new(hero, aim)).unwrap();
    world.apply(world.setting(orc, "health", 1.0)).unwrap();
    world.apply(Activate::new(hero, aim).with_target(orc)).unwrap();
    world.tick(SECOND).unwrap();
    let cause = only_kill(&mut world).cause;
    assert_eq!((cause.ability, cause.effect), (Some(aim), Some(world.id("shoot"))));
    assert_eq!((cause.instance, cause.flight), (None, FlightId::new(1)));
}

#[test]
fn a_captured_source_keeps_its_power_after_a_change_and_after_its_destruction() {
    let (mut world, [bomb, orc]) = game();
    let captured = world.capture_source(world.id("sword"), bomb).unwrap();
    let blast = world.hit("sword", orc, 5.0).with_captured_source(captured).with_crit_roll(1.0);
    world.apply(world.setting(bomb, "power", 90.0)).unwrap();
    assert_eq!(world.apply(&blast).unwrap().final_damage, 15.0);
    world.apply(Destroy::new(bomb)).unwrap();
    world.queue(blast).unwrap();
    world.tick(SECOND).unwrap();
    assert_eq!(world.value(orc, "health"), 70.0);
    assert_eq!(fault(world.capture_source(world.id("sword"), bomb)), "stale_source");
}

#[test]
fn a_captured_source_is_still_refused_for_itself_and_for_another_definition() {
    let (mut world, [bomb, orc]) = game();
    let capture = || world.capture_source(world.id("sword"), bomb).unwrap();
    let own = world.hit("sword", bomb, 5.0).with_captured_source(capture());
    let other = world.hit("plain", orc, 5.0).with_captured_source(capture());
    assert_eq!(fault(world.apply(own)), "self_damage");
    assert_eq!(fault(world.apply(other)), "definition_changed");
}

#[test]
fn a_magnitude_reads_its_parameter_from_the_context() {
    let (mut world, [orc]) = game();
    let change =
        Change::new("mana", ChangeOp::Add, Magnitude::param("dose").with_base(1.0).with_scale(2.0));
    let potion = ApplyEffect::new(
        world.define("potion", EffectDefinition::new().with_change(change)).unwrap(),
        orc,
    );
    let error = world.apply(&potion).unwrap_err();
    assert_eq!((error.fault().name(), error.subject()), ("missing_param", Some("dose")));
    world.apply(potion.with_context(Context::new().with_param(world.id("dose"), 4.0))).unwrap();
    assert_eq!(world.value(orc, "mana"), 59.0);
}
