//! Passes over chunks, and bulk moves.

use maniple::*;

use crate::support::*;

const EVERY_PARALLELISM: [Parallelism; 3] =
    [Parallelism::Serial, Parallelism::Pool, Parallelism::Eager];

/// One column that fills its words, one that does not, and one that is aligned to two.
#[derive(Clone, Copy)]
struct Kit {
    velocity: Column<[f32; 3]>,
    mood: Column<[u8; 3]>,
    goal: Column<u64>,
}

fn kit(world: &mut World) -> Kit {
    Kit {
        velocity: world.register_column("velocity").unwrap(),
        mood: world.register_column("mood").unwrap(),
        goal: world.register_column("goal").unwrap(),
    }
}

/// Long stretches of like units, then `changes` random deaths, tags, births and changes of archetype.
fn crowd(seed: u64, changes: usize) -> (World, Kit) {
    let ((mut world, []), mut random) = (game(), Random(seed));
    let kit = kit(&mut world);
    let spawn = |world: &mut World, template: &str, random: &mut Random| {
        let number = random.below(100);
        let spawn = Spawn::new(world.id(template))
            .with_attribute(world.id("health"), 1.0 + number as f32)
            .with_column(kit.velocity, [(); 3].map(|()| random.between(-1.0, 1.0)))
            .with_column(kit.mood, [number as u8, 1, 2])
            .with_column(kit.goal, number as u64);
        world.apply(spawn).unwrap()
    };
    let mut units = Vec::new();
    for (template, count) in [("unit", 600), ("statue", 3), ("unit", 300)] {
        units.extend((0..count).map(|_| spawn(&mut world, template, &mut random)));
    }
    for _ in 0..changes {
        let unit = random.pick(&units);
        // A change may meet a unit that is gone, or that has had it already.
        match random.below(5) {
            0 => _ = world.apply(Destroy::new(unit)),
            1 => _ = world.apply(world.tagging(unit, "State.Marked")),
            2 => _ = world.apply(AddAttribute::new(unit, world.id("luck"), 1.0)),
            3 => _ = world.unset(unit, kit.mood),
            _ => units.push(spawn(&mut world, "unit", &mut random)),
        }
    }
    world.drain_events();
    (world, kit)
}

fn step(position: &mut [f32; 3], mood: &mut [u8; 3], goal: &mut u64, velocity: [f32; 3], by: f32) {
    *position = [0, 1, 2].map(|axis| position[axis] + velocity[axis] * by);
    *goal = (*goal << 33) + u64::from(mood[0]);
    mood.rotate_left(1);
}

fn step_by_chunk(world: &mut World, kit: Kit, query: &Query) -> Receipts {
    let [health, mana]: [AttributeId; 2] = ["health", "mana"].map(|name| world.id(name));
    let written = (Writable(PositionColumn), Writable(kit.mood), Writable(kit.goal));
    let plain = world.id("plain");
    let columns = (kit.velocity, written, health, mana);
    let receipts = world.calculate_chunks(query, columns, |chunk, slices| {
        let (velocities, (positions, moods, goals), health, mana) = slices;
        for (row, &entity) in chunk.entities().iter().enumerate() {
            let by = health[row] + mana[row];
            step(&mut positions[row], &mut moods[row], &mut goals[row], velocities[row], by);
            chunk.output(row).queue(Damage::new(plain, entity, 0.5));
        }
    });
    receipts.unwrap().clone()
}

fn step_by_entity(world: &mut World, kit: Kit, query: &Query) -> Receipts {
    let receipts = world.calculate(query, |unit, output| {
        let (view, entity) = (unit.view(), unit.entity());
        let (Some(mut position), Some(mut mood)) = (unit.position(), unit.get(kit.mood)) else {
            return;
        };
        let by = view.value(entity, "health") + view.value(entity, "mana");
        let mut goal = unit.get(kit.goal).unwrap();
        step(&mut position, &mut mood, &mut goal, unit.get(kit.velocity).unwrap(), by);
        output.queue(view.hit("plain", entity, 0.5));
        output.set_position(position);
        output.set(kit.mood, mood);
        output.set(kit.goal, goal);
    });
    receipts.unwrap().clone()
}

fn position(world: &World, entity: Entity) -> [f32; 3] {
    world.entity(entity).unwrap().position().unwrap()
}

