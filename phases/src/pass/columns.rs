//! The columns that a chunk pass names, and the slices that it gets for them.

use bytemuck::Pod;
use maniple_core::{AttributeId, Fault};

use super::buffer::{Buffer, Lent};
use super::receipts::Receipts;
use super::runs::Rows;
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
/// | A tuple of up to eight of these, or of tuples | A tuple of their slices |
pub trait Columns: Copy + Sync {
    /// What the pass gets for each chunk. Each slice has an item for each of the chunk's entities.
    type Slices<'a>;

    /// How many buffers it takes.
    #[doc(hidden)]
    const COUNT: usize;

    /// Narrows `owners` to the entities that have every column.
    #[doc(hidden)]
    fn require(self, state: &View, owners: &mut Query) -> Result<(), Fault>;

    #[doc(hidden)]
    fn lend<'a>(self, rows: Rows<'a>, buffers: &'a mut [Buffer]) -> Self::Slices<'a>;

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

/// Makes a [`PositionColumn`] or a [`Column`] writable in a chunk pass. Its slice starts with the
/// present values, and is copied into the world once every chunk has been calculated.
#[derive(Clone, Copy, Debug)]
pub struct Writable<C>(pub C);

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

    #[inline]
    fn lend<'a>(self, rows: Rows<'a>, buffers: &'a mut [Buffer]) -> Self::Slices<'a> {
        gather(self.0, rows, &mut buffers[0])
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
            for run in runs {
                let own = items.split_off(..run.len()).expect("each entity was lent an item");
                self.0.write(engine, run.clone(), own, receipts);
            }
        }
    }
}

macro_rules! tuples {
    ($($member:ident $value:ident),+) => {
        impl<$($member: Columns),+> Columns for ($($member,)+) {
            type Slices<'a> = ($($member::Slices<'a>,)+);

            const COUNT: usize = 0 $(+ $member::COUNT)+;

            fn require(self, state: &View, owners: &mut Query) -> Result<(), Fault> {
                let ($($value,)+) = self;
                $($value.require(state, owners)?;)+
                Ok(())
            }

            #[inline]
            fn lend<'a>(self, rows: Rows<'a>, mut buffers: &'a mut [Buffer]) -> Self::Slices<'a> {
                let ($($value,)+) = self;
                let mut take = |count| buffers.split_off_mut(..count).expect("each has a buffer");
                ($($value.lend(rows, take($member::COUNT)),)+)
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
