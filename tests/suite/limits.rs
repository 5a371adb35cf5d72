//! Limits, absurd input, and ids that the world never issued.

use std::time::Duration;

use maniple::*;

use crate::support::*;

#[test]
fn an_absurd_count_is_refused_before_anything_is_spawned() {
    let (mut world, []) = game();
    for count in [usize::MAX, u32::MAX as usize, (1 << 24) + 1] {
        assert_eq!(
            fault(world.spawn_many(&Spawn::new(world.id("unit")), count)),
            "entity_capacity"
        );
    }
    assert_eq!(world.len(), 0);
}

#[test]
fn an_absurd_tag_count_overflows_or_stops_at_zero() {
    let (mut world, [hero]) = game();
    let change = |count| ChangeTag::new(hero, world.id("Immune"), count);
    let [most, full, one, least] = [i64::MAX, 65_535, 1, i64::MIN].map(change);
    assert_eq!(world.apply(full).unwrap().new, 65_535);
    assert_eq!(fault(world.apply(one)), "tag_overflow");
    assert_eq!(fault(world.apply(most)), "tag_overflow");
    assert_eq!(world.apply(least).unwrap().new, 0);
}

#[test]
fn entities_effects_and_projectiles_stop_at_their_limits_until_room_is_made() {
    let (mut world, [hero, orc]) =
        game_with("[limits]\nentities = 2\neffects_per_entity = 1\nprojectiles = 1");
    let requests: [(Command, _); 3] = [
        (world.effect("poison", orc).into(), "effect_capacity"),
        (Launch::new(world.id("arrow"), hero, orc).into(), "projectile_capacity"),
        (Spawn::new(world.id("unit")).into(), "entity_capacity"),
    ];
    for (request, _) in &requests[..2] {
        world.apply(request).unwrap();
    }
    for (request, expected) in &requests {
        assert_eq!(fault(world.apply(request)), *expected);
    }
    world.tick(2 * SECOND).unwrap();
    for (request, _) in &requests[..2] {
        world.apply(request).unwrap();
    }
    world.apply(Destroy::new(hero)).unwrap();
    world.apply(&requests[2].0).unwrap();
}

#[test]
fn a_huge_delta_with_a_tiny_period_runs_only_the_catch_up_budget() {
    let (mut world, [hero]) = game_with(
        "[effects.hum]\nduration = 'infinite'\nperiod = '1ns'\nchanges = [{ attribute = 'mana', magnitude = 1 }]\n\
         [abilities.chant]\nchannel = { duration = '200years', period = '1ns' }",
    );
    world.apply(world.effect("hum", hero)).unwrap();
    world.apply(Grant::new(hero, world.id("chant"))).unwrap();
    world.apply(world.activation(hero, "chant")).unwrap();
    let century = Duration::from_secs(100 * 365 * 86_400);
    for (delta, pulses) in [(century, 8), (Duration::ZERO, 16), (century, 24)] {
        world.tick(delta).unwrap();
        assert_eq!(world.value(hero, "mana"), 50.0 + pulses as f32);
        assert_eq!(world.entity(hero).unwrap().lifecycle().unwrap().pulses, pulses);
    }
    for delta in [century, Duration::MAX] {
        assert_eq!(fault(world.tick(delta)), "out_of_range");
    }
    assert_eq!((world.ticks(), world.elapsed()), (3, 2 * century));
}

#[test]
fn the_longest_spans_do_not_wrap_at_the_end_of_time() {
    let (mut world, [hero]) = game_with(
        "[effects.age]\nduration = '290years'\nperiod = '290years'\nadd_tags = ['Immune']\n\
         [abilities.wait]\ncast_time = '290years'\nchannel = { duration = '290years', period = '290years' }",
    );
    let year = Duration::from_secs(365 * 86_400);
    world.tick(290 * year).unwrap();
    world.apply(world.effect("age", hero)).unwrap();
    world.apply(Grant::new(hero, world.id("wait"))).unwrap();
    world.apply(world.activation(hero, "wait")).unwrap();
    world.drain_events();
    world.tick(year).unwrap();
    assert_eq!(world.logged_events(), 0);
    assert_eq!(world.entity(hero).unwrap().lifecycle().unwrap().stage, LifecycleStage::Casting);
}

