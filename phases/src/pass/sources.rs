//! How each kind of column is read and written, a run at a time.

use std::mem::take;
use std::ops::Range;

use bytemuck::Pod;
use maniple_archetypes::with_widest_vectors;
use maniple_core::formula::unsigned_zero;
use maniple_core::{AttributeId, Entity, Fault};

use super::buffer::ALIGNMENT;
use super::merge::{move_one, set_one};
use super::runs::{Run, unit_at};
use crate::read::query::Query;
use crate::requests::handles::Column;
use crate::run::engine::Engine;
use crate::state::host_data::write_words;
use crate::state::rows::require;
use crate::state::view::View;

/// Each value of a host column starts at a multiple of this many bytes.
const WORD: usize = size_of::<u32>();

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
    /// Its place among the host columns, if it is one.
    fn place(self, _state: &View) -> Option<u16> {
        None
    }

    /// Puts `items` in their stored form, and says whether none would be refused.
    fn review(items: &mut [Self::Item]) -> bool;

    /// Writes the items of `run`, which have passed the review, without recording them.
    fn write(self, state: &mut View, run: Run, items: &[Self::Item]);

    /// Writes one item as a direct call would.
    fn write_one(self, engine: &mut Engine, entity: Entity, item: &Self::Item)
    -> Result<(), Fault>;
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
    fn review(points: &mut [[f32; 3]]) -> bool {
        let mut are_finite = true;
        with_widest_vectors(
            #[inline(always)]
            || {
                // `x * 0` is a zero unless `x` is infinite or NaN. A fold has no branch, so it runs on vectors.
                let products = points.as_flattened_mut().iter_mut().fold(0, |bits, part| {
                    *part = unsigned_zero(*part);
                    bits | (*part * 0.0).to_bits()
                });
                are_finite = f32::from_bits(products) == 0.0;
            },
        );
        are_finite
    }

    #[inline]
    fn write(self, state: &mut View, run: Run, points: &[[f32; 3]]) {
        state.positions.shift_run(run.start, points);
    }

    fn write_one(self, engine: &mut Engine, entity: Entity, point: &[f32; 3]) -> Result<(), Fault> {
        move_one(engine, entity, *point)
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

/// Where the words are that the entities of `run` have in a column whose values have `size` bytes.
#[inline]
fn words(state: &View, run: Run, (column, size): (u16, usize)) -> Range<usize> {
    let first = unit_at(state, run.start).row.column(column);
    let start = first.expect("a chunk's entities have its columns").start;
    start..start + run.len() * size.div_ceil(WORD)
}

/// Copies out the values that the entities of `run` have in such a column, side by side.
#[inline(always)]
pub(super) fn read_values(state: &View, run: Run, column @ (_, size): (u16, usize), to: &mut [u8]) {
    let stored: &[u8] = bytemuck::cast_slice(state.storage.column(words(state, run, column)));
    if size.is_multiple_of(WORD) {
        return copy_bytes(to, stored);
    }
    let values = to.chunks_exact_mut(size).zip(stored.chunks_exact(size.next_multiple_of(WORD)));
    values.for_each(|(value, stored)| value.copy_from_slice(&stored[..size]));
}

/// Copies such values back.
#[inline(always)]
pub(super) fn write_values(
    state: &mut View,
    run: Run,
    column @ (_, size): (u16, usize),
    from: &[u8],
) {
    let words = words(state, run, column);
    let stored = state.storage.column_mut(words);
    if size.is_multiple_of(WORD) {
        return copy_bytes(bytemuck::cast_slice_mut(stored), from);
    }
    let values = stored.chunks_exact_mut(size.div_ceil(WORD)).zip(from.chunks_exact(size));
    values.for_each(|(words, value)| write_words(words, value));
}

/// Above 2 KiB glibc copies with `rep movsb`, which is slower for a slice as short as a chunk's.
#[inline]
fn copy_bytes(to: &mut [u8], from: &[u8]) {
    const PIECE: usize = 1536;
    to.chunks_mut(PIECE).zip(from.chunks(PIECE)).for_each(|(to, from)| to.copy_from_slice(from));
}

impl<T: Pod> Source for Column<T> {
    type Item = T;

    fn require(self, state: &View, owners: &mut Query) -> Result<(), Fault> {
        state.check_column(self.cast(), size_of::<T>())?;
        require(align_of::<T>() <= ALIGNMENT, Fault::InvalidColumn)?;
        *owners = take(owners).with_column(self);
        Ok(())
    }

    #[inline]
    fn borrow(self, state: &View, run: Run) -> Option<&[T]> {
        let words = state.storage.column(words(state, run, (self.0.place, size_of::<T>())));
        bytemuck::try_cast_slice(words).ok().filter(|_| size_of::<T>().is_multiple_of(WORD))
    }

    #[inline]
    fn read(self, state: &View, run: Run, items: &mut [T]) {
        read_values(state, run, (self.0.place, size_of::<T>()), bytemuck::cast_slice_mut(items));
    }
}

impl<T: Pod> Sink for Column<T> {
    fn place(self, state: &View) -> Option<u16> {
        state.host_data.column_place(self.0).ok()
    }

    fn review(_: &mut [T]) -> bool {
        true
    }

    #[inline]
    fn write(self, state: &mut View, run: Run, items: &[T]) {
        write_values(state, run, (self.0.place, size_of::<T>()), bytemuck::cast_slice(items));
    }

    fn write_one(self, engine: &mut Engine, entity: Entity, item: &T) -> Result<(), Fault> {
        set_one(engine, entity, self.0.place, bytemuck::bytes_of(item))
    }
}
