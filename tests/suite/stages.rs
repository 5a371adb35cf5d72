//! Damage stages, and the host's functions among them.

use maniple::*;

use crate::support::*;

const STAGED: &str = r#"
    tags = ["Fire.Hell", "Cold", "Resist.Fire"]
    attributes = { health = { min = 0 }, ward = {}, armor = {} }
    templates.unit = { attributes = { health = 1000, ward = 10, armor = 4 }, tags = ["Resist.Fire"] }
    effects.drain.changes = [{ attribute = "health", magnitude = -1000 }]
    damage.plain.health = "health"
    damage.custom.health = "health"
    damage.custom.stages = [{ op = "absorb", pool = "ward" }, { op = "host", name = "curse", by = 3 }]

    [damage.spell]
    health = "health"
    kills_on_any_write = true
    stages = [
        { op = "scale", by = 0.5, against = "Resist" },
        { op = "scale", by = 9, type = "Cold" },
        { op = "absorb", pool = "ward" },
        { op = "subtract", by = "target.armor - hit.penetration", type = "Fire" },
        { op = "ratio", by = 300 },
        { op = "floor", by = 1 },
    ]
"#;

fn staged() -> (World, Entity) {
    let mut world = world_of(STAGED);
    let unit = world.spawn(world.id("unit")).unwrap();
    world.drain_events();
    (world, unit)
}

#[test]
fn an_outcome_lists_the_stages_that_applied_only_when_asked() {
    let (mut world, unit) = staged();
    let hit =
        world.hit("spell", unit, 100.0).with_damage_type(world.id("Fire")).with_penetration(2.0);
    world.set_stage_listing(true);
    let outcome = world.apply(hit.clone()).unwrap();
    let stages = outcome.stages.iter().flat_map(|stages| stages.iter());
    assert_eq!(
        Vec::from_iter(stages.map(|one| (one.place, one.op, one.by, one.before, one.after))),
        [
            (0, StageOp::Scale, 0.5, 100.0, 50.0),
            (2, StageOp::Absorb, 1.0, 50.0, 40.0),
            (3, StageOp::Subtract, 2.0, 40.0, 38.0),
            (4, StageOp::Ratio, 300.0, 38.0, 9.5),
            (5, StageOp::Floor, 1.0, 9.5, 9.5),
        ]
    );
    assert_eq!([outcome.shield_damage, outcome.final_damage], [10.0, 10.0 + 9.5]);
    assert_eq!(world.apply(world.hit("plain", unit, 1.0)).unwrap().stages, None);
    world.set_stage_listing(false);
    assert_eq!(world.apply(hit).unwrap().stages, None);
}

#[test]
fn a_stages_type_takes_in_descendants_but_against_needs_the_whole_name() {
    let (mut world, unit) = staged();
    let hit = world.hit("spell", unit, 100.0).with_damage_type(world.id("Fire.Hell"));
    assert_eq!(world.apply(hit).unwrap().health_damage, (100.0 - 10.0 - 4.0) / 4.0);
}

#[test]
fn a_host_stage_is_given_the_damage_so_far_and_its_operand() {
    let (mut world, unit) = staged();
    world.register_stage("CURSE", |query| query.damage * query.by);
    assert_eq!(world.apply(world.hit("custom", unit, 25.0)).unwrap().health_damage, 15.0 * 3.0);
}

#[test]
fn a_host_stage_that_is_missing_or_not_finite_gives_the_pool_back() {
    let (mut world, unit) = staged();
    let (hit, before) = (world.hit("custom", unit, 25.0), world.state_hash());
    assert_eq!(fault(world.apply(hit.clone())), "no_stage_function");
    world.register_stage("curse", |_| f32::NAN);
    assert_eq!(fault(world.apply(hit.clone())), "non_finite");
    assert_eq!((world.state_hash(), world.logged_events()), (before, 0));
    world.unregister_stage("curse").unwrap();
    assert_eq!(fault(world.unregister_stage("curse")), "not_found");
    world.register_stage("curse", |_| -5.0);
    assert_eq!(world.apply(hit).unwrap().health_damage, 0.0);
}

#[test]
fn a_panic_in_a_host_stage_stops_the_world_until_a_restore() {
    let ((mut world, unit), mut checkpoint) = (staged(), Checkpoint::new());
    world.checkpoint(&mut checkpoint).unwrap();
    world.register_stage("curse", |_| panic!("cursed"));
    world.queue(world.hit("custom", unit, 25.0)).unwrap();
    let tick = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| world.tick(SECOND)));
    assert!(!matches!(tick, Ok(Ok(_))));
    assert_eq!(fault(world.apply(world.hit("plain", unit, 1.0))), "host_failed");
    world.restore(&checkpoint).unwrap();
    assert_eq!(world.apply(world.hit("plain", unit, 1.0)).unwrap().health_after, 999.0);
}

