//! A chunk pass whose columns are chosen as the program runs, for hosts in other languages.

use std::mem::take;

use arrayvec::ArrayVec;
use maniple_core::{AttributeId, Fault};

use super::buffer::{Buffer, Lent};
use super::columns::{Columns, Writable};
use super::merge::set_one;
use super::receipts::{Receipt, Receipts};
use super::runs::{Rows, unit_at};
use super::sources::{PositionColumn, read_values, write_values};
use crate::read::query::Query;
use crate::requests::handles::Column;
use crate::run::engine::Engine;
use crate::state::rows::require;
use crate::state::view::View;

/// How many attributes such a pass can name, and how many host columns.
pub const MOST_UNTYPED: usize = 16;

/// A host column whose values are bytes.
#[derive(Clone, Copy, Debug)]
pub struct UntypedColumn {
    /// Which one.
    pub column: Column<[u8]>,
    /// The bytes of one value.
    pub size: usize,
    /// Whether its slice is copied back into the world.
    pub is_writable: bool,
}

/// The columns of the pass.
#[derive(Clone, Copy, Debug)]
pub struct UntypedColumns<'c> {
    /// Whether it has the positions.
    pub has_positions: bool,
    /// Whether those are copied back into the world.
    pub moves: bool,
    /// The attributes that it reads.
    pub attributes: &'c [AttributeId],
    /// The host columns that it has.
    pub columns: &'c [UntypedColumn],
}

/// What the pass gets for a chunk, in the order of its [`UntypedColumns`].
pub struct UntypedSlices<'a> {
    /// The world as the pass began.
    pub view: &'a View,
    /// How many entities the chunk has.
    pub count: usize,
    /// It is empty unless the pass has the positions.
    pub positions: &'a mut [[f32; 3]],
    /// The values of each attribute.
    pub attributes: ArrayVec<&'a [f32], MOST_UNTYPED>,
    /// The values of each column, side by side, aligned for any type of their size up to 64 bytes.
    pub columns: ArrayVec<&'a mut [u8], MOST_UNTYPED>,
}

/// The positions have the first buffer, and the attributes those up to this one.
const FIRST_COLUMN: usize = 1 + MOST_UNTYPED;

impl UntypedColumn {
    fn lend<'a>(self, rows: Rows, buffer: &'a mut Buffer) -> &'a mut [u8] {
        let bytes = buffer.extend(rows.count * self.size);
        let mut rest = &mut *bytes;
        for run in rows.runs {
            let own = rest.split_off_mut(..run.len() * self.size).expect("each row has room");
            read_values(rows.state, run.clone(), (self.column.0.place, self.size), own);
        }
        bytes
    }

    fn commit(self, engine: &mut Engine, lent: &Lent, buffer: usize, receipts: &mut Receipts) {
        let (place, mut bytes) = (self.column.0.place, lent.buffers[buffer].items::<u8>());
        for run in &lent.runs {
            let own = bytes.split_off(..run.len() * self.size).expect("each row was lent a value");
            if engine.parts.host.recorder.is_on() {
                for (index, value) in run.clone().zip(own.chunks(self.size)) {
                    let entity = unit_at(&engine.parts.state, index).entity;
                    if let Err(value) = set_one(engine, entity, place, value) {
                        receipts.refused.push(Receipt { entity, emission: 0, value });
                    }
                }
                continue;
            }
            write_values(&mut engine.parts.state, run.clone(), (place, self.size), own);
        }
    }
}

impl Columns for UntypedColumns<'_> {
    type Slices<'a> = UntypedSlices<'a>;

    const COUNT: usize = FIRST_COLUMN + MOST_UNTYPED;
    const READS_WORLD: bool = true;

    fn require(self, state: &View, owners: &mut Query) -> Result<(), Fault> {
        let most = self.attributes.len().max(self.columns.len());
        require(most <= MOST_UNTYPED, Fault::InvalidColumn)?;
        if self.has_positions || self.moves {
            PositionColumn.require(state, owners)?;
        }
        self.attributes.iter().try_for_each(|attribute| attribute.require(state, owners))?;
        for &UntypedColumn { column, size, .. } in self.columns {
            state.check_column(column, size)?;
            *owners = take(owners).with_column(column);
        }
        Ok(())
    }

    fn each_writable(self, _: &View, visit: &mut dyn FnMut(Option<u16>)) {
        let writable = self.columns.iter().filter(|own| own.is_writable);
        writable.for_each(|own| visit(Some(own.column.0.place)));
    }

    fn lend<'a>(self, rows: Rows<'a>, buffers: &'a mut [Buffer]) -> UntypedSlices<'a> {
        let (first, columns) = buffers.split_at_mut(FIRST_COLUMN);
        let (positions, attributes) = first.split_at_mut(1);
        if !self.moves {
            positions[0].clear();
        }
        let lend_column = |(column, buffer): (&UntypedColumn, &'a mut Buffer)| {
            if !column.is_writable {
                buffer.clear();
            }
            column.lend(rows, buffer)
        };
        UntypedSlices {
            view: rows.state,
            count: rows.count,
            positions: match self.has_positions || self.moves {
                true => Writable(PositionColumn).lend(rows, positions),
                false => &mut [],
            },
            attributes: (self.attributes.iter().zip(attributes.chunks_mut(1)))
                .map(|(attribute, buffer)| attribute.lend(rows, buffer))
                .collect(),
            columns: self.columns.iter().zip(columns).map(lend_column).collect(),
        }
    }

    fn review(buffers: &mut [Buffer]) {
        Writable::<PositionColumn>::review(buffers);
    }

    fn commit<'a>(
        self,
        engine: &mut Engine,
        pieces: impl Iterator<Item = &'a Lent> + Clone,
        first: usize,
        receipts: &mut Receipts,
    ) {
        if self.moves {
            Writable(PositionColumn).commit(engine, pieces.clone(), first, receipts);
        }
        let columns = self.columns.iter().zip(first + FIRST_COLUMN..);
        for (column, buffer) in columns.filter(|(column, _)| column.is_writable) {
            pieces.clone().for_each(|lent| column.commit(engine, lent, buffer, receipts));
        }
    }
}
