//! Showing each event once in a game with rollback.

use std::sync::Mutex;

use maniple::{EventHistory, FrameEvents};

use crate::arrays::Array;
use crate::boundary::{free, guard, handle, lock};
use crate::events::ManipleEvent;
use crate::world::{ManipleWorld, whole};

/// The events of a game's latest frames. It belongs to the presentation, so do not roll it back.
pub struct ManipleHistory(Mutex<(EventHistory, FrameEvents)>);

/// Makes a history for a game that plays at most its last `depth` frames again.
#[unsafe(no_mangle)]
pub extern "C" fn maniple_history_new(depth: u64) -> *mut ManipleHistory {
    let inside = (EventHistory::new(depth), FrameEvents::default());
    Box::into_raw(Box::new(ManipleHistory(Mutex::new(inside))))
}

/// Frees a history. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_history_free(history: *mut ManipleHistory) {
    unsafe { free(history) }
}

/// Drains the world's log as one playing of `frame`, and compares that with the playing before it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_history_record(
    history: *mut ManipleHistory,
    world: *mut ManipleWorld,
    frame: u64,
) -> i32 {
    unsafe {
        whole(world, |own| {
            let (history, latest) = &mut *lock(&handle(history, "history")?.0)?;
            *latest = history.record(frame, own.world.drain_events());
            Ok(())
        })
    }
}

/// Fills an array of structs of `size` bytes with the events that are new in the last playing. With `undone`,
/// it gives those that the playing before had and this one lacks. `count` gets how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_history_events(
    history: *const ManipleHistory,
    undone: bool,
    events: *mut ManipleEvent,
    capacity: usize,
    size: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        guard(|| {
            let (_, latest) = &*lock(&handle(history, "history")?.0)?;
            let own = if undone { &latest.undone } else { &latest.new };
            Array::strided(events, capacity, size, "events")?
                .give(own.iter().map(ManipleEvent::of), count)
        })
    }
}
