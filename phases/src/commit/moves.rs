//! Teleports, dashes, pushes and pulls.

use std::time::Duration;

use maniple_core::formula::motion::{along, canonical, length, offset};
use maniple_core::formula::{all_finite, max};
use maniple_core::rules::MoveRule;
use maniple_core::{Around, Entity, EventData, EventKind, Fault, MoveStarted};

use super::body::EffectBody;
use super::journal::RareWrite;
use super::transaction::Transaction;
use crate::plan::effect::Application;
use crate::state::glides::Glide;
use crate::state::rows::require;

/// A source that has gone does not move.
pub(crate) fn run_move(
    tx: &mut Transaction,
    body: &EffectBody,
    rule: &MoveRule,
    application: &Application,
) -> Result<(), Fault> {
    let EffectBody { source, target, .. } = *body;
    let entity =
        if rule.who == Around::Source { source.ok_or(Fault::SourceRequired)? } else { target };
    if !tx.state.contains(entity) {
        return Ok(());
    }
    let from = tx.state.positions.get(entity).ok_or(Fault::MissingPosition)?;
    let place = tx.state.place(rule.place, (source, target), application.context())?;
    begin_move(tx, body, rule, entity, [from, place])?;
    match source.filter(|&source| rule.mutual && source != entity && tx.state.contains(source)) {
        Some(source) => begin_move(tx, body, rule, source, [place, from]),
        None => Ok(()),
    }
}

/// Moves `entity`, which is at `from`, toward or away from `place`.
fn begin_move(
    tx: &mut Transaction,
    body: &EffectBody,
    rule: &MoveRule,
    entity: Entity,
    [from, place]: [[f32; 3]; 2],
) -> Result<(), Fault> {
    let EffectBody { effect, source, values, .. } = *body;
    let to =
        canonical(match rule.distance.as_ref().map(|distance| max(distance.value(values), 0.0)) {
            Some(distance) if rule.is_away => along(from, offset(place, from), distance),
            Some(distance) if distance < length(offset(from, place)) => {
                along(from, offset(from, place), distance)
            }
            _ => place,
        });
    require(all_finite(to), Fault::NonFinite)?;
    let (start, duration) = (tx.state.effects.clock, rule.duration.value(values));
    if !rule.by_host {
        let glide = tx.state.store_glide(
            entity,
            (duration > 0).then_some(Glide { from, to, start, end: start + duration }),
        );
        tx.journal.add_rare(RareWrite::Moved { entity, position: from, glide });
        if duration == 0 {
            tx.state.store_position(entity, to);
            tx.state.marks.is_reshuffled = true;
        }
    }
    tx.emit(EventKind::MoveStarted, |_| {
        EventData::MoveStarted(MoveStarted::internal_new(
            entity,
            source,
            effect,
            from,
            to,
            Duration::from_nanos(duration),
            rule.by_host,
        ))
    });
    Ok(())
}
