//! Carries out what a pass asked for, in order.

use maniple_core::formula::all_finite;
use maniple_core::{Entity, Fault, Outcome, RequestId};

use super::output::{Action, Output, Step};
use super::receipts::{Receipt, Receipts};
use crate::requests::command::Command;
use crate::requests::damage::LightHit;
use crate::requests::entities::SetPosition;
use crate::run::engine::Engine;
use crate::run::request::Queueable;
use crate::run::request::{Enqueue, Execute};
use crate::state::host_data::write_words;

/// Fewer like requests than this are queued faster one by one.
const LEAST_QUEUED_WHOLE: usize = 8;

fn receipt<T>(step: &Step, value: T) -> Receipt<T> {
    Receipt { entity: step.entity, emission: step.emission, value }
}

pub(super) fn merge(engine: &mut Engine, output: &mut Output, receipts: &mut Receipts) {
    // A clone goes field by field. A move would go through the stack in overlapping pieces, and stall.
    let mut activations = output.activations.iter().cloned();
    let mut hits = output.hits.iter().map(LightHit::request);
    let (mut effects, mut others) = (output.effects.drain(..), output.others.drain(..));
    let (mut positions, mut bytes) = (output.positions.iter(), &output.bytes[..]);
    let (mut columns, mut column, mut place) =
        (output.columns.iter(), None, Err(Fault::InvalidColumn));
    let (mut steps, mut turn) = (&output.steps[..], 0);
    while let Some(step) = steps.first() {
        let done = match step.value {
            Action::QueueHit => queue_like(engine, steps, &mut hits, receipts),
            Action::QueueActivation => queue_like(engine, steps, &mut activations, receipts),
            Action::QueueEffect => queue_like(engine, steps, &mut effects, receipts),
            Action::QueueOther => queue_like(engine, steps, &mut others, receipts),
            Action::Apply => {
                let result = apply_one(engine, &output.applied, turn);
                turn += 1;
                let result = result.map(|outcome| receipts.applied.push(receipt(step, outcome)));
                settle(step, result, receipts)
            }
            Action::Move => {
                let position = *positions.next().expect("each move has a position");
                settle(step, move_one(engine, step.entity, position), receipts)
            }
            Action::Set { length, turns } => {
                let value = bytes.split_off(..length.into()).expect("each value has its bytes");
                if turns || place.is_err() {
                    column = if turns { columns.next() } else { column };
                    place = engine.admit(|data| {
                        data.column_place(*column.expect("each value has its column"))
                    });
                }
                let result = place.and_then(|place| set_one(engine, step.entity, place, value));
                settle(step, result, receipts)
            }
        };
        steps = &steps[done..];
    }
    output.hits.clear();
    output.activations.clear();
    output.applied.clear();
}

/// Notes a refusal, and returns the number of steps that are done with it, which is 1.
#[inline]
fn settle(step: &Step, result: Result<(), Fault>, receipts: &mut Receipts) -> usize {
    if let Err(fault) = result {
        receipts.refused.push(receipt(step, fault));
    }
    1
}

/// Runs number `turn` of `commands`, and starts to load what the next ones need.
/// It stays out of line, as `queue_like` does, so that moves and values get the merge's registers.
#[inline(never)]
fn apply_one(engine: &mut Engine, commands: &[Command], turn: usize) -> Result<Outcome, Fault> {
    let command = &commands[turn];
    engine.prefetch_after(commands, turn);
    engine.check_handles(command)?;
    engine.parts.host.recorder.applied(command);
    engine.call(|engine| command.execute(engine))
}

/// Queues the request of the first of `steps` and those of the like steps after it. Returns their number.
#[inline(never)]
fn queue_like<R: Queueable>(
    engine: &mut Engine,
    steps: &[Step],
    requests: &mut impl ExactSizeIterator<Item = R>,
    receipts: &mut Receipts,
) -> usize {
    let kind = std::mem::discriminant(&steps[0].value);
    let count = steps.iter().take_while(|step| std::mem::discriminant(&step.value) == kind).count();
    let (steps, mut requests, host) = (&steps[..count], requests.take(count), &engine.parts.host);
    debug_assert_eq!(requests.len(), count, "each step has a request");
    if count >= LEAST_QUEUED_WHOLE && host.failure.check().is_ok() && !host.recorder.is_on() {
        match Enqueue::enqueue_whole(requests, &mut engine.parts.state, engine.rules) {
            Ok((first, _)) => {
                let id =
                    |later: usize| RequestId::new(first.queue(), first.number() + later as u64);
                receipts
                    .queued
                    .extend(steps.iter().enumerate().map(|(later, step)| receipt(step, id(later))));
                return count;
            }
            Err(untouched) => requests = untouched,
        }
    }
    for (step, request) in steps.iter().zip(requests) {
        match engine.enqueue(request) {
            Ok(id) => receipts.queued.push(receipt(step, id)),
            Err(fault) => receipts.refused.push(receipt(step, fault)),
        }
    }
    count
}

/// A move publishes nothing and ends nothing, so it needs none of the rest of a direct call.
#[inline(always)]
pub(super) fn move_one(
    engine: &mut Engine,
    entity: Entity,
    position: [f32; 3],
) -> Result<(), Fault> {
    engine.parts.host.failure.check()?;
    engine.parts.host.recorder.moved(entity, position);
    SetPosition::new(entity, position).execute(engine)
}

/// Only an entity that gains the column, or a refusal, needs a transaction.
#[inline(always)]
pub(super) fn set_one(
    engine: &mut Engine,
    entity: Entity,
    column: u16,
    value: &[u8],
) -> Result<(), Fault> {
    let (state, host) = (&mut engine.parts.state, &engine.parts.host);
    if host.failure.check().is_ok()
        && state.host_data.column_width(column, value.len()).is_ok()
        && let Some(words) = state.storage.row(entity).and_then(|row| row.column(column))
    {
        host.recorder.set(entity, column, value);
        write_words(state.storage.column_mut(words), value);
        return Ok(());
    }
    engine.set_column(entity, column, value)
}

/// Makes all of `moves`, or else none, and then gives the first entity that cannot move.
pub(crate) fn move_all(
    engine: &mut Engine,
    moves: impl Iterator<Item = (Entity, [f32; 3])> + Clone,
) -> Result<(), (Entity, Fault)> {
    let positions = &engine.parts.state.positions;
    let is_bad = |&(entity, position): &_| !all_finite(position) || positions.get(entity).is_none();
    if let Some((entity, position)) = moves.clone().find(is_bad) {
        let refusal = SetPosition::new(entity, position).execute(engine);
        return Err((entity, refusal.expect_err("the move is a bad one")));
    }
    moves.for_each(|(entity, position)| {
        move_one(engine, entity, position).expect("the move is sound")
    });
    Ok(())
}
