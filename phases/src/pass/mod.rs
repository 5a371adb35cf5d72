//! Host calculation passes: parallel and read-only, then merged serially.
//!
//! A piece is a fixed range of entity indexes with an output of its own, so the outputs are already
//! in the order of the merge and need no sort.

use std::ops::Range;

use bytemuck::Pod;
use maniple_core::{Entity, Fault, Outcome, RequestId};
use rayon::prelude::*;

use crate::ahead::each_ahead;
use crate::engine::Engine;
use crate::request::Execute;
use crate::{Column, Command, EntityRef, Query, Queueable, Request, View};

const PIECE: usize = 2048;
const LEAST_PARALLEL: usize = 4096;

enum Action {
    /// The next of the output's commands of this kind.
    Queue,
    Apply,
    Move([f32; 3]),
    Set {
        column: u16,
        length: u32,
    },
}

/// What one call of a host pass asks for. Nothing happens until every call has returned.
pub struct Output {
    entity: Entity,
    actions: Vec<(Entity, Action)>,
    queued: Vec<Command>,
    applied: Vec<Command>,
    bytes: Vec<u8>,
}

impl Output {
    /// Queues `request`.
    #[inline]
    pub fn queue(&mut self, request: impl Queueable + Into<Command>) {
        self.actions.push((self.entity, Action::Queue));
        self.queued.push(request.into());
    }

    /// Runs `request` as a direct call, at this entity's turn in the merge.
    #[inline]
    pub fn apply(&mut self, request: impl Request + Into<Command>) {
        self.actions.push((self.entity, Action::Apply));
        self.applied.push(request.into());
    }

    /// Moves this entity, as [`SetPosition`](crate::SetPosition) does.
    #[inline]
    pub fn set_position(&mut self, position: [f32; 3]) {
        self.actions.push((self.entity, Action::Move(position)));
    }

    /// Sets this entity's value in a host column, as [`World::set`](crate::World::set) does.
    #[inline]
    pub fn set<T: Pod>(&mut self, column: Column<T>, value: T) {
        self.actions
            .push((self.entity, Action::Set { column: column.0, length: size_of::<T>() as u32 }));
        self.bytes.extend_from_slice(bytemuck::bytes_of(&value));
    }

    fn clear(&mut self) {
        self.actions.clear();
        self.queued.clear();
        self.applied.clear();
        self.bytes.clear();
    }
}

/// What came of one thing that a call put in its [`Output`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Receipt<T> {
    /// The entity whose call asked.
    pub entity: Entity,
    /// How many things of any kind that call had put in its output before this one.
    pub emission: u32,
    /// The request's id, its outcome or its fault.
    pub value: T,
}

/// What came of a pass's output. Each list is in the order of the merge. A position or a column that
/// was set leaves no entry.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Receipts {
    /// The requests that were queued.
    pub queued: Vec<Receipt<RequestId>>,
    /// The direct calls that succeeded.
    pub applied: Vec<Receipt<Outcome>>,
    /// Everything that was refused.
    pub refused: Vec<Receipt<Fault>>,
}

#[derive(Default)]
pub(crate) struct PassScratch {
    outputs: Vec<Output>,
    receipts: Receipts,
}

