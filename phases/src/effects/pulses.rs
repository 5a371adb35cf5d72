//! Running the pulses that the scheduler captured: [in place](super::in_place), or as transactions.

use std::ops::Range;

use maniple_archetypes::Group;
use maniple_core::{EffectHandle, EffectPulsed, EventData, EventKind};

use crate::View;
use crate::engine::Engine;
use crate::state::effects::{Due, Pulse};

/// How far the pulses of one phase have come.
pub(super) struct Pulsing<'a> {
    /// Whether nothing wants an event that a pulse in place would not build.
    in_place: bool,
    /// Whether no transaction has run since the capture.
    is_fresh: bool,
    irregular: &'a [Range<u64>],
}

impl<'a> Pulsing<'a> {
    pub fn begin(engine: &mut Engine, irregular: &'a [Range<u64>]) -> Self {
        engine.parts.scratch.in_place.begin_phase();
        let publisher = &engine.parts.publisher;
        let in_place = !(publisher.wanted() | engine.rules.triggered)
            .contains(EventKind::AttributeChanged)
            && !publisher.listened.contains(EventKind::EffectPulsed);
        Self { in_place, is_fresh: true, irregular }
    }
}

impl Engine<'_> {
    pub(super) fn run_pulses(&mut self, due: &[Due], pulsing: &mut Pulsing) {
        let mut place = 0;
        while let Some(next) = due.get(place) {
            if next.beat.pulse == Pulse::None {
                place += 1;
                continue;
            }
            if pulsing.in_place && self.rules.of(next.beat.effect()).single_write.is_some() {
                place += self.parts.pulse_in_place(self.rules, &due[place..], pulsing.is_fresh);
            }
            let Some(entry) = due.get(place) else { break };
            self.parts.state.prefetch_pulses(due, place);
            let only = u64::from(entry.beat.pulses) + 1;
            let numbers = match entry.beat.pulse {
                Pulse::Irregular => pulsing.irregular[entry.beat.pulses as usize].clone(),
                _ => only..only + 1,
            };
            pulsing.is_fresh = false;
            numbers.for_each(|number| self.run_pulse(entry, number));
            place += 1;
        }
    }

    fn run_pulse(&mut self, due: &Due, number: u64) {
        let state = &self.parts.state;
        let occupant = state.storage.occupant(due.member.index);
        let Some((entity, _)) =
            occupant.filter(|_| !state.effects.instances[due.member.node].is_abandoned())
        else {
            return;
        };
        if let result @ Err(_) =
            self.transact(|transaction| transaction.pulse(entity, due.member.node, number))
        {
            let handle = EffectHandle::new(entity, due.member.id);
            self.publish(EventKind::EffectPulsed, || {
                EventData::EffectPulsed(EffectPulsed::internal_new(
                    handle,
                    due.beat.effect(),
                    number,
                    result,
                ))
            });
        }
    }
}

impl View {
    /// Starts to load what later pulses need as transactions.
    #[inline(always)]
    fn prefetch_pulses(&self, due: &[Due], place: usize) {
        if let Some(later) = due.get(place + 12) {
            self.effects.instances.prefetch_node(later.member.node);
        }
        if let Some(later) = due.get(place + 6) {
            self.storage.prefetch_group(later.member.index, Group::Target);
            self.captures.prefetch(self.effects.instances[later.member.node].captured);
        }
    }
}