#[test]
fn gates_work_for_more_tags_than_a_summary_has_bits() {
    let (mut world, [orc]) = game();
    let mut wards = Vec::new();
    for number in 0..70 {
        let parent = format!("Ward{number}");
        let child = world.declare_tag(&format!("{parent}.Lesser")).unwrap();
        // The tag is held before any definition watches it.
        world.apply(ChangeTag::new(orc, child, 1)).unwrap();
        let blocked = DamageDefinition::new("health").with_blocking_tag(&parent);
        let needed = DamageDefinition::new("health").with_required_tag(&parent);
        let hits = [("blocked", blocked), ("needed", needed)].map(|(name, rule)| {
            Damage::new(world.define(&format!("{name}{number}"), rule).unwrap(), orc, 0.0)
        });
        assert_eq!(fault(world.apply(&hits[0])), "blocked_tag");
        world.apply(ChangeTag::new(orc, child, -1)).unwrap();
        wards.push((child, hits));
    }
    let held = [3, 40, 69];
    for number in held {
        world.apply(ChangeTag::new(orc, wards[number].0, 1)).unwrap();
    }
    assert_eq!(world.queue_all(wards.into_iter().flat_map(|(_, hits)| hits)).accepted, 140);
    world.tick(SECOND).unwrap();
    let expected = (0..70).flat_map(|number| {
        if held.contains(&number) { ["blocked_tag", "ok"] } else { ["ok", "missing_tag"] }
    });
    let expected: Vec<_> =
        expected.zip(1..).map(|(result, id)| format!("damage {id} {result}")).collect();
    assert_eq!(story_of(&mut world, EventKind::RequestCompleted), expected);
}

/// Requests of every kind, in which one id is made of `bits`.
fn requests_with_forged_ids(world: &World, [hero, orc]: [Entity; 2], bits: u32) -> Vec<Command> {
    let ghost = Entity::from_parts(bits, 1).unwrap();
    let (attribute, ability) = (AttributeId::from_bits(bits), AbilityId::from_bits(bits));
    let (flight, instance) =
        (FlightId::new(bits.into()).unwrap(), InstanceId::new(bits.into()).unwrap());
    vec![
        Spawn::new(TemplateId::from_bits(bits)).into(),
        Spawn::new(world.id("unit")).with_attribute(attribute, 1.0).into(),
        ChangeAttribute::new(hero, attribute, ChangeOp::Add, 1.0).into(),
        AddAttribute::new(hero, attribute, 1.0).into(),
        RemoveAttribute::new(hero, attribute).into(),
        ChangeTag::new(hero, TagId::from_bits(bits), 1).into(),
        Damage::new(DamageId::from_bits(bits), orc, 1.0).into(),
        ApplyEffect::new(EffectId::from_bits(bits), orc).into(),
        ApplyEffect::to_actor(EffectId::from_bits(bits), ActorId(1)).into(),
        Launch::new(ProjectileId::from_bits(bits), hero, orc).into(),
        Activate::new(hero, ability).into(),
        Grant::new(hero, ability).into(),
        Revoke::new(hero, ability).into(),
        RemoveEffect::by_id(instance).into(),
        RemoveEffect::new(EffectHandle::new(ghost, instance)).into(),
        ReportImpact::new(flight, orc).into(),
        CancelFlight::new(flight).into(),
        Destroy::new(ghost).into(),
        SetPosition::new(ghost, [0.0; 3]).into(),
        BindActor::new(ActorId(1), ghost).into(),
        AddAttribute::new(ghost, world.id("luck"), 1.0).into(),
        world.setting(ghost, "mana", 1.0).into(),
        world.tagging(ghost, "Immune").into(),
        world.hit("sword", ghost, 1.0).with_source(hero).into(),
        world.hit("sword", orc, 1.0).with_source(ghost).into(),
        world.effect("mend", ghost).into(),
        world.effect("poison", orc).with_source(ghost).into(),
        Launch::new(world.id("arrow"), ghost, orc).into(),
        Launch::new(world.id("arrow"), hero, ghost).into(),
        world.activation(ghost, "pray").into(),
        world.activation(hero, "bolt").with_target(ghost).into(),
        Grant::new(ghost, world.id("pray")).into(),
        Cancel::new(ghost).into(),
        Interrupt::new(ghost).into(),
        RestoreState::new(ghost, world.snapshot(hero).unwrap()).into(),
        RestoreAttributes::new(ghost, AttributeSnapshot::new()).into(),
    ]
}

