//! The columns that a chunk pass names, and the slices that it gets for them.

use bytemuck::Pod;
use maniple_core::{AttributeId, Fault};

use super::buffer::{Buffer, Lent};
use super::receipts::{Receipt, Receipts};
use super::runs::{Rows, unit_at};
use super::sources::{PositionColumn, Sink, Source};
use crate::read::query::Query;
use crate::requests::handles::Column;
use crate::run::engine::Engine;
use crate::state::view::View;

/// The columns of a [chunk pass](crate::World::calculate_chunks). This trait is sealed.
///
/// | Column | Slice |
/// | --- | --- |
/// | An [`AttributeId`] | `&[f32]`: the values, with their modifiers |
/// | [`PositionColumn`] | `&[[f32; 3]]` |
/// | A [`Column<T>`] | `&[T]` |
/// | [`Writable`] around a position or host column | The same slice, `&mut` |
/// | [`WholeWorld`] | No slice, but the [`View`] |
/// | A tuple of up to eight of these, or of tuples | A tuple of their slices |
pub trait Columns: Copy + Sync {
    /// What the pass gets for each chunk. Each slice has an item for each of the chunk's entities.
    type Slices<'a>;

    /// How many buffers it takes.
    #[doc(hidden)]
    const COUNT: usize;

    /// Whether a chunk can see other entities than its own.
    #[doc(hidden)]
    const READS_WORLD: bool = false;

    /// Narrows `owners` to the entities that have every column.
    #[doc(hidden)]
    fn require(self, state: &View, owners: &mut Query) -> Result<(), Fault>;

    /// Visits the place of each writable host column, and `None` for writable positions.
    #[doc(hidden)]
    fn each_writable(self, _state: &View, _visit: &mut dyn FnMut(Option<u16>)) {}

    #[doc(hidden)]
    fn lend<'a>(self, rows: Rows<'a>, buffers: &'a mut [Buffer]) -> Self::Slices<'a>;

    /// Checks what a piece has written, on its thread and while that is in the cache.
    #[doc(hidden)]
    fn review(_buffers: &mut [Buffer]) {}

    /// Writes back the buffers from number `first` on. A column is done in every piece before the
    /// next, so that a replay does not show how large the pieces were.
    #[doc(hidden)]
    fn commit<'a>(
        self,
        _engine: &mut Engine,
        _pieces: impl Iterator<Item = &'a Lent> + Clone,
        _first: usize,
        _receipts: &mut Receipts,
    ) {
    }
}

/// Refuses a column that is writable twice, since one slice would overwrite the other.
pub(super) fn require_distinct(columns: impl Columns, state: &View) -> Result<(), Fault> {
    let mut are_distinct = true;
    columns.each_writable(state, &mut |place| {
        let mut count = 0;
        columns.each_writable(state, &mut |other| count += u32::from(other == place));
        are_distinct &= count == 1;
    });
    if are_distinct { Ok(()) } else { Err(Fault::InvalidColumn) }
}

/// Makes a [`PositionColumn`] or a [`Column`] writable in a chunk pass. Its slice starts with the
/// present values, and is copied into the world afterwards. No other chunk sees the change.
#[derive(Clone, Copy, Debug)]
pub struct Writable<C>(pub C);

/// Among the [`Columns`] of a chunk pass, lends the [`View`] as the pass began, for reading other
/// entities. On one thread such a pass is slower, because every chunk's slices must wait for the last.
#[derive(Clone, Copy, Debug)]
pub struct WholeWorld;

impl Columns for WholeWorld {
    type Slices<'a> = &'a View;

    const COUNT: usize = 0;
    const READS_WORLD: bool = true;

    fn require(self, _: &View, _: &mut Query) -> Result<(), Fault> {
        Ok(())
    }

    #[inline]
    fn lend<'a>(self, rows: Rows<'a>, _: &'a mut [Buffer]) -> &'a View {
        rows.state
    }
}

/// Adds a copy of the items of `rows` to `buffer`.
#[inline]
fn gather<'a, S: Source>(source: S, rows: Rows, buffer: &'a mut Buffer) -> &'a mut [S::Item] {
    let (items, mut start) = (buffer.extend(rows.count), 0);
    for run in rows.runs {
        source.read(rows.state, run.clone(), &mut items[start..start + run.len()]);
        start += run.len();
    }
    items
}

