//! How each kind of column is read and written, a run at a time.

use std::mem::take;
use std::ops::Range;

use bytemuck::Pod;
use maniple_core::{AttributeId, Fault};

use super::buffer::ALIGNMENT;
use super::merge::move_one;
use super::receipts::{Receipt, Receipts};
use super::runs::{Run, unit_at};
use crate::read::query::Query;
use crate::requests::handles::Column;
use crate::run::engine::Engine;
use crate::state::host_data::write_words;
use crate::state::rows::require;
use crate::state::view::View;

/// The positions of entities, as one of the [`Columns`](crate::Columns) of a chunk pass.
#[derive(Clone, Copy, Debug)]
pub struct PositionColumn;

/// A column that a chunk can read.
pub trait Source: Copy + Sync {
    type Item: Pod;

    /// Narrows `owners` to the entities that have this column.
    fn require(self, state: &View, owners: &mut Query) -> Result<(), Fault>;

    /// The items of `run`, if the state holds them as a slice.
    fn borrow(self, state: &View, run: Run) -> Option<&[Self::Item]>;

    /// Copies out the items of `run`.
    fn read(self, state: &View, run: Run, items: &mut [Self::Item]);
}

/// A column that a chunk can write too.
pub trait Sink: Source {
    /// Writes and records the items of `run`, and notes those that are refused.
    fn write(self, engine: &mut Engine, run: Run, items: &[Self::Item], receipts: &mut Receipts);
}

impl Source for PositionColumn {
    type Item = [f32; 3];

    fn require(self, _: &View, owners: &mut Query) -> Result<(), Fault> {
        *owners = take(owners).with_position();
        Ok(())
    }

    #[inline]
    fn borrow(self, _: &View, _: Run) -> Option<&[[f32; 3]]> {
        None
    }

    #[inline]
    fn read(self, state: &View, run: Run, points: &mut [[f32; 3]]) {
        state.positions.read_run(run.start, points);
    }
}

impl Sink for PositionColumn {
    fn write(self, engine: &mut Engine, run: Run, points: &[[f32; 3]], receipts: &mut Receipts) {
        // A fold has no branch, so it runs on vectors.
        let are_finite =
            points.as_flattened().iter().fold(true, |all, part| all & part.is_finite());
        if are_finite && !engine.parts.host.recorder.is_on() {
            return engine.parts.state.positions.shift_run(run.start, points);
        }
        for (index, &point) in run.zip(points) {
            let entity = unit_at(&engine.parts.state, index).entity;
            if let Err(value) = move_one(engine, entity, point) {
                receipts.refused.push(Receipt { entity, emission: 0, value });
            }
        }
    }
}

/// The values of `attribute` in `run`, and the step between them.
#[inline]
fn values(state: &View, run: Run, attribute: AttributeId) -> (&[f32], usize) {
    let values = state.storage.run_values(unit_at(state, run.start).row, attribute, run.len());
    values.expect("a chunk's entities have its attributes")
}

impl Source for AttributeId {
    type Item = f32;

    fn require(self, _: &View, owners: &mut Query) -> Result<(), Fault> {
        *owners = take(owners).with_attribute(self);
        Ok(())
    }

    #[inline]
    fn borrow(self, state: &View, run: Run) -> Option<&[f32]> {
        let (values, step) = values(state, run, self);
        (step == 1).then_some(values)
    }

    #[inline]
    fn read(self, state: &View, run: Run, items: &mut [f32]) {
        match values(state, run, self) {
            (values, 1) => items.copy_from_slice(values),
            (values, step) => (0..items.len()).for_each(|row| items[row] = values[row * step]),
        }
    }
}

/// Where the words of `column` are for the entities of `run`.
#[inline]
fn words<T>(state: &View, run: Run, column: Column<T>) -> Range<usize> {
    let first = unit_at(state, run.start).row.column(column.0);
    let start = first.expect("a chunk's entities have its columns").start;
    start..start + run.len() * words_in::<T>()
}

const fn words_in<T>() -> usize {
    size_of::<T>().div_ceil(size_of::<u32>())
}

/// Whether values of `T` fill their words, and so lie side by side.
const fn is_packed<T>() -> bool {
    size_of::<T>().is_multiple_of(size_of::<u32>())
}

impl<T: Pod> Source for Column<T> {
    type Item = T;

    fn require(self, state: &View, owners: &mut Query) -> Result<(), Fault> {
        state.host_data.column_width(self.0, size_of::<T>())?;
        require(align_of::<T>() <= ALIGNMENT, Fault::InvalidColumn)?;
        *owners = take(owners).with_column(self);
        Ok(())
    }

    #[inline]
    fn borrow(self, state: &View, run: Run) -> Option<&[T]> {
        let words = state.storage.column(words(state, run, self));
        bytemuck::try_cast_slice(words).ok().filter(|_| is_packed::<T>())
    }

    #[inline]
    fn read(self, state: &View, run: Run, items: &mut [T]) {
        let bytes: &[u8] = bytemuck::cast_slice(state.storage.column(words(state, run, self)));
        if is_packed::<T>() {
            return bytemuck::cast_slice_mut(items).copy_from_slice(bytes);
        }
        for (item, bytes) in items.iter_mut().zip(bytes.chunks(words_in::<T>() * size_of::<u32>()))
        {
            *item = bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()]);
        }
    }
}

impl<T: Pod> Sink for Column<T> {
    #[inline]
    fn write(self, engine: &mut Engine, run: Run, items: &[T], _: &mut Receipts) {
        let (state, recorder) = (&mut engine.parts.state, &engine.parts.host.recorder);
        if recorder.is_on() {
            for (index, item) in run.clone().zip(items) {
                recorder.set(unit_at(state, index).entity, self.0, bytemuck::bytes_of(item));
            }
        }
        let words = words(state, run, self);
        let words = state.storage.column_mut(words);
        if is_packed::<T>() {
            return write_words(words, bytemuck::cast_slice(items));
        }
        for (words, item) in words.chunks_mut(words_in::<T>()).zip(items) {
            write_words(words, bytemuck::bytes_of(item));
        }
    }
}
