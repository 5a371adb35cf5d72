//! Requests: direct, queued and in bulk.

mod flat;
mod table;

use maniple::{DamageId, Entity, Outcome};

pub use self::flat::*;
pub use self::table::*;
use crate::arrays::{Array, put_sized, sized};
use crate::boundary::{Status, bad, entity, free, guard, offer, put, put_new};
use crate::changing;
use crate::events::made_by;
use crate::ids::Id;
use crate::outcomes::ManipleOutcome;
use crate::types::*;
use crate::world::{Held, ManipleWorld, enter, read, whole};

/// Fills `request` with `kind`, zeros and `size`, which is the size of the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_request(
    request: *mut ManipleRequest,
    size: usize,
    kind: ManipleRequestKind,
) -> i32 {
    guard(|| {
        let mut request = unsafe { Array::strided(request, 1, size, "request") }?;
        let size = size.try_into().map_err(|_| bad("size"))?;
        request.fill([ManipleRequest { size, ..ManipleRequest::new(kind) }]);
        Ok(())
    })
}

unsafe fn apply(held: Held, request: *const ManipleRequest) -> Status<Outcome> {
    changing!(held, |engine| Ok(
        engine.apply(unsafe { sized(request, "request")?.command(engine) }?)?
    ))
}

/// Runs a request now. `result` may be null, or gets what it made: an entity, an effect instance, a
/// flight or a lifecycle, and otherwise 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_apply(
    world: *mut ManipleWorld,
    request: *const ManipleRequest,
    result: *mut u64,
) -> i32 {
    unsafe { enter(world, |held| offer(result, "result", made_by(&apply(held, request)?))) }
}

/// Runs a request now, and fills a struct of `size` bytes with all that came of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_apply_for_outcome(
    world: *mut ManipleWorld,
    request: *const ManipleRequest,
    outcome: *mut ManipleOutcome,
    size: usize,
) -> i32 {
    unsafe {
        enter(world, |held| {
            put_sized(outcome, size, "outcome", || Ok(ManipleOutcome::of(&apply(held, request)?)))
        })
    }
}

/// Queues a request for its phase. `id` may be null, or gets its number in its queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_queue(
    world: *mut ManipleWorld,
    request: *const ManipleRequest,
    id: *mut u64,
) -> i32 {
    unsafe {
        enter(world, |held| {
            changing!(held, |engine| {
                let queued = engine.queue(sized(request, "request")?.command(engine)?)?;
                offer(id, "id", queued.number())
            })
        })
    }
}

/// Runs or queues `count` requests of `size` bytes each, in order, up to the first that is refused.
/// `done` gets how many came before that one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_submit(
    world: *mut ManipleWorld,
    requests: *const ManipleRequest,
    count: usize,
    size: usize,
    queued: bool,
    done: *mut usize,
) -> i32 {
    unsafe {
        enter(world, |held| {
            changing!(held, |engine| {
                put(done, "done", || Ok(0))?;
                for (place, request) in
                    Array::input(requests, count, size, "requests")?.iter().enumerate()
                {
                    let command = request.command(engine)?;
                    if queued {
                        engine.queue(command).map(drop)?
                    } else {
                        engine.apply(command).map(drop)?
                    };
                    done.write(place + 1);
                }
                Ok(())
            })
        })
    }
}

/// Runs a MANIPLE_REQUEST_SPAWN request `count` times, or not at all if there is no room for all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_spawn_many(
    world: *mut ManipleWorld,
    request: *const ManipleRequest,
    count: usize,
    entities: *mut u64,
) -> i32 {
    unsafe {
        whole(world, |own| {
            let (request, mut entities) =
                (sized(request, "request")?, Array::new(entities, count, "entities")?);
            if request.kind != MANIPLE_REQUEST_SPAWN {
                return Err(bad("kind"));
            }
            entities.fill(
                own.world.spawn_many(&request.spawn()?, count)?.into_iter().map(Entity::to_bits),
            );
            Ok(())
        })
    }
}

/// Captures what a damage definition reads of `source` now, for the `captured` of later requests.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_capture_source(
    world: *const ManipleWorld,
    definition: ManipleDamageId,
    source: ManipleEntity,
    captured: *mut *mut ManipleCapturedSource,
) -> i32 {
    unsafe {
        read(world, |view| {
            put_new(captured, "captured", || {
                let found = view.capture_source(DamageId::from_c(definition), entity(source))?;
                Ok(ManipleCapturedSource(found.into()))
            })
        })
    }
}

/// Frees a captured source, which a queued request may still use. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_captured_source_free(captured: *mut ManipleCapturedSource) {
    unsafe { free(captured) }
}
