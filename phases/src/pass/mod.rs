//! Host calculation passes: parallel and read-only, then merged serially.
//!
//! A piece is a fixed range of entity indexes with an output of its own, so the outputs are already
//! in the order of the merge and need no sort.

mod buffer;
mod chunk;
mod columns;
mod merge;
mod output;
mod receipts;
mod runs;
mod sources;
pub mod untyped;

use std::ops::Range;

use maniple_archetypes::FloatMode;
use maniple_core::Fault;
use rayon::prelude::*;

use self::buffer::Lent;
pub use self::chunk::Chunk;
use self::chunk::{CHUNK, Handles};
pub use self::columns::{Columns, WholeWorld, Writable};
pub(crate) use self::merge::move_all;
pub use self::output::Output;
pub use self::receipts::{Receipt, Receipts};
pub use self::sources::PositionColumn;
use crate::read::ahead::{Ahead, each_ahead};
use crate::read::entity_ref::EntityRef;
use crate::read::query::Query;
use crate::run::engine::Engine;
use crate::state::view::View;

const PIECE: usize = 2048;
const LEAST_PARALLEL: usize = 4096;

/// What one thread fills for one range of entities.
struct Piece {
    output: Output,
    lent: Lent,
}

#[derive(Default)]
pub(crate) struct PassScratch {
    pieces: Vec<Piece>,
    /// Matches the entities that have the columns of a chunk pass.
    owners: Query,
    receipts: Receipts,
}

/// Calls `pass` for each entity that matches `query`.
pub(crate) fn calculate<'s>(
    engine: &mut Engine,
    query: &Query,
    pass: &(impl Fn(EntityRef<'_>, &mut Output) + Sync),
    scratch: &'s mut PassScratch,
) -> Result<&'s Receipts, Fault> {
    engine.admit(|data| data.check_columns(query.handles()))?;
    let visit = |state: &View, indexes: Range<usize>, piece: &mut Piece| {
        for index in indexes {
            if let Some((entity, row)) = state.storage.occupant(index as u32)
                && query.matches(EntityRef { state, entity, row })
            {
                pass(EntityRef { state, entity, row }, piece.output.begin(entity));
            }
        }
    };
    let slots = engine.parts.state.storage.slot_count() as usize;
    let pieces = fill(engine, slots, 1, &mut scratch.pieces, visit)?;
    merge_all(engine, pieces, scratch.receipts.cleared())
}

/// Calls `pass` for the entities that live in the slots at `indexes`, which ascend.
pub(crate) fn calculate_at<'s>(
    engine: &mut Engine,
    indexes: &[u32],
    pass: &(impl Fn(usize, EntityRef<'_>, &mut Output) + Sync),
    scratch: &'s mut PassScratch,
) -> Result<&'s Receipts, Fault> {
    debug_assert!(indexes.is_sorted_by(|left, right| left < right));
    let visit = |state: &View, part: Range<usize>, piece: &mut Piece| {
        let (first, indexes) = (part.start, &indexes[part]);
        for (turn, &index) in indexes.iter().enumerate() {
            each_ahead(
                turn,
                |distance| indexes.get(turn + distance),
                #[inline(always)]
                |&index, ahead| prefetch_actor(state, index, ahead),
            );
            if let Some((entity, row)) = state.storage.occupant(index) {
                pass(first + turn, EntityRef { state, entity, row }, piece.output.begin(entity));
            }
        }
    };
    let pieces = fill(engine, indexes.len(), 1, &mut scratch.pieces, visit)?;
    merge_all(engine, pieces, scratch.receipts.cleared())
}

/// Starts to load what decides whether an entity can act.
#[inline(always)]
fn prefetch_actor(state: &View, index: u32, ahead: Ahead) {
    match ahead {
        Ahead::Far => {
            state.storage.prefetch_slot(index);
            state.timers.0.prefetch_head(index);
            state.lifecycles.prefetch_number(index);
        }
        Ahead::Midway => {
            state.timers.0.prefetch_depth(index, 0);
            state.lifecycles.prefetch_active(index);
        }
        Ahead::Near => {}
    }
}

