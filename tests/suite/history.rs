//! Telling the events of a frame that is played again from new ones.

use maniple::*;

use crate::support::*;

/// Plays the first frame again with these hits, and returns what is new and what is undone.
fn play(history: &mut EventHistory, hits: &[(usize, f32)]) -> [Vec<String>; 2] {
    let (mut world, units) = game::<3>();
    world.log_events(EventKind::DamageApplied);
    for &(target, amount) in hits {
        world.queue(world.hit("plain", units[target], amount)).unwrap();
    }
    world.tick(SECOND).unwrap();
    let FrameEvents { new, undone, .. } = history.record(1, world.drain_events());
    [new, undone].map(|events| events.iter().map(tell).collect())
}

#[test]
fn a_frame_that_is_played_again_shows_only_what_differs() {
    let (history, hit) = (&mut EventHistory::new(8), |index| format!("damage_applied {index}"));
    assert_eq!(play(history, &[(0, 5.0), (1, 5.0)]), [vec![hit(0), hit(1)], vec![]]);
    assert_eq!(play(history, &[(0, 5.0), (1, 5.0)]), [[""; 0]; 2]);
    // The late input shifts the ids of requests and the health that is left.
    let late = [(2, 1.0), (0, 1.0), (0, 7.0)];
    assert_eq!(play(history, &late), [vec![hit(2), hit(0)], vec![hit(1)]]);
}

#[test]
fn a_frame_from_beyond_the_depth_shows_nothing() {
    let history = &mut EventHistory::new(2);
    history.record(3, []);
    assert_eq!(play(history, &[(0, 5.0)])[0].len(), 1);
    history.record(4, []);
    assert_eq!(play(history, &[(1, 5.0)]), [[""; 0]; 2]);
}

#[test]
fn an_entity_whose_handle_shifts_is_known_by_its_spawn() {
    let history = &mut EventHistory::new(2);
    // The unit is spawned in frame 1, and hit in each frame. A late input spawns a decoy before it.
    let mut play = |from: u64, to: u64, has_decoy: bool| {
        let (mut world, []) = game_with("[templates.decoy]");
        world.log_events(EventKind::EntitySpawned | EventKind::DamageApplied);
        if has_decoy {
            world.spawn(world.id("decoy")).unwrap();
        }
        let (unit, mut told) = (world.spawn(world.id("unit")).unwrap(), Vec::new());
        for frame in 1..=to {
            world.apply(world.hit("plain", unit, 1.0)).unwrap();
            let events = Vec::from_iter(world.drain_events());
            if frame >= from {
                let FrameEvents { new, undone, .. } = history.record(frame, events);
                assert_eq!(undone, []);
                told.extend(new.iter().map(tell));
            }
        }
        told
    };
    assert_eq!(play(1, 3, false).len(), 4);
    assert_eq!(play(1, 3, true), ["entity_spawned 0"]);
    // Its hits stay the same ones as its spawn passes out of the history.
    for frame in 4..9 {
        assert_eq!(play(frame - 2, frame, true), ["damage_applied 1"]);
    }
}
