//! Running the pulses that the scheduler captured.
//!
//! A pulse that succeeds with a single write needs no undo log, and runs in place. Any other is an
//! ordinary transaction.

use maniple_archetypes::{Group, Large, prefetch};
use maniple_core::formula::attribute::change;
use maniple_core::formula::finite;
use maniple_core::rules::Rules;
use maniple_core::{EffectHandle, EffectPulsed, Entity, EventData, EventKind};

use super::apply::stacked;
use super::scheduler::Irregular;
use crate::engine::{Engine, Parts};
use crate::publish::LoggedPulse;
use crate::state::effects::Due;
use crate::{EntityRef, View};

const SLOTS_AHEAD: usize = 24;
const COLUMNS_AHEAD: usize = 12;

impl View {
    /// Runs a pulse and returns its entity, or changes nothing if the pulse needs a transaction.
    /// `is_fresh` says that no transaction has run since the capture.
    #[inline(always)]
    fn pulse_in_place(&mut self, rules: &Rules, due: &Due, is_fresh: bool) -> Option<Entity> {
        let rule = rules.of(due.effect());
        let write = rule.single_write.as_ref()?;
        let operand = if due.plain && (is_fresh || !self.effects.disturbed.contains(due.node)) {
            write.constant
        } else {
            let instance = Some(&self.effects.instances[due.node])
                .filter(|instance| !instance.is_abandoned())?;
            let magnitude =
                rule.changes[0].magnitude.value(self.captures.values(instance.captured));
            finite(stacked(write.op, magnitude, instance.stacks)).ok()?
        };
        let (entity, row) = self.storage.occupant(due.index)?;
        EntityRef { state: self, entity, row }.pass_blocks(&rule.persistence.pulse_blocks).ok()?;
        let bounds = self.under_ceiling(row, write.bounds, write.ceiling);
        let address = row.value(write.attribute)?;
        let value = change(self.storage.read(address), write.op, operand, bounds).ok()?;
        self.storage.write(address, value);
        Some(entity)
    }

    /// Starts to load what later pulses need to run in place.
    #[inline(always)]
    fn prefetch_writes(&self, rules: &Rules, due: &[Due]) {
        prefetch(due, 2 * SLOTS_AHEAD);
        if let Some(far) = due.get(SLOTS_AHEAD) {
            self.storage.prefetch_slot(far.index);
            if !far.plain {
                self.effects.instances.prefetch_node(far.node);
            }
            let near = &due[COLUMNS_AHEAD];
            if let Some(write) = &rules.of(near.effect()).single_write {
                self.storage.prefetch_value(near.index, write.attribute);
            }
        }
    }
}

impl Parts {
    /// Runs up to `most` single pulses in place, for as long as that is enough. Returns how many.
    #[inline(never)]
    fn pulse_in_place(&mut self, rules: &Rules, due: &[Due], most: usize, is_fresh: bool) -> usize {
        let (state, log) = (&mut self.state, &mut self.publisher.log.pulses);
        let logged = self.publisher.logged.contains(EventKind::EffectPulsed);
        log.make_room(if logged { most } else { 0 });
        for (place, entry) in due[..most].iter().enumerate() {
            state.prefetch_writes(rules, &due[place..]);
            let Some(entity) = state.pulse_in_place(rules, entry, is_fresh) else { return place };
            if logged {
                prefetch(log, log.len() + 16);
                let (id, number, effect) = (entry.id, entry.pulses + 1, entry.effect());
                log.push(LoggedPulse { entity, id, number, effect });
            }
        }
        most
    }
}

impl Engine<'_> {
    /// Each entry that is not `irregular` has one pulse.
    pub(super) fn run_pulses(&mut self, due: &[Due], irregular: &[Irregular]) {
        // A pulse in place builds no event but for the log.
        let in_place = !(self.parts.publisher.wanted() | self.rules.triggered)
            .contains(EventKind::AttributeChanged)
            && !self.parts.publisher.listened.contains(EventKind::EffectPulsed);
        let (stamp, mut irregular) = (self.stamp(), irregular.iter().peekable());
        let (mut place, mut is_fresh) = (0, true);
        while let Some(next) = due.get(place) {
            let regular = irregular.peek().map_or(due.len(), |next| next.place) - place;
            if in_place && regular > 0 && self.rules.of(next.effect()).single_write.is_some() {
                let first = self.parts.publisher.log.pulses.len();
                place += self.parts.pulse_in_place(self.rules, &due[place..], regular, is_fresh);
                self.parts.publisher.log.push_pulses(stamp, first);
            }
            let Some(entry) = due.get(place) else { break };
            let only = u64::from(entry.pulses) + 1;
            let numbers = irregular
                .next_if(|next| next.place == place)
                .map_or(only..only + 1, |next| next.numbers.clone());
            if !numbers.is_empty() {
                is_fresh = false;
                self.parts.state.prefetch_pulses(&due[place..]);
                numbers.for_each(|number| self.run_pulse(entry, number));
            } else if in_place && self.rules.of(entry.effect()).single_write.is_some() {
                self.parts.state.prefetch_writes(self.rules, &due[place..]);
            }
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
    fn prefetch_pulses(&self, due: &[Due]) {
        if let Some(later) = due.get(12) {
            self.storage.prefetch_slot(later.index);
            self.effects.instances.prefetch_node(later.node);
        }
        if let Some(later) = due.get(6) {
            self.storage.prefetch_group(later.index, Group::Target);
            self.captures.prefetch(self.effects.instances[later.node].captured);
        }
    }
}
