//! Which worlds take a handle to a host column or resource.

use maniple::*;

use crate::support::*;

struct Scene {
    world: World,
    unit: Entity,
    column: Column<u32>,
    resource: Resource<u32>,
}

/// A world whose one unit has 1 in a column, and whose resource is 2. Both are called `name`.
fn scene(name: &str) -> Scene {
    let (mut world, [unit]) = game();
    let column = world.register_column(name).unwrap();
    let resource = world.register_resource(name, 2).unwrap();
    world.set(unit, column, 1).unwrap();
    Scene { world, unit, column, resource }
}

/// Pairs of scenes whose handles differ only in their world, or also in their name.
fn strangers() -> [(Scene, Scene); 2] {
    ["gold", "rank"].map(|name| (scene("gold"), scene(name)))
}

impl Scene {
    /// What this scene's handles read in `view`.
    fn reads(&self, view: &View) -> (Option<u32>, Option<u32>) {
        (view.entity(self.unit).unwrap().get(self.column), view.resource(self.resource).ok())
    }
}

const READ: (Option<u32>, Option<u32>) = (Some(1), Some(2));
const REFUSED: (Option<u32>, Option<u32>) = (None, None);

#[test]
fn another_worlds_handle_writes_nothing() {
    for (mut own, Scene { column, resource, .. }) in strangers() {
        let (world, hash) = (&mut own.world, scene("gold").world.state_hash());
        let spawn = Spawn::new(world.id("unit")).with_column(column, 9);
        let faults = [
            fault(world.set(own.unit, column, 9)),
            fault(world.unset(own.unit, column)),
            fault(world.set_resource(resource, 9)),
            fault(world.apply(&spawn)),
            fault(world.apply(Command::from(spawn.clone()))),
            fault(world.spawn_many(&spawn, 2)),
            fault(world.apply(spawn.with_column(own.column, 9))),
        ];
        assert_eq!(faults, ["invalid_column"; 7]);
        assert_eq!((world.state_hash(), own.reads(&own.world)), (hash, READ));
    }
}

#[test]
fn another_worlds_handle_reads_and_matches_nothing() {
    for (own, other) in strangers() {
        assert_eq!(other.reads(&own.world), REFUSED);
        assert_eq!(fault(own.world.resource(other.resource)), "invalid_column");
        for (column, matches) in [(own.column, 1), (other.column, 0)] {
            let (query, mut found) = (Query::new().with_column(column), Vec::new());
            own.world.select(&Selector::sphere([0.0; 3], 9.0), &query, &mut found);
            assert_eq!([own.world.entities(&query).count(), found.len()], [matches; 2]);
        }
    }
}

#[test]
fn another_worlds_handle_is_refused_in_passes() {
    for (mut own, Scene { column, .. }) in strangers() {
        let (all, owners) = (Query::new(), Query::new().with_column(column));
        let world = &mut own.world;
        let faults = [
            fault(world.calculate(&owners, |_, _| {})),
            fault(world.calculate_chunks(&owners, PositionColumn, |_, _| {})),
            fault(world.calculate_chunks(&all, column, |_, _| {})),
            fault(world.calculate_chunks(&all, Writable(column), |_, values| values.fill(9))),
        ];
        assert_eq!(faults, ["invalid_column"; 4]);

        let spawn = Spawn::new(world.id("unit")).with_column(column, 9);
        let emit = |out: &mut Output| {
            out.set(column, 9);
            out.apply(spawn.clone());
            out.set(own.column, 1);
        };
        let refusals = |receipts: &Receipts| -> Vec<_> {
            receipts.refused.iter().map(|own| (own.emission, own.value)).collect()
        };
        let expected = [(0, Fault::InvalidColumn), (1, Fault::InvalidColumn)];
        assert_eq!(refusals(world.calculate(&all, |_, out| emit(out)).unwrap()), expected);
        let chunks = world.calculate_chunks(&all, PositionColumn, |chunk, _| emit(chunk.output(0)));
        assert_eq!(refusals(chunks.unwrap()), expected);
        assert_eq!((own.world.len(), own.reads(&own.world)), (1, READ));
    }
}

