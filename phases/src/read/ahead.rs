//! Loading what work will need, ahead of its turn.
//!
//! A prefetch whose page is not yet translated holds up the instructions behind it. Those that are
//! issued together wait together, so they come in bursts. A burst is short, because a CPU has room for
//! only some twenty loads, and stalls or drops a prefetch beyond them.

use std::ops::Range;

/// A burst comes once in this many turns.
pub(crate) const BURST: usize = 4;

/// The turns that a step of loading is given.
pub(crate) const STEP: usize = 8;

/// The steps of loading, with their distance in turns. Each can follow what the one before has loaded.
#[derive(Clone, Copy, Debug)]
pub enum Ahead {
    Far = 2 * STEP as isize + 4,
    Midway = STEP as isize + 4,
    Near = 4,
}

/// Which items, counted from this `turn`'s own, a step at `distance` loads now.
#[inline(always)]
pub(crate) fn burst(turn: usize, distance: usize) -> Range<usize> {
    match turn {
        0 => 0..distance + BURST,
        _ if turn.is_multiple_of(BURST) => distance..distance + BURST,
        _ => 0..0,
    }
}

/// Takes each step for the items whose time has come. `later` gives the one that many turns on.
#[inline(always)]
pub(crate) fn each_ahead<T>(
    turn: usize,
    later: impl Fn(usize) -> Option<T>,
    prefetch: impl Fn(T, Ahead),
) {
    #[inline(never)]
    fn take_steps<T>(turn: usize, later: impl Fn(usize) -> Option<T>, prefetch: impl Fn(T, Ahead)) {
        macro_rules! steps {
            ($($ahead:ident)+) => {$(
                for distance in burst(turn, Ahead::$ahead as usize) {
                    let Some(item) = later(distance) else { break };
                    prefetch(item, Ahead::$ahead);
                }
            )+};
        }
        steps!(Far Midway Near);
    }
    if turn.is_multiple_of(BURST) {
        take_steps(turn, later, prefetch);
    }
}