/// Calls `pass` for each chunk of the entities that match `query` and have all of `columns`.
pub(crate) fn calculate_chunks<'s, C: Columns>(
    engine: &mut Engine,
    query: &Query,
    columns: C,
    pass: &(impl for<'a> Fn(&mut Chunk<'a>, C::Slices<'a>) + Sync),
    scratch: &'s mut PassScratch,
) -> Result<&'s Receipts, Fault> {
    let PassScratch { pieces, owners, receipts } = scratch;
    engine.parts.host.failure.check()?;
    engine.admit(|data| data.check_columns(query.handles()))?;
    owners.clear();
    columns.require(&engine.parts.state, owners)?;
    columns::require_distinct(columns, &engine.parts.state)?;
    let visit = |state: &View, indexes: Range<usize>, Piece { output, lent }: &mut Piece| {
        let Lent { runs, buffers } = lent.cleared(C::COUNT);
        for start in indexes.clone().step_by(CHUNK) {
            let slots = start as u32..indexes.end.min(start + CHUNK) as u32;
            if let Some(rows) = runs::find(state, slots, [query, owners], runs) {
                let handles = Handles::new();
                pass(&mut Chunk::new(rows, &handles, output), columns.lend(rows, buffers));
                FloatMode::reset();
            }
        }
        C::review(buffers);
    };
    let (slots, receipts) = (engine.parts.state.storage.slot_count() as usize, receipts.cleared());
    let is_serial = !engine.parts.parallelism.spreads(slots, LEAST_PARALLEL);
    // Where no chunk can see what another wrote, one thread copies each back while it is in the cache.
    if is_serial && !C::READS_WORLD && !engine.parts.host.recorder.is_on() {
        let piece = &mut reserve(pieces, 1)[0];
        piece.output.clear();
        for start in (0..slots).step_by(CHUNK) {
            let (state, indexes) = (&engine.parts.state, start..slots.min(start + CHUNK));
            engine.parts.host.failure.guard(&engine.parts.host.recorder, || {
                visit(state, indexes, piece);
                Ok(())
            })?;
            columns.commit(engine, [&piece.lent].into_iter(), 0, receipts);
        }
        return merge_all(engine, &mut pieces[..1], receipts);
    }
    let pieces = fill(engine, slots, CHUNK, pieces, visit)?;
    // Writing a column publishes nothing, so no listener can move a row before all are written.
    columns.commit(engine, pieces.iter().map(|piece| &piece.lent), 0, receipts);
    merge_all(engine, pieces, receipts)
}

/// The first `count` of `pieces`. The others keep their room for a later pass.
fn reserve(pieces: &mut Vec<Piece>, count: usize) -> &mut [Piece] {
    let fresh = || Piece { output: Output::new(), lent: Lent::default() };
    pieces.resize_with(count.max(pieces.len()), fresh);
    &mut pieces[..count]
}

/// Cuts `count` items into pieces, at multiples of `grain`, and has `visit` fill each.
fn fill<'p>(
    engine: &mut Engine,
    count: usize,
    grain: usize,
    pieces: &'p mut Vec<Piece>,
    visit: impl Fn(&View, Range<usize>, &mut Piece) + Sync,
) -> Result<&'p mut [Piece], Fault> {
    let (state, parallelism) = (&engine.parts.state, engine.parts.parallelism);
    let length = parallelism.piece(PIECE).next_multiple_of(grain);
    let pieces = reserve(pieces, count.div_ceil(length));
    let fill = |(number, piece): (usize, &mut Piece)| {
        let _mode = FloatMode::standard();
        piece.output.clear();
        visit(state, number * length..count.min((number + 1) * length), piece);
        FloatMode::reset();
    };
    engine.parts.host.failure.guard(&engine.parts.host.recorder, || {
        match parallelism.workers(count, LEAST_PARALLEL) {
            Some(workers) => workers.run(|| pieces.par_iter_mut().enumerate().for_each(fill)),
            None => pieces.iter_mut().enumerate().for_each(fill),
        }
        Ok(())
    })?;
    Ok(pieces)
}

fn merge_all<'r>(
    engine: &mut Engine,
    pieces: &mut [Piece],
    receipts: &'r mut Receipts,
) -> Result<&'r Receipts, Fault> {
    pieces.iter_mut().for_each(|piece| merge::merge(engine, &mut piece.output, receipts));
    engine.parts.host.failure.check().and(Ok(receipts))
}