impl Engine<'_> {
    pub(crate) fn calculate<'s>(
        &mut self,
        query: &Query,
        pass: &(impl Fn(EntityRef<'_>, &mut Output) + Sync),
        scratch: &'s mut PassScratch,
    ) -> Result<&'s Receipts, Fault> {
        let slots = self.parts.state.storage.slot_count() as usize;
        let visit = |state: &View, indexes: Range<usize>, output: &mut Output| {
            for unit in state.matching(indexes.start as u32..indexes.end as u32, query) {
                output.entity = unit.entity();
                pass(unit, output);
            }
        };
        self.run_pass(slots, visit, scratch)
    }

    /// Visits the entities that live in the slots at `indexes`, which ascend.
    pub(crate) fn calculate_at<'s>(
        &mut self,
        indexes: &[u32],
        pass: &(impl Fn(EntityRef<'_>, &mut Output) + Sync),
        scratch: &'s mut PassScratch,
    ) -> Result<&'s Receipts, Fault> {
        debug_assert!(indexes.is_sorted_by(|left, right| left < right));
        let visit = |state: &View, part: Range<usize>, output: &mut Output| {
            for &index in &indexes[part] {
                if let Some((entity, row)) = state.storage.occupant(index) {
                    output.entity = entity;
                    pass(EntityRef { state, entity, row }, output);
                }
            }
        };
        self.run_pass(indexes.len(), visit, scratch)
    }

    /// Calls `visit` for each piece of `count` items, and merges the outputs.
    fn run_pass<'s>(
        &mut self,
        count: usize,
        visit: impl Fn(&View, Range<usize>, &mut Output) + Sync,
        scratch: &'s mut PassScratch,
    ) -> Result<&'s Receipts, Fault> {
        let (state, parallelism) = (&self.parts.state, self.parts.parallelism);
        let piece = parallelism.piece(PIECE);
        let anyone = const { Entity::from_parts(0, 1).unwrap() };
        let fresh = || Output {
            entity: anyone,
            actions: Vec::new(),
            queued: Vec::new(),
            applied: Vec::new(),
            bytes: Vec::new(),
        };
        let pieces = count.div_ceil(piece);
        scratch.outputs.resize_with(pieces.max(scratch.outputs.len()), fresh);
        let outputs = &mut scratch.outputs[..pieces];
        let fill = |(number, output): (usize, &mut Output)| {
            output.clear();
            visit(state, number * piece..count.min((number + 1) * piece), output);
        };
        self.parts.host.failure.guard(|| {
            match parallelism.spreads(count, LEAST_PARALLEL) {
                true => outputs.par_iter_mut().enumerate().for_each(fill),
                false => outputs.iter_mut().enumerate().for_each(fill),
            }
            Ok(())
        })?;

        let receipts = &mut scratch.receipts;
        receipts.queued.clear();
        receipts.applied.clear();
        receipts.refused.clear();
        outputs.iter_mut().for_each(|output| self.merge(output, receipts));
        self.parts.host.failure.check().and(Ok(receipts))
    }

    fn merge(&mut self, output: &mut Output, receipts: &mut Receipts) {
        let (mut queued, mut bytes) = (output.queued.drain(..), &output.bytes[..]);
        let mut applied = output.applied.iter().enumerate();
        let (mut previous, mut emission) = (None, 0);
        for (entity, action) in output.actions.drain(..) {
            emission = if previous.replace(entity) == Some(entity) { emission + 1 } else { 0 };
            let result = match action {
                Action::Queue => queued.next().map_or(Ok(()), |command| {
                    self.enqueue(command)
                        .map(|value| receipts.queued.push(Receipt { entity, emission, value }))
                }),
                Action::Apply => applied.next().map_or(Ok(()), |(turn, command)| {
                    let (state, rules) = (&self.parts.state, self.rules);
                    let later = |distance| output.applied.get(turn + distance);
                    each_ahead(turn, later, |later, ahead| later.prefetch(state, rules, ahead));
                    self.parts.host.recorder.applied(command);
                    self.call(|engine| command.execute(engine))
                        .map(|value| receipts.applied.push(Receipt { entity, emission, value }))
                }),
                Action::Move(position) => {
                    self.parts.host.recorder.moved(entity, position);
                    self.call(|engine| crate::SetPosition::new(entity, position).execute(engine))
                }
                Action::Set { column, length } => self.set_column(
                    entity,
                    column,
                    bytes.split_off(..length as usize).unwrap_or_default(),
                ),
            };
            if let Err(value) = result {
                receipts.refused.push(Receipt { entity, emission, value });
            }
        }
        output.applied.clear();
    }
}
