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
