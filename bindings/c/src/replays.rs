//! Recording a game, and playing it again.

use std::ffi::c_char;

use maniple::{FixedStep, Replay};

use crate::arrays::put_sized;
use crate::boundary::{free, guard, handle, items, lend_bytes, put_new, text};
use crate::messages::leave_report;
use crate::threads::pool;
use crate::world::{ManipleWorld, whole};

/// A recorded game, as bytes that outlast the program. It holds its own rules.
pub struct ManipleReplay(Replay);

/// Records from now on: the state, every call that changes it, and what your callbacks do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_start_recording(world: *mut ManipleWorld) -> i32 {
    unsafe { whole(world, |own| Ok(own.world.start_recording()?)) }
}

/// Sets how many bytes a recording can take. One that would pass that is cut short.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_set_recording_capacity(
    world: *mut ManipleWorld,
    bytes: u64,
) -> i32 {
    unsafe {
        whole(world, |own| {
            own.world.set_recording_capacity(bytes);
            Ok(())
        })
    }
}

/// Stops recording, and makes a replay of all that was recorded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_finish_recording(
    world: *mut ManipleWorld,
    replay: *mut *mut ManipleReplay,
) -> i32 {
    unsafe {
        whole(world, |own| {
            put_new(replay, "replay", || Ok(ManipleReplay(own.world.finish_recording()?)))
        })
    }
}

/// Makes a replay from a copy of `count` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_replay_from_bytes(
    bytes: *const u8,
    count: usize,
    replay: *mut *mut ManipleReplay,
) -> i32 {
    guard(|| unsafe {
        put_new(replay, "replay", || {
            Ok(ManipleReplay(Replay::from_bytes(items(bytes, count, "bytes")?)?))
        })
    })
}

/// Reads a replay from a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_replay_from_file(
    path: *const c_char,
    replay: *mut *mut ManipleReplay,
) -> i32 {
    guard(|| unsafe {
        put_new(replay, "replay", || Ok(ManipleReplay(Replay::read(text(path, "path")?)?)))
    })
}

/// The bytes of a replay, which are valid until it is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_replay_bytes(
    replay: *const ManipleReplay,
    bytes: *mut *const u8,
    count: *mut usize,
) -> i32 {
    guard(|| unsafe { lend_bytes(handle(replay, "replay")?.0.as_bytes(), bytes, count) })
}

/// Writes a replay to a file, which it replaces whole or not at all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_replay_write(
    replay: *const ManipleReplay,
    path: *const c_char,
) -> i32 {
    guard(|| unsafe { Ok(handle(replay, "replay")?.0.write(text(path, "path")?)?) })
}

/// Frees a replay. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_replay_free(replay: *mut ManipleReplay) {
    unsafe { free(replay) }
}

/// How a replay played. `maniple_last_report` has a divergence or a failure in words.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManiplePlayback {
    /// How many ticks were played.
    pub ticks: u64,
    /// The first tick whose state was not the recorded one.
    pub divergence: u64,
    /// Whether there was one.
    pub has_divergence: bool,
    /// Whether the recorded game ended in a failure of host code.
    pub failed: bool,
    /// Whether the recording ran out of room before the game ended.
    pub cut_short: bool,
    /// Zeros.
    pub reserved: [u8; 5],
}

/// Plays a replay to its end, and fills a struct of `size` bytes. `world` may be null, or gets a new world
/// in the last state. A replay stores no rate, so that world has the default one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_replay_play(
    replay: *const ManipleReplay,
    playback: *mut ManiplePlayback,
    size: usize,
    world: *mut *mut ManipleWorld,
) -> i32 {
    guard(|| unsafe {
        put_sized(playback, size, "playback", || {
            let replay = &handle(replay, "replay")?.0;
            // A playback makes its own world, which would otherwise start rayon's global pool.
            let played = pool()?.install(|| replay.play())?;
            let words = played.divergence.as_ref().map(ToString::to_string);
            leave_report(words.as_ref().or(played.failure.as_ref()).map_or("", |words| words));
            let flat = ManiplePlayback {
                ticks: played.ticks,
                divergence: played.divergence.as_ref().map_or(0, |divergence| divergence.tick),
                has_divergence: played.divergence.is_some(),
                failed: played.failure.is_some(),
                cut_short: replay.is_cut_short(),
                reserved: [0; 5],
            };
            if !world.is_null() {
                put_new(world, "world", || {
                    Ok(ManipleWorld::of(played.world, FixedStep::default()))
                })?;
            }
            Ok(flat)
        })
    })
}
