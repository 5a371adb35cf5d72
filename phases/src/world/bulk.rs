//! Passes over chunks of entities, and moves of many at once.

use maniple_archetypes::FloatMode;
use maniple_core::{Entity, Error, Fault};

use super::World;
use crate::pass;
use crate::pass::{Chunk, Columns, Receipts};
use crate::read::query::Query;

impl World {
    /// Calls `pass` for each [`Chunk`] of the entities that match `query` and have all of `columns`,
    /// with a slice for each column. The calls run in parallel, and read the world as the pass began.
    /// Then the [`Writable`](crate::Writable) slices are copied into the world, and the chunks'
    /// outputs are carried out. The result is the same on any number of threads.
    ///
    /// # Errors
    /// `invalid_column` if a column here or in `query` is another world's, is writable twice, or is
    /// aligned to over 64 bytes.
    /// `host_failed` if a listener fails, or if `pass` panics. After a panic no request is carried
    /// out, and which slices were copied is not promised. A position that is not finite is no error:
    /// its entity stays where it was, and the receipts have a `non_finite` for it.
    pub fn calculate_chunks<C: Columns>(
        &mut self,
        query: &Query,
        columns: C,
        pass: impl for<'a> Fn(&mut Chunk<'a>, C::Slices<'a>) + Sync,
    ) -> Result<&Receipts, Error> {
        self.run_pass(|engine, scratch| {
            pass::calculate_chunks(engine, query, columns, &pass, scratch)
        })
    }

    /// Moves each of `entities` to the position at the same place in `positions`, in order, as
    /// [`SetPosition`](crate::SetPosition) does.
    ///
    /// # Errors
    /// `host_failed`, `length_mismatch`, or the fault of the first move that `SetPosition` would
    /// refuse, with that entity as the subject. Then no entity has moved.
    pub fn set_positions(
        &mut self,
        entities: &[Entity],
        positions: &[[f32; 3]],
    ) -> Result<(), Error> {
        let _mode = FloatMode::standard();
        self.parts.host.failure.check().map_err(|fault| self.parts.error(fault))?;
        if entities.len() != positions.len() {
            let lengths = format!("{} entities and {} positions", entities.len(), positions.len());
            return Err(Error::about(Fault::LengthMismatch, lengths));
        }
        pass::move_all(&mut self.engine(), entities.iter().copied().zip(positions.iter().copied()))
            .map_err(|(entity, fault)| Error::about(fault, entity.to_string()))
    }
}