#[test]
fn a_replay_of_batches_of_hits_needs_no_stage_function() {
    for parallelism in [Parallelism::Serial, Parallelism::Eager] {
        let mut world = world_of(STAGED);
        world.set_parallelism(parallelism);
        let units = world.spawn_many(&Spawn::new(world.id("unit")), 100).unwrap();
        world.register_stage("curse", |query| query.damage * query.by);
        world.start_recording().unwrap();
        world.apply(SetSeed::new(9)).unwrap();
        for definition in ["custom", "plain", "spell"] {
            let hit = |&unit| world.hit(definition, unit, 16.0).with_damage_type(world.id("Fire"));
            let hits: Vec<_> = units.iter().map(hit).collect();
            _ = world.queue_all(hits);
            world.tick(SECOND).unwrap();
        }
        assert_eq!(world.value(units[99], "health"), 1000.0 - 6.0 * 3.0 - 16.0 - (8.0 - 4.0) / 4.0);
        let replay = Replay::from_bytes(world.finish_recording().unwrap().as_bytes()).unwrap();
        let playback = replay.play().unwrap();
        assert_eq!((playback.divergence, playback.world.diff(&world)), (None, None));
    }
}

#[test]
fn any_write_of_health_to_zero_is_one_death() {
    let (mut world, unit) = staged();
    (0..2).for_each(|_| _ = world.apply(world.effect("drain", unit)).unwrap());
    assert_eq!(story_of(&mut world, EventKind::EntityKilled), ["entity_killed 0"]);
    world.apply(world.setting(unit, "health", 1.0)).unwrap();
    world.apply(world.hit("plain", unit, 5.0)).unwrap();
    assert_eq!(story_of(&mut world, EventKind::EntityKilled), ["entity_killed 0"]);
}

#[test]
fn a_corpse_that_is_healed_and_drained_dies_again_only_without_its_death_tag() {
    let mut world = world_of(
        r#"
        tags = ["Dead"]
        attributes.health = {}
        damage.plain = { health = "health", death_tag = "Dead", kills_on_any_write = true }
        templates.unit.attributes.health = 5
        "#,
    );
    let unit = world.spawn(world.id("unit")).unwrap();
    let deaths = |world: &mut World| {
        for health in [5.0, 0.0] {
            world.apply(world.setting(unit, "health", health)).unwrap();
        }
        story_of(world, EventKind::EntityKilled).len()
    };
    assert_eq!([deaths(&mut world), deaths(&mut world)], [1, 0]);
    world.apply(ChangeTag::new(unit, world.id("Dead"), -1)).unwrap();
    assert_eq!(deaths(&mut world), 1);
}

#[test]
fn a_stage_sees_a_resistance_that_is_declared_after_it() {
    let mut world = world_of(
        r#"
        tags = ["Cold", "Resist"]
        attributes.health = {}
        templates.unit.attributes.health = 100
        damage.spell = { health = "health", stages = [{ op = "scale", by = 0.5, against = "Resist" }] }
        "#,
    );
    let unit = world.spawn(world.id("unit")).unwrap();
    world.declare_tag("Resist.Cold").unwrap();
    world.apply(world.tagging(unit, "Resist.Cold")).unwrap();
    world.apply(world.hit("spell", unit, 40.0).with_damage_type(world.id("Cold"))).unwrap();
    assert_eq!(world.value(unit, "health"), 80.0);
}

#[test]
fn a_hit_that_bypasses_shields_skips_only_the_stages_that_absorb() {
    let (mut world, [unit]) = game_with(
        "[effects.brace]\nduration = 9\nstages = [{ op = 'scale', by = 0.5 }]
        [effects.barrier]\nduration = 9\nshield = 50\nstages = [{ op = 'absorb', spends_stack = true }]
        [effects.grit]\nduration = 9\nstages = [{ op = 'subtract', by = 'hit.damage / 4' }]",
    );
    for effect in ["brace", "barrier", "grit"] {
        world.apply(world.effect(effect, unit)).unwrap();
    }
    world.apply(world.hit("plain", unit, 40.0).with_shield_bypass(1.0)).unwrap();
    assert_eq!(world.value(unit, "health"), 85.0);
    assert_eq!(world.entity(unit).unwrap().effects().find_map(|effect| effect.shield), Some(50.0));
}
