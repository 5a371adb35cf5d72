//! Your own code over many entities, in parallel.

use std::cell::RefCell;
use std::ffi::c_void;

use arrayvec::ArrayVec;
use maniple::{Chunk, Receipt, Receipts, View};
use maniple_phases::bindings::{MOST_UNTYPED, UntypedColumn, UntypedColumns, UntypedSlices};

use crate::arrays::{Array, sized};
use crate::boundary::{Status, bad, check_reserved, failure, guard, handle, items, null, offer};
use crate::events::made_by;
use crate::host_data::ManipleColumn;
use crate::ids::Id;
use crate::numbers::*;
use crate::own::{ManipleReceipt, stop_world};
use crate::requests::ManipleRequest;
use crate::selection::ManipleQuery;
use crate::world::{ManipleWorld, whole};

/// What a pass visits and is lent. It visits the entities that match the query and have all that it names.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManiplePass {
    /// The size of this struct.
    pub size: u32,
    /// Whether it gets the positions.
    pub reads_positions: bool,
    /// Whether it gets them, and they are copied back afterwards.
    pub writes_positions: bool,
    /// It must be 0.
    pub reserved: u16,
    /// Which entities to visit, or null for any.
    pub query: *const ManipleQuery,
    /// The attributes that it reads. It may be null if there are none.
    pub attributes: *const u32,
    /// How many: at most 16.
    pub attribute_count: usize,
    /// The columns that it gets. It may be null if there are none.
    pub columns: *const ManipleColumn,
    /// How many: at most 16.
    pub column_count: usize,
    /// How many of those, from the first on, are copied back afterwards.
    pub written_count: usize,
}

/// From 1 to 256 entities of a pass, in handle order. Each array has a value for each of them, and all is valid
/// until the pass's function returns.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleChunk {
    /// The size of this struct in the library's version.
    pub size: u32,
    /// How many entities it has.
    pub count: u32,
    /// The world as the pass began, for reading other entities. The world's own pointer is busy.
    pub view: *const ManipleWorld,
    /// Three floats for each entity, if the pass gets the positions.
    pub positions: *mut f32,
    /// An array for each of the pass's attributes.
    pub attributes: *const *const f32,
    /// An array for each of the pass's columns.
    pub columns: *const *mut c_void,
    /// The library's.
    pub inside: *const c_void,
}

/// The function of a pass. It is called for many chunks at once, on the library's threads. It returns 0, and
/// any other result stops the world until it is restored. It must not throw or jump out.
pub type ManiplePassFunction =
    Option<unsafe extern "C" fn(chunk: *const ManipleChunk, user: *mut c_void) -> i32>;

/// What a chunk's `inside` points to.
struct Inside<'a, 'c> {
    chunk: RefCell<&'a mut Chunk<'c>>,
    view: &'c View,
}

struct Caller {
    function: unsafe extern "C" fn(*const ManipleChunk, *mut c_void) -> i32,
    user: *mut c_void,
    step: maniple::FixedStep,
}

// SAFETY: the host is told that its function runs on many threads at once.
unsafe impl Sync for Caller {}

impl Caller {
    fn call<'c>(&self, chunk: &mut Chunk<'c>, mut slices: UntypedSlices<'c>) {
        let attributes: ArrayVec<_, MOST_UNTYPED> =
            slices.attributes.iter().map(|own| own.as_ptr()).collect();
        let columns: ArrayVec<_, MOST_UNTYPED> =
            slices.columns.iter_mut().map(|own| own.as_mut_ptr().cast()).collect();
        let inside = Inside { chunk: RefCell::new(chunk), view: slices.view };
        let status = ManipleWorld::reading(slices.view, self.step.clone(), |view| {
            let lent = ManipleChunk {
                size: size_of::<ManipleChunk>() as u32,
                count: slices.count as u32,
                view,
                positions: match slices.positions {
                    [] => std::ptr::null_mut(),
                    positions => positions.as_mut_ptr().cast(),
                },
                attributes: attributes.as_ptr(),
                columns: columns.as_ptr(),
                inside: (&raw const inside).cast(),
            };
            // SAFETY: all that the chunk points to outlives the call.
            unsafe { (self.function)(&lent, self.user) }
        });
        if status != 0 {
            stop_world(format!("a pass returned {status}"));
        }
    }
}

