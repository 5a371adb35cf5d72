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

/// Where the words are that the entities of `run` have in a column of `width` words.
#[inline]
pub(super) fn words(state: &View, run: Run, column: u16, width: usize) -> Range<usize> {
    let first = unit_at(state, run.start).row.column(column);
    let start = first.expect("a chunk's entities have its columns").start;
    start..start + run.len() * width
}

const fn words_in<T>() -> usize {
    size_of::<T>().div_ceil(size_of::<u32>())
}

/// Whether values of `T` fill their words, and so lie side by side.
const fn is_packed<T>() -> bool {
    size_of::<T>().is_multiple_of(size_of::<u32>())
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
        let words = state.storage.column(words(state, run, self.0.place, words_in::<T>()));
        bytemuck::try_cast_slice(words).ok().filter(|_| is_packed::<T>())
    }

    #[inline]
    fn read(self, state: &View, run: Run, items: &mut [T]) {
        let bytes: &[u8] = bytemuck::cast_slice(state.storage.column(words(
            state,
            run,
            self.0.place,
            words_in::<T>(),
        )));
        if is_packed::<T>() {
            return copy_bytes(bytemuck::cast_slice_mut(items), bytes);
        }
        for (item, bytes) in items.iter_mut().zip(bytes.chunks(words_in::<T>() * size_of::<u32>()))
        {
            *item = bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()]);
        }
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
        let words = words(state, run, self.0.place, words_in::<T>());
        let words = state.storage.column_mut(words);
        if is_packed::<T>() {
            return copy_bytes(bytemuck::cast_slice_mut(words), bytemuck::cast_slice(items));
        }
        for (words, item) in words.chunks_mut(words_in::<T>()).zip(items) {
            write_words(words, bytemuck::bytes_of(item));
        }
    }

    fn write_one(self, engine: &mut Engine, entity: Entity, item: &T) -> Result<(), Fault> {
        set_one(engine, entity, self.0.place, bytemuck::bytes_of(item))
    }
}