#[test]
fn a_chunk_pass_does_what_a_call_for_each_entity_does() {
    for (seed, changes) in [(1, 0), (2, 5), (3, 60), (4, 900)] {
        for parallelism in EVERY_PARALLELISM {
            let ((mut world, kit), (mut expected, own_kit)) =
                (crowd(seed, changes), crowd(seed, changes));
            world.set_parallelism(parallelism);
            for query in [Query::new(), Query::new().without_tag(world.id("State.Marked"))] {
                let receipts = step_by_chunk(&mut world, kit, &query);
                assert!(receipts.queued.len() > 400);
                assert_eq!(receipts, step_by_entity(&mut expected, own_kit, &query));
                assert_eq!(world.diff(&expected), None, "{changes} changes, {parallelism:?}");
            }
        }
    }
}

#[test]
fn chunks_end_at_every_256th_slot_however_the_rows_are_stored() {
    let (mut churned, kit) = crowd(5, 300);
    // A load stores the rows in handle order.
    let (mut loaded, own_kit) = crowd(5, 0);
    loaded.load(&churned.save().unwrap()).unwrap();
    let handles: Vec<_> =
        churned.entities(&Query::new().with_column(kit.mood)).map(EntityRef::entity).collect();
    let expected: Vec<_> = handles.chunk_by(|a, b| a.index() / 256 == b.index() / 256).collect();
    for (world, kit) in [(&mut churned, kit), (&mut loaded, own_kit)] {
        for parallelism in EVERY_PARALLELISM {
            let (notes, chunks) = Notes::pair();
            world.set_parallelism(parallelism);
            let pass = |chunk: &mut Chunk, _: &[[u8; 3]]| notes.push(chunk.entities().to_vec());
            world.calculate_chunks(&Query::new(), kit.mood, pass).unwrap();
            let mut chunks = chunks.take();
            chunks.sort();
            assert_eq!(chunks, expected);
        }
    }
}

#[test]
fn a_row_that_a_destroyed_entity_left_is_not_lent() {
    let (mut world, [first, second, last]) = game();
    world.apply(Destroy::new(last)).unwrap();
    let (notes, seen) = Notes::pair();
    let health: AttributeId = world.id("health");
    let pass = |chunk: &mut Chunk, _: &[f32]| notes.push(chunk.entities().to_vec());
    world.calculate_chunks(&Query::new(), health, pass).unwrap();
    assert_eq!(seen.take(), [[first, second]]);
}

#[test]
fn every_chunk_reads_the_world_as_the_pass_began() {
    let (mut world, units) = game::<600>();
    let pass = |_: &mut Chunk, (view, positions): (&View, &mut [[f32; 3]])| {
        let [x, ..] = view.entity(units[0]).unwrap().position().unwrap();
        positions.fill([x + 1.0, 0.0, 0.0]);
    };
    world.calculate_chunks(&Query::new(), (WholeWorld, Writable(PositionColumn)), pass).unwrap();
    assert_eq!(units.map(|unit| position(&world, unit)), [[1.0, 0.0, 0.0]; 600]);
}

#[test]
fn a_position_that_is_not_finite_is_refused_for_its_entity_alone() {
    let (mut world, units) = game();
    let pass = |_: &mut Chunk, positions: &mut [[f32; 3]]| {
        positions.copy_from_slice(&[[1.0; 3], [1.0, 1.0, f32::NAN], [f32::INFINITY; 3], [2.0; 3]]);
    };
    let receipts = world.calculate_chunks(&Query::new(), Writable(PositionColumn), pass).unwrap();
    let refused: Vec<_> = receipts.refused.iter().map(|one| (one.entity, one.value)).collect();
    assert_eq!(refused, [(units[1], Fault::NonFinite), (units[2], Fault::NonFinite)]);
    assert_eq!(units.map(|unit| position(&world, unit)), [[1.0; 3], [0.0; 3], [0.0; 3], [2.0; 3]]);
}

#[test]
fn a_negative_zero_is_stored_as_zero() {
    let (mut world, [hero]) = game();
    let pass = |_: &mut Chunk, positions: &mut [[f32; 3]]| positions.fill([-0.0; 3]);
    world.calculate_chunks(&Query::new(), Writable(PositionColumn), pass).unwrap();
    assert_eq!(position(&world, hero).map(f32::to_bits), [0; 3]);
    world.set_positions(&[hero], &[[-0.0; 3]]).unwrap();
    assert_eq!(position(&world, hero).map(f32::to_bits), [0; 3]);
}

