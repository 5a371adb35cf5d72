//! Running the pulses that the scheduler captured: [in place](super::in_place), or as transactions.

use maniple_archetypes::Group;
use maniple_core::{EffectHandle, EffectPulsed, EventData, EventKind};

use super::scheduler::Irregular;
use crate::View;
use crate::engine::Engine;
use crate::state::effects::{Due, Pulse};

impl Engine<'_> {
    /// Each entry that is not `irregular` has one pulse or none.
    pub(super) fn run_pulses(&mut self, due: &[Due], irregular: &[Irregular]) {
        // A pulse in place builds no event but for the log.
        let in_place = !(self.parts.publisher.wanted() | self.rules.triggered)
            .contains(EventKind::AttributeChanged)
            && !self.parts.publisher.listened.contains(EventKind::EffectPulsed);
        let (stamp, mut irregular) = (self.stamp(), irregular.iter().peekable());
        let (mut place, mut is_fresh) = (0, true);
        self.parts.scratch.in_place.begin_phase();
        while let Some(next) = due.get(place) {
            if next.pulse == Pulse::None {
                place += 1;
                continue;
            }
            let regular = irregular.peek().map_or(due.len(), |next| next.place) - place;
            if in_place && regular > 0 && self.rules.of(next.effect()).single_write.is_some() {
                let first = self.parts.publisher.log.pulses.len();
                place += self.parts.pulse_in_place(self.rules, &due[place..], regular, is_fresh);
                self.parts.publisher.log.push_pulses(stamp, first);
            }
            let Some(entry) = due.get(place) else { break };
            self.parts.state.prefetch_pulses(due, place);
            let only = u64::from(entry.pulses) + 1;
            let numbers = irregular
                .next_if(|next| next.place == place)
                .map_or(only..only + 1, |next| next.numbers.clone());
            is_fresh = false;
            numbers.for_each(|number| self.run_pulse(entry, number));
            place += 1;
        }
    }

    fn run_pulse(&mut self, due: &Due, number: u64) {
        let state = &self.parts.state;
        let occupant = state.storage.occupant(due.index);
        let Some((entity, _)) =
            occupant.filter(|_| !state.effects.instances[due.node].is_abandoned())
        else {
            return;
        };
        if let result @ Err(_) =
            self.transact(|transaction| transaction.pulse(entity, due.node, number))
        {
            let handle = EffectHandle::new(entity, due.id);
            self.publish(EventKind::EffectPulsed, || {
                EventData::EffectPulsed(EffectPulsed::internal_new(
                    handle,
                    due.effect(),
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
        self.prefetch_far(due, place);
        if let Some(later) = due.get(place + 12) {
            self.storage.prefetch_slot(later.index);
            self.effects.instances.prefetch_node(later.node);
        }
        if let Some(later) = due.get(place + 6) {
            self.storage.prefetch_group(later.index, Group::Target);
            self.captures.prefetch(self.effects.instances[later.node].captured);
        }
    }
}
