//! The end of the Persistent Effects phase: moves go on, zones pulse and end, and summons run out of time.

use std::collections::BTreeMap;

use maniple_core::{EffectFailed, EventData, EventKind, InstanceId, RemovalReason};

use crate::commit::death::doom;
use crate::commit::zones::{close_zone, pulse_zone};
use crate::run::engine::Engine;
use crate::state::agenda::Turn;
use crate::state::rows::NOBODY;
use crate::state::view::View;

#[inline]
pub(super) fn has_due_turns(state: &View) -> bool {
    state.agenda.has_due(state.effects.clock)
}

/// The turns run in the order of their deadlines, so that a long tick does what short ones would.
#[inline(never)]
pub(super) fn run_turns(engine: &mut Engine) -> usize {
    let (now, mut count) = (engine.parts.state.effects.clock, 0);
    let (mut put_off, mut pulses) = (Vec::new(), BTreeMap::<_, u32>::new());
    while let Some(entry @ (_, turn)) = engine.parts.state.agenda.take_due(now) {
        count += 1;
        let is_done = match turn {
            // Moves need a turn in every tick, and one that begins in this phase has not yet gone anywhere.
            Turn::Moves => {
                if count == 1 {
                    advance_moves(&mut engine.parts.state);
                }
                false
            }
            Turn::ZonePulse(id) => {
                let is_allowed =
                    pulses.get(&id).is_none_or(|&run| run < engine.rules.limits.catch_up);
                if is_allowed && run_pulse(engine, id) <= now {
                    *pulses.entry(id).or_default() += 1;
                }
                is_allowed
            }
            Turn::ZoneEnd(id) => {
                engine.transact(|tx| Ok(close_zone(tx, id, RemovalReason::Expired))).is_ok()
            }
            Turn::Lifetime(entity) if engine.parts.state.doomed.contains(entity.index()) => true,
            Turn::Lifetime(entity) => {
                engine.transact(|tx| Ok(doom(tx, entity))).is_ok_and(|id| id.is_some())
            }
        };
        put_off.extend((!is_done).then_some(entry));
    }
    let state = &mut engine.parts.state;
    for entry in put_off {
        let is_wanted = match entry.1 {
            Turn::Moves => !state.glides.is_empty(),
            Turn::ZonePulse(id) | Turn::ZoneEnd(id) => state.zones.by_id.contains_key(&id),
            Turn::Lifetime(entity) => state.contains(entity),
        };
        if is_wanted {
            state.agenda.add(entry);
        }
    }
    count
}

fn advance_moves(state: &mut View) {
    let (mut glides, now) = (std::mem::take(&mut state.glides), state.effects.clock);
    glides.retain(|&entity, glide| {
        state.store_position(entity, glide.position(now)) && glide.end > now
    });
    state.glides = glides;
}

/// Counts and runs a zone's next pulse, and returns when the one after it is earned.
fn run_pulse(engine: &mut Engine, id: InstanceId) -> u64 {
    let state = &mut engine.parts.state;
    let zone = state.zones.by_id.get_mut(&id).expect("a turn has its zone");
    zone.pulses += 1;
    zone.next +=
        engine.rules.of(zone.effect).persistence.period_of(&zone.values).expect("it pulses");
    let zone = zone.clone();
    state.agenda.add(zone.turn());
    if let Err(fault) = engine.transact(|tx| pulse_zone(tx, &zone)) {
        let failure = EffectFailed::internal_new(
            zone.source.unwrap_or(NOBODY),
            zone.source,
            zone.effect,
            fault,
        );
        engine.publish(EventKind::EffectFailed, || EventData::EffectFailed(failure));
    }
    zone.next
}