/// 65,536 is 0 in sixteen bits, where it would be a real id.
const FORGED: [u32; 5] = [999, 65_535, 65_536, u32::MAX - 1, u32::MAX];

#[test]
fn a_request_with_an_id_that_was_never_issued_is_refused_directly_and_in_a_queue() {
    let (mut world, units) = game();
    let before = units.map(|unit| world.snapshot(unit).unwrap());
    for bits in FORGED {
        let mut accepted = 0;
        for request in requests_with_forged_ids(&world, units, bits) {
            assert!(world.apply(&request).is_err(), "{request:?}");
            // Enough of each for the queues to load ahead.
            accepted += world.queue_all(vec![request; 40]).accepted;
        }
        world.tick(SECOND).unwrap();
        let completions = story_of(&mut world, EventKind::RequestCompleted);
        assert_eq!(completions.len(), accepted);
        assert_eq!(completions.iter().find(|completion| completion.ends_with(" ok")), None);
    }
    assert_eq!(units.map(|unit| world.snapshot(unit).unwrap()), before);
}

#[test]
fn a_read_with_an_id_that_was_never_issued_finds_nothing() {
    let (mut world, [hero]) = game();
    world.apply(world.tagging(hero, "Immune.Fire")).unwrap();
    for bits in FORGED {
        assert!(!world.unload(EffectId::from_bits(bits)));
        let (unit, tag) = (world.entity(hero).unwrap(), TagId::from_bits(bits));
        let attribute = AttributeId::from_bits(bits);
        assert_eq!((unit.attribute(attribute), unit.base(attribute)), (None, None));
        assert_eq!((unit.has_tag(tag), unit.tag_count(tag)), (false, 0));
        assert_eq!(unit.ability(AbilityId::from_bits(bits)), None);
        assert_eq!(world.entities(&Query::new().with_attribute(attribute)).count(), 0);
        assert_eq!(fault(world.capture_source(DamageId::from_bits(bits), hero)), "unknown_id");
        assert_eq!(
            (world.denial(DenialId::from_bits(bits)), world.definitions().name(tag)),
            (None, "")
        );
    }
}

#[test]
fn a_column_or_resource_of_another_world_is_refused() {
    let [(mut world, [hero]), (mut other, _)] = [game(), game()];
    let column = other.register_column::<u32>("goal").unwrap();
    let resource = other.register_resource("seed", 1_u64).unwrap();
    assert_eq!(fault(world.set(hero, column, 1)), "invalid_column");
    assert_eq!(
        fault(world.apply(Spawn::new(world.id("unit")).with_column(column, 1))),
        "invalid_column"
    );
    assert_eq!(fault(world.resource(resource)), "invalid_column");
    assert_eq!(fault(world.set_resource(resource, 2)), "invalid_column");
}

#[test]
fn a_template_has_its_own_tag_capacity_or_else_its_parents_or_else_1024() {
    let tags: Vec<_> = (0..1030).map(|number| format!("T{number}")).collect();
    let mut world = world_of(&format!(
        "tags = {tags:?}
        [templates]
        usual = {{}}
        small = {{ tag_capacity = 2 }}
        heir = {{ extends = 'small' }}
        smaller = {{ extends = 'heir', tag_capacity = 1 }}
        larger = {{ extends = 'heir', tag_capacity = 18 }}
        plain = {{ extends = 'usual' }}"
    ));
    for (template, capacity) in [("heir", 2), ("smaller", 1), ("larger", 18), ("plain", 1024)] {
        let unit = world.spawn(world.id(template)).unwrap();
        let held = tags.iter().filter(|tag| world.apply(world.tagging(unit, tag)).is_ok());
        assert_eq!(held.count(), capacity, "{template}");
    }
}

#[test]
fn a_limit_of_hundreds_of_effects_holds_as_they_come_and_go() {
    let (mut world, [orc]) = game_with("[limits]\neffects_per_entity = 300");
    let poison = world.effect("poison", orc);
    let fill = |world: &mut World| {
        Vec::from_iter(std::iter::from_fn(|| world.apply(&poison).ok()?.handle).take(301))
    };
    let mut handles = fill(&mut world);
    assert_eq!(handles.len(), 300);
    for count in [1, 45, 46, 300] {
        for handle in handles.drain(..count) {
            world.apply(RemoveEffect::new(handle)).unwrap();
        }
        handles.extend(fill(&mut world));
        assert_eq!(handles.len(), 300, "after {count} were removed");
    }
}
