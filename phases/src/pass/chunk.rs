//! The entities that one call of a chunk pass has.

use std::cell::OnceCell;

use arrayvec::ArrayVec;
use maniple_core::Entity;

use super::output::Output;
use super::runs::{Rows, unit_at};

/// How many slots a chunk spans. A host can see where chunks end, so no setting may change this.
pub(super) const CHUNK: usize = 256;

/// A chunk's handles, which are looked up only if the pass asks for one.
pub(super) type Handles = OnceCell<ArrayVec<Entity, CHUNK>>;

/// From 1 to 256 entities of a [chunk pass](crate::World::calculate_chunks), in handle order. An
/// entity's *row* is its place in the chunk, and in each of the pass's slices.
///
/// Which entities share a chunk follows from their handles alone.
pub struct Chunk<'a> {
    rows: Rows<'a>,
    handles: &'a Handles,
    output: &'a mut Output,
}

impl<'a> Chunk<'a> {
    #[inline]
    pub(super) fn new(rows: Rows<'a>, handles: &'a Handles, output: &'a mut Output) -> Self {
        Self { rows, handles, output }
    }

    /// The handle in each row.
    #[inline]
    pub fn entities(&self) -> &'a [Entity] {
        let Rows { state, runs, .. } = self.rows;
        let indexes = runs.iter().cloned().flatten();
        self.handles.get_or_init(|| indexes.map(|index| unit_at(state, index).entity).collect())
    }

    /// The output of the entity in `row`, for its requests. They are carried out after the slices
    /// have been written, chunk by chunk and in the order in which they were given. An `emission`
    /// counts from 0 each time that another row is asked for.
    ///
    /// # Panics
    /// If the chunk has no such row.
    #[inline]
    pub fn output(&mut self, row: usize) -> &mut Output {
        let entity = self.entities()[row];
        self.output.resume(entity)
    }
}

impl std::fmt::Debug for Chunk<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Chunk").field(&self.entities()).finish()
    }
}