macro_rules! readable {
    ($([$($generics:tt)*] $source:ty => $item:ty,)+) => {$(
        impl<$($generics)*> Columns for $source {
            type Slices<'a> = &'a [$item];

            const COUNT: usize = 1;

            fn require(self, state: &View, owners: &mut Query) -> Result<(), Fault> {
                Source::require(self, state, owners)
            }

            #[inline]
            fn lend<'a>(self, rows: Rows<'a>, buffers: &'a mut [Buffer]) -> &'a [$item] {
                if let [run] = rows.runs
                    && let Some(items) = self.borrow(rows.state, run.clone())
                {
                    return items;
                }
                buffers[0].clear();
                gather(self, rows, &mut buffers[0])
            }
        }
    )+};
}

readable! {
    [] AttributeId => f32,
    [] PositionColumn => [f32; 3],
    [T: Pod] Column<T> => T,
}

impl<C: Sink> Columns for Writable<C> {
    type Slices<'a> = &'a mut [C::Item];

    const COUNT: usize = 1;

    fn require(self, state: &View, owners: &mut Query) -> Result<(), Fault> {
        self.0.require(state, owners)
    }

    fn each_writable(self, state: &View, visit: &mut dyn FnMut(Option<u16>)) {
        visit(self.0.place(state));
    }

    #[inline]
    fn lend<'a>(self, rows: Rows<'a>, buffers: &'a mut [Buffer]) -> Self::Slices<'a> {
        gather(self.0, rows, &mut buffers[0])
    }

    fn review(buffers: &mut [Buffer]) {
        buffers[0].is_sound = C::review(buffers[0].items_mut());
    }

    fn commit<'a>(
        self,
        engine: &mut Engine,
        pieces: impl Iterator<Item = &'a Lent> + Clone,
        first: usize,
        receipts: &mut Receipts,
    ) {
        for Lent { runs, buffers } in pieces {
            let mut items = buffers[first].items();
            if buffers[first].is_sound && !engine.parts.host.recorder.is_on() {
                for run in runs {
                    let own = items.split_off(..run.len()).expect("each entity was lent an item");
                    self.0.write(&mut engine.parts.state, run.clone(), own);
                }
                continue;
            }
            for (index, item) in runs.iter().cloned().flatten().zip(items) {
                let entity = unit_at(&engine.parts.state, index).entity;
                if let Err(value) = self.0.write_one(engine, entity, item) {
                    receipts.refused.push(Receipt { entity, emission: 0, value });
                }
            }
        }
    }
}

macro_rules! tuples {
    ($($member:ident $value:ident),+) => {
        impl<$($member: Columns),+> Columns for ($($member,)+) {
            type Slices<'a> = ($($member::Slices<'a>,)+);

            const COUNT: usize = 0 $(+ $member::COUNT)+;
            const READS_WORLD: bool = $($member::READS_WORLD)||+;

            fn require(self, state: &View, owners: &mut Query) -> Result<(), Fault> {
                let ($($value,)+) = self;
                $($value.require(state, owners)?;)+
                Ok(())
            }

            fn each_writable(self, state: &View, visit: &mut dyn FnMut(Option<u16>)) {
                let ($($value,)+) = self;
                $($value.each_writable(state, visit);)+
            }

            #[inline]
            fn lend<'a>(self, rows: Rows<'a>, mut buffers: &'a mut [Buffer]) -> Self::Slices<'a> {
                let ($($value,)+) = self;
                let mut take = |count| buffers.split_off_mut(..count).expect("each has a buffer");
                ($($value.lend(rows, take($member::COUNT)),)+)
            }

            fn review(mut buffers: &mut [Buffer]) {
                let mut take = |count| buffers.split_off_mut(..count).expect("each has a buffer");
                $($member::review(take($member::COUNT));)+
            }

            fn commit<'a>(
                self,
                engine: &mut Engine,
                pieces: impl Iterator<Item = &'a Lent> + Clone,
                mut first: usize,
                receipts: &mut Receipts,
            ) {
                let ($($value,)+) = self;
                $(
                    first += $member::COUNT;
                    $value.commit(engine, pieces.clone(), first - $member::COUNT, receipts);
                )+
            }
        }
    };
}

tuples!(A a);
tuples!(A a, B b);
tuples!(A a, B b, C c);
tuples!(A a, B b, C c, D d);
tuples!(A a, B b, C c, D d, E e);
tuples!(A a, B b, C c, D d, E e, F f);
tuples!(A a, B b, C c, D d, E e, F f, G g);
tuples!(A a, B b, C c, D d, E e, F f, G g, H h);