fn flatten(receipts: &Receipts, flat: &mut Vec<ManipleReceipt>) {
    fn of<T>(receipt: &Receipt<T>, status: i32, number: u64) -> ManipleReceipt {
        ManipleReceipt {
            entity: receipt.entity.to_bits(),
            number,
            emission: receipt.emission,
            status,
        }
    }
    flat.extend(receipts.refused.iter().map(|own| of(own, own.value.code().into(), 0)));
    flat.extend(receipts.applied.iter().map(|own| of(own, MANIPLE_OK, made_by(&own.value))));
    flat.extend(receipts.queued.iter().map(|own| of(own, MANIPLE_OK, own.value.number())));
}

/// Calls `function` for each chunk of a pass. Then what it has written is copied into the world, and its requests
/// are carried out, chunk by chunk. A refused request or a position that is not finite does not stop the pass:
/// `refused` may be null, or gets how many there were.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_calculate(
    world: *mut ManipleWorld,
    pass: *const ManiplePass,
    function: ManiplePassFunction,
    user: *mut c_void,
    refused: *mut usize,
) -> i32 {
    unsafe {
        whole(world, |own| {
            let (pass, function) =
                (sized(pass, "pass")?, function.ok_or_else(|| null("function"))?);
            check_reserved(pass.reserved.into())?;
            if pass.attribute_count.max(pass.column_count) > MOST_UNTYPED {
                let problem = format_args!(
                    "a pass has at most {MOST_UNTYPED} attributes, and as many columns"
                );
                return Err(failure(MANIPLE_ERROR_ARGUMENT, problem));
            } else if pass.written_count > pass.column_count {
                return Err(bad("written_count"));
            }
            let attributes = items(pass.attributes, pass.attribute_count, "attributes")?;
            let attributes: ArrayVec<_, MOST_UNTYPED> =
                attributes.iter().copied().map(Id::from_c).collect();
            let columns = items(pass.columns, pass.column_count, "columns")?.iter().enumerate();
            let columns: ArrayVec<_, MOST_UNTYPED> = columns
                .map(|(place, own)| UntypedColumn {
                    column: own.handle(),
                    size: own.size(),
                    is_writable: place < pass.written_count,
                })
                .collect();
            let columns = UntypedColumns {
                has_positions: pass.reads_positions,
                moves: pass.writes_positions,
                attributes: &attributes,
                columns: &columns,
            };
            let (query, caller) = (
                ManipleQuery::read(pass.query)?,
                Caller { function, user, step: (*world).step.clone() },
            );
            own.receipts.clear();
            let receipts = own
                .world
                .calculate_chunks(&query, columns, |chunk, slices| caller.call(chunk, slices))?;
            flatten(receipts, &mut own.receipts);
            offer(refused, "refused", receipts.refused.len())
        })
    }
}

unsafe fn inside(
    chunk: *const ManipleChunk,
    body: impl FnOnce(&mut Chunk, &View) -> Status,
) -> i32 {
    guard(|| {
        let inside = unsafe { handle(handle(chunk, "chunk")?.inside.cast::<Inside>(), "chunk") }?;
        body(&mut inside.chunk.borrow_mut(), inside.view)
    })
}

/// Fills `entities` with the handles in `count` rows of the chunk, from the row `first` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_chunk_entities(
    chunk: *const ManipleChunk,
    first: usize,
    count: usize,
    entities: *mut u64,
) -> i32 {
    unsafe {
        inside(chunk, |chunk, _| {
            let own = chunk
                .entities()
                .get(first..first.saturating_add(count))
                .ok_or_else(|| bad("row"))?;
            Array::new(entities, count, "entities")?
                .fill(own.iter().map(|entity| entity.to_bits()));
            Ok(())
        })
    }
}

/// Asks for a request on behalf of the entity in `row`. After the pass it is queued, or else run at once. Call this
/// only on the thread that was given the chunk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_chunk_submit(
    chunk: *const ManipleChunk,
    row: usize,
    request: *const ManipleRequest,
    queued: bool,
) -> i32 {
    unsafe {
        inside(chunk, |chunk, view| {
            let command = sized(request, "request")?.command(view)?;
            if row >= chunk.entities().len() {
                return Err(bad("row"));
            }
            match queued {
                true => chunk.output(row).queue(command),
                false => chunk.output(row).apply(command),
            }
            Ok(())
        })
    }
}

/// Fills an array of structs of `size` bytes with the receipts of the last pass: first those of what was refused,
/// then of what was run, then of what was queued. `count` gets how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_receipts(
    world: *const ManipleWorld,
    receipts: *mut ManipleReceipt,
    capacity: usize,
    size: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        whole(world, |own| {
            Array::strided(receipts, capacity, size, "receipts")?
                .give(own.receipts.iter().copied(), count)
        })
    }
}
