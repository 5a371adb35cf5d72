//! Host columns, resources, queries and passes.

use maniple::*;

use crate::support::*;

#[test]
fn a_column_is_added_changed_and_removed_for_one_entity_alone() {
    let (mut world, [hero, orc]) = game();
    let velocity = world.register_column::<[f32; 3]>("velocity").unwrap();
    world.set(orc, velocity, [1.0, 2.0, 3.0]).unwrap();
    world.set(hero, velocity, [0.0; 3]).unwrap();
    world.set(hero, velocity, [4.0; 3]).unwrap();
    world.unset(orc, velocity).unwrap();
    assert_eq!(
        [hero, orc].map(|unit| world.entity(unit).unwrap().get(velocity)),
        [Some([4.0; 3]), None]
    );
    assert_eq!(fault(world.unset(orc, velocity)), "missing_column");
    assert_eq!(world.value(orc, "mana"), 50.0);
}

#[test]
fn columns_of_any_size_survive_a_schema_change_and_do_not_reach_the_next_occupant() {
    let (mut world, []) = game();
    let mood = world.register_column::<[u8; 3]>("mood").unwrap();
    let goal = world.register_column::<u64>("goal").unwrap();
    let spawn =
        Spawn::new(world.id("unit")).with_column(goal, u64::MAX).with_column(mood, [1, 2, 3]);
    let hero = world.apply(spawn).unwrap();
    world.apply(AddAttribute::new(hero, world.id("luck"), 1.0)).unwrap();
    let unit = world.entity(hero).unwrap();
    assert_eq!((unit.get(mood), unit.get(goal)), (Some([1, 2, 3]), Some(u64::MAX)));
    world.apply(Destroy::new(hero)).unwrap();
    assert_eq!(fault(world.set(hero, goal, 1)), "stale_target");
    let heir = world.spawn(world.id("unit")).unwrap();
    assert_eq!(world.entity(heir).unwrap().get(goal), None);
}

#[test]
fn a_name_registered_again_is_the_same_column_unless_its_size_differs() {
    let (mut world, [hero]) = game();
    let first = world.register_column::<u32>("goal").unwrap();
    let again = world.register_column::<u32>("GOAL").unwrap();
    world.set(hero, first, 9).unwrap();
    assert_eq!(world.entity(hero).unwrap().get(again), Some(9));
    assert_eq!(fault(world.register_column::<u64>("goal")), "invalid_column");
    assert_eq!(fault(world.register_column::<u32>(" ")), "invalid_column");
    assert_eq!(fault(world.register_column::<()>("empty")), "invalid_column");
}

#[test]
fn a_reactor_keeps_its_state_in_a_resource() {
    let (mut world, [first, second]) = game();
    let kills = world.register_resource("kills", 0_u64).unwrap();
    world.react(EventKind::EntityKilled, move |world, _| {
        Ok(world.set_resource(kills, world.resource(kills)? + 1)?)
    });
    for orc in [first, second] {
        world.apply(world.hit("plain", orc, 100.0)).unwrap();
    }
    let again = world.register_resource("kills", 99_u64).unwrap();
    assert_eq!(world.resource(again), Ok(2));
}

#[test]
fn a_query_meets_all_its_conditions_in_handle_order() {
    let (mut world, [first, second, third]) = game();
    world.spawn(world.id("statue")).unwrap();
    let goal = world.register_column::<u32>("goal").unwrap();
    world.set(third, goal, 1).unwrap();
    world.set(first, goal, 1).unwrap();
    world.apply(world.tagging(second, "Immune.Fire")).unwrap();
    world.apply(world.tagging(third, "Immune")).unwrap();
    let all = Query::new;
    for (query, expected) in [
        (all(), &[0, 1, 2, 3][..]),
        (all().with_attribute(world.id("mana")), &[0, 1, 2]),
        (all().with_position(), &[0, 1, 2]),
        (all().with_column(goal), &[0, 2]),
        (all().with_tag(world.id("Immune")), &[1, 2]),
        (all().with_tag(world.id("Immune.Fire")), &[1]),
        (all().with_position().without_tag(world.id("Immune")), &[0]),
    ] {
        let found: Vec<_> = world.entities(&query).map(|unit| unit.entity().index()).collect();
        assert_eq!(found, expected, "{query:?}");
    }
}