#[test]
fn another_worlds_handle_is_refused_in_a_reactor_and_stays_refused_in_the_replay() {
    for (mut own, Scene { unit, column, resource, .. }) in strangers() {
        let (faults, noted) = Notes::pair();
        let spawn = Spawn::new(own.world.id("unit")).with_column(column, 9);
        own.world.react(EventKind::TagChanged, move |world, _| {
            faults.push(fault(world.set(unit, column, 9)));
            faults.push(fault(world.unset(unit, column)));
            faults.push(fault(world.set_resource(resource, 9)));
            faults.push(fault(world.resource(resource)));
            faults.push(fault(world.apply(&spawn)));
            Ok(())
        });
        own.world.start_recording().unwrap();
        own.world.apply(own.world.tagging(unit, "State.Marked")).unwrap();
        assert_eq!(noted.take(), ["invalid_column"; 5]);
        let spawn = Spawn::new(own.world.id("unit")).with_column(column, 9);
        own.world.spawn_many(&spawn, 2).unwrap_err();
        own.world.calculate(&Query::new(), |_, out| out.apply(spawn.clone())).unwrap();

        let playback = own.world.finish_recording().unwrap().play().unwrap();
        assert_eq!((playback.divergence, playback.world.len()), (None, 1));
        assert_eq!(own.reads(&playback.world), READ);
    }
}

#[test]
fn a_handle_outlasts_its_worlds_restores_and_loads_which_admit_no_other() {
    let (mut own, twin) = (scene("gold"), scene("gold"));
    let mut checkpoint = Checkpoint::new();
    own.world.checkpoint(&mut checkpoint).unwrap();
    let view = checkpoint.view().unwrap();
    assert_eq!([own.reads(view), twin.reads(view)], [READ, REFUSED]);
    own.world.restore(&checkpoint).unwrap();
    assert_eq!([own.reads(&own.world), twin.reads(&own.world)], [READ, REFUSED]);
    own.world.load(&twin.world.save().unwrap()).unwrap();
    assert_eq!([own.reads(&own.world), twin.reads(&own.world)], [READ, REFUSED]);
}

#[test]
fn a_handle_follows_its_column_into_the_world_that_takes_on_the_state() {
    let (own, mut peer, stranger) = (scene("gold"), scene("GOLD"), scene("rank"));
    let mut checkpoint = Checkpoint::new();
    own.world.checkpoint(&mut checkpoint).unwrap();
    peer.world.restore(&checkpoint).unwrap();
    let mut loaded = world_of(GAME);
    loaded.load(&own.world.save().unwrap()).unwrap();
    for world in [&peer.world, &loaded] {
        assert_eq!([&own, &peer, &stranger].map(|scene| scene.reads(world)), [READ, READ, REFUSED]);
    }
}

#[test]
fn a_handle_whose_registration_was_rolled_back_does_not_reach_the_next_column() {
    let (mut world, [unit]) = game();
    let mut checkpoint = Checkpoint::new();
    world.checkpoint(&mut checkpoint).unwrap();
    let gold = world.register_column::<u32>("gold").unwrap();

    world.restore(&checkpoint).unwrap();
    let rank = world.register_column::<u32>("rank").unwrap();
    world.set(unit, rank, 3).unwrap();
    assert_eq!(fault(world.set(unit, gold, 9)), "invalid_column");
    assert_eq!([gold, rank].map(|own| world.entity(unit).unwrap().get(own)), [None, Some(3)]);

    world.restore(&checkpoint).unwrap();
    let again = world.register_column::<u32>("gold").unwrap();
    world.set(unit, gold, 9).unwrap();
    assert_eq!(world.entity(unit).unwrap().get(again), Some(9));
}
