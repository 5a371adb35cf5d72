//! The hash, checkpoints, saves and entity snapshots.

use std::ffi::c_char;
use std::sync::Arc;

use maniple::{Checkpoint, EntitySnapshot, Save};

use crate::boundary::{
    Status, entity, free, guard, handle, items, lend_bytes, null, put, put_new, text,
};
use crate::messages::leave_report;
use crate::world::{Held, ManipleWorld, enter, read, whole};

/// A copy of a world's state in memory, for rollback. It keeps its buffers from one use to the next.
pub struct ManipleCheckpoint(Checkpoint);

/// A world's state as bytes that outlast the program.
pub struct ManipleSave(Save);

/// One entity's lasting state, for MANIPLE_REQUEST_RESTORE_STATE.
pub struct ManipleSnapshot(pub Arc<EntitySnapshot>);

/// The checksum that peers compare: a hash of the world's state and rules, which is the same on every
/// platform and from every language.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_state_hash(world: *const ManipleWorld, hash: *mut u64) -> i32 {
    unsafe {
        enter(world, |held| {
            put(hash, "hash", || match held {
                Held::Whole(own) => Ok(own.world.state_hash()),
                other => Ok(other.view().state_hash()),
            })
        })
    }
}

/// Finds whether two worlds' states differ. If so, `maniple_last_report` names the first difference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_diff(
    world: *const ManipleWorld,
    other: *const ManipleWorld,
    differs: *mut bool,
) -> i32 {
    unsafe {
        read(world, |ours| {
            let difference = match std::ptr::eq(world, other) {
                true => None,
                false => {
                    handle(other, "other")?.enter(|held| Status::Ok(ours.diff(held.view())))?
                }
            };
            leave_report(difference.as_ref().map(ToString::to_string).unwrap_or_default());
            put(differs, "differs", || Ok(difference.is_some()))
        })
    }
}

/// The hash of the world's rules alone. Peers compare it to learn that they play the same game.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_fingerprint(
    world: *const ManipleWorld,
    fingerprint: *mut u64,
) -> i32 {
    unsafe {
        read(world, |view| put(fingerprint, "fingerprint", || Ok(view.definitions().fingerprint())))
    }
}

/// Makes an empty checkpoint.
#[unsafe(no_mangle)]
pub extern "C" fn maniple_checkpoint_new() -> *mut ManipleCheckpoint {
    Box::into_raw(Box::new(ManipleCheckpoint(Checkpoint::new())))
}

/// Frees a checkpoint. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_checkpoint_free(checkpoint: *mut ManipleCheckpoint) {
    unsafe { free(checkpoint) }
}

/// Copies the world's state into a checkpoint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_checkpoint(
    world: *const ManipleWorld,
    checkpoint: *mut ManipleCheckpoint,
) -> i32 {
    unsafe {
        whole(world, |own| {
            Ok(own
                .world
                .checkpoint(&mut checkpoint.as_mut().ok_or_else(|| null("checkpoint"))?.0)?)
        })
    }
}

/// Takes on the state in a checkpoint. Listeners, policies and the log stay as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_restore(
    world: *mut ManipleWorld,
    checkpoint: *const ManipleCheckpoint,
) -> i32 {
    unsafe { whole(world, |own| Ok(own.world.restore(&handle(checkpoint, "checkpoint")?.0)?)) }
}

/// Makes a save of the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_save(
    world: *const ManipleWorld,
    save: *mut *mut ManipleSave,
) -> i32 {
    unsafe { whole(world, |own| put_new(save, "save", || Ok(ManipleSave(own.world.save()?)))) }
}

/// The bytes of a save, which are valid until it is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_save_bytes(
    save: *const ManipleSave,
    bytes: *mut *const u8,
    count: *mut usize,
) -> i32 {
    guard(|| unsafe { lend_bytes(handle(save, "save")?.0.as_bytes(), bytes, count) })
}

/// Writes a save to a file, which it replaces whole or not at all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_save_write(save: *const ManipleSave, path: *const c_char) -> i32 {
    guard(|| unsafe { Ok(handle(save, "save")?.0.write(text(path, "path")?)?) })
}

/// Frees a save. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_save_free(save: *mut ManipleSave) {
    unsafe { free(save) }
}

/// Takes on the state in the bytes of a save. If they are bad, the world stays as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_load(
    world: *mut ManipleWorld,
    bytes: *const u8,
    count: usize,
) -> i32 {
    unsafe {
        whole(world, |own| Ok(own.world.load(&Save::from_bytes(items(bytes, count, "bytes")?)?)?))
    }
}

/// Takes on the state in a file of a save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_load_file(world: *mut ManipleWorld, path: *const c_char) -> i32 {
    unsafe { whole(world, |own| Ok(own.world.load(&Save::read(text(path, "path")?)?)?)) }
}

/// Makes a snapshot of one entity's attributes, tags, abilities and cooldowns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_snapshot(
    world: *const ManipleWorld,
    target: u64,
    snapshot: *mut *mut ManipleSnapshot,
) -> i32 {
    unsafe {
        read(world, |view| {
            put_new(snapshot, "snapshot", || {
                Ok(ManipleSnapshot(view.snapshot(entity(target))?.into()))
            })
        })
    }
}

/// Frees a snapshot, which a queued request may still use. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_snapshot_free(snapshot: *mut ManipleSnapshot) {
    unsafe { free(snapshot) }
}