#[test]
fn a_pass_is_merged_by_entity_and_then_by_emission_under_every_parallelism() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for parallelism in [Parallelism::Serial, Parallelism::Pool, Parallelism::Eager] {
        let (mut world, [boss]) = game();
        let mut units = vec![boss];
        units.extend(world.spawn_many(&Spawn::new(world.id("unit")), 5000).unwrap());
        // Storage order now differs from handle order.
        for &unit in units.iter().rev().step_by(7) {
            world.apply(AddAttribute::new(unit, world.id("luck"), 0.0)).unwrap();
        }
        world.set_parallelism(parallelism);
        world.log_events(EventKind::AttributeChanged);
        world.drain_events();
        let team = world.id("team");
        let pass = |unit: EntityRef, out: &mut Output| {
            for emission in [1, 2] {
                let number = unit.entity().index() * 2 + emission;
                out.queue(ChangeAttribute::new(boss, team, ChangeOp::Set, number as f32));
            }
        };
        let receipts = pool.install(|| world.calculate(&Query::new(), pass).unwrap().clone());
        let ids = (1..).map(|number| RequestId::new(Queue::AttributeChange, number));
        let emitted = units.iter().flat_map(|&unit| [(unit, 0), (unit, 1)]).zip(ids);
        let expected = emitted.map(|((unit, emission), id)| (unit, emission, id));
        assert!(listed(&receipts.queued).into_iter().eq(expected));
        world.tick(SECOND).unwrap();
        let steps = (0..10_002).map(|old| format!("attribute_changed 0 {old}>{}", old + 1));
        assert!(story(&mut world).into_iter().eq(steps), "{parallelism:?}");
    }
}

#[test]
fn a_pass_reads_the_world_as_it_began_and_its_output_is_checked_at_the_merge() {
    let (mut world, [first, second]) = game();
    let goal = world.register_column::<u32>("goal").unwrap();
    let pass = |unit: EntityRef, out: &mut Output| {
        out.apply(Destroy::new(second));
        out.set_position([1.0, 2.0, 3.0]);
        out.set(goal, unit.view().len() as u32);
    };
    let receipts = world.calculate(&Query::new(), pass).unwrap();
    assert_eq!(listed(&receipts.applied), [(first, 0, Outcome::Done)]);
    assert_eq!(
        listed(&receipts.refused),
        [0, 1, 2].map(|place| (second, place, Fault::StaleTarget))
    );
    let unit = world.entity(first).unwrap();
    assert_eq!((unit.position(), unit.get(goal)), (Some([1.0, 2.0, 3.0]), Some(2)));
}

#[test]
fn a_full_queue_refuses_the_last_entities_of_a_pass() {
    let (mut world, [_, _, third]) = game_with("[limits]\ndamage = { pending = 2 }");
    let pass = |unit: EntityRef, out: &mut Output| {
        out.set_position([1.0; 3]);
        out.queue(unit.view().hit("plain", unit.entity(), 1.0));
    };
    let receipts = world.calculate(&Query::new(), pass).unwrap();
    assert_eq!(listed(&receipts.refused), [(third, 1, Fault::QueueFull)]);
}

fn listed<T: Clone>(receipts: &[Receipt<T>]) -> Vec<(Entity, u32, T)> {
    receipts.iter().map(|own| (own.entity, own.emission, own.value.clone())).collect()
}

#[test]
fn a_world_can_be_sent_to_and_shared_between_threads() {
    let (world, [hero]) = game();
    let world = std::thread::spawn(move || world).join().unwrap();
    let health = std::thread::scope(|scope| scope.spawn(|| world.value(hero, "health")).join());
    assert_eq!(health.unwrap(), 100.0);
}