#[test]
fn a_selection_finds_entities_where_a_chunk_pass_put_them() {
    // A few moves are noted beside the index, and many discard it.
    for moved in [2, 200] {
        let (mut world, units) = game::<200>();
        world.index_positions();
        let pass = |_: &mut Chunk, positions: &mut [[f32; 3]]| positions[..moved].fill([90.0; 3]);
        world.calculate_chunks(&Query::new(), Writable(PositionColumn), pass).unwrap();
        let mut found = Vec::new();
        world.select(&Selector::sphere([90.0; 3], 1.0), &Query::new(), &mut found);
        assert_eq!(found.iter().map(|one| one.entity).collect::<Vec<_>>(), units[..moved]);
    }
}

#[test]
fn a_chunk_pass_that_panics_carries_out_no_request() {
    let (mut world, units) = game::<300>();
    let pass = |chunk: &mut Chunk, positions: &mut [[f32; 3]]| {
        positions.fill([1.0; 3]);
        chunk.output(0).apply(Destroy::new(units[0]));
        assert_eq!(chunk.entities()[0], units[0], "the second chunk fails");
    };
    let result = world.calculate_chunks(&Query::new(), Writable(PositionColumn), pass);
    assert_eq!(fault(result), "host_failed");
    assert!(world.contains(units[0]));
    assert_eq!(fault(world.set_positions(&[], &[])), "host_failed");
}

#[test]
fn a_column_of_another_world_refuses_a_chunk_pass() {
    let ((mut world, [_]), (mut other, [])) = (game(), game());
    world.register_column::<u8>("flag").unwrap();
    let velocity = Writable(kit(&mut other).velocity);
    assert_eq!(fault(world.calculate_chunks(&Query::new(), velocity, |_, _| ())), "invalid_column");
    assert!(world.tick(SECOND).is_ok());
}

#[test]
fn a_bulk_move_goes_in_order() {
    let (mut world, [hero, orc]) = game();
    world.set_positions(&[orc, hero, orc], &[[1.0; 3], [2.0; 3], [3.0; 3]]).unwrap();
    assert_eq!([hero, orc].map(|unit| position(&world, unit)), [[2.0; 3], [3.0; 3]]);
}

#[test]
fn one_bad_move_refuses_the_whole_bulk_move() {
    let (mut world, [hero, orc, ghost]) = game();
    let statue = world.spawn(world.id("statue")).unwrap();
    world.apply(Destroy::new(ghost)).unwrap();
    let before = world.state_hash();
    for (entity, position, expected) in [
        (ghost, [f32::NAN; 3], Fault::StaleTarget),
        (orc, [0.0, f32::NEG_INFINITY, 0.0], Fault::NonFinite),
        (statue, [0.0; 3], Fault::MissingPosition),
    ] {
        let error = world.set_positions(&[hero, entity], &[[1.0; 3], position]).unwrap_err();
        assert_eq!((error.fault(), error.subject()), (expected, Some(&*entity.to_string())));
    }
    assert_eq!(fault(world.set_positions(&[hero, orc], &[[1.0; 3]])), "length_mismatch");
    assert_eq!(fault(world.set_positions(&[], &[[1.0; 3]])), "length_mismatch");
    assert_eq!(world.state_hash(), before);
}

#[test]
fn chunk_passes_and_bulk_moves_give_one_replay_on_any_threads() {
    let replays = EVERY_PARALLELISM.map(|parallelism| {
        let (mut world, kit) = crowd(6, 20);
        world.set_parallelism(parallelism);
        world.start_recording().unwrap();
        let hero = world.spawn(world.id("unit")).unwrap();
        step_by_chunk(&mut world, kit, &Query::new());
        world.set_positions(&[hero], &[[7.0; 3]]).unwrap();
        world.set_positions(&[hero, hero], &[[8.0; 3], [f32::NAN; 3]]).unwrap_err();
        world.tick(SECOND).unwrap();
        let replay = world.finish_recording().unwrap();
        let playback = replay.play().unwrap();
        assert_eq!((playback.divergence, playback.world.diff(&world)), (None, None));
        replay.as_bytes().to_vec()
    });
    assert!(replays.iter().all(|replay| *replay == replays[0]));
}

#[test]
fn a_column_that_is_writable_twice_is_refused() {
    let mut world = world_of("templates.unit.position = true");
    let [speed, mass] = ["speed", "mass"].map(|name| world.register_column::<f32>(name).unwrap());
    let (query, place) = (Query::new(), Writable(PositionColumn));
    assert_eq!(
        fault(world.calculate_chunks(&query, (place, (speed, place)), |_, _| ())),
        "invalid_column"
    );
    assert_eq!(
        fault(world.calculate_chunks(&query, (Writable(mass), Writable(mass)), |_, _| ())),
        "invalid_column"
    );
    world
        .calculate_chunks(&query, (place, Writable(mass), Writable(speed), mass), |_, _| ())
        .unwrap();
}
