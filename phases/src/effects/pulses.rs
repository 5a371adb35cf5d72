//! Running the pulses that the scheduler captured.
//!
//! A pulse that succeeds with a single write needs no undo log, and runs in place. Any other is an
//! ordinary transaction.

use std::hint::select_unpredictable;

use maniple_archetypes::{Group, Large, prefetch};
use maniple_core::formula::attribute::change;
use maniple_core::formula::finite;
use maniple_core::rules::Rules;
use maniple_core::{EffectHandle, EffectPulsed, Entity, EventData, EventKind};

use super::apply::stacked;
use super::scheduler::Captured;
use crate::engine::{Engine, Parts};
use crate::publish::LoggedPulse;
use crate::state::effects::Due;
use crate::{EntityRef, View};

const SLOTS_AHEAD: usize = 24;
const COLUMNS_AHEAD: usize = 12;

impl View {
    /// Runs a pulse and returns its entity, or changes nothing if the pulse needs a transaction.
    #[inline(always)]
    fn pulse_in_place(&mut self, rules: &Rules, due: &Due, plain: bool) -> Option<Entity> {
        let rule = rules.of(due.effect());
        let write = rule.single_write.as_ref()?;
        let operand = if plain && !self.effects.disturbed.contains(due.node) {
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
    fn prefetch_writes(&self, rules: &Rules, due: &[Due], place: usize) {
        prefetch(due, place + 2 * SLOTS_AHEAD);
        if let Some(far) = due.get(place + SLOTS_AHEAD) {
            self.storage.prefetch_slot(far.index);
            if !far.plain {
                self.effects.instances.prefetch_node(far.node);
            }
            let near = &due[place + COLUMNS_AHEAD];
            if let Some(write) = &rules.of(near.effect()).single_write {
                self.storage.prefetch_value(near.index, write.attribute);
            }
        }
    }
}

/// How far the commit has come through the due list.
struct Cursor<'a> {
    due: &'a [Due],
    place: usize,
    /// Those at `place` and beyond.
    captured: &'a [Captured],
}

impl Cursor<'_> {
    /// The pulses of the next entry, and whether they are from `captured`.
    #[inline(always)]
    fn pulses(&self, entry: &Due) -> (Captured, bool) {
        let first = self.captured.first().unwrap_or(&Captured {
            place: u32::MAX,
            count: 0,
            earlier: 0,
            plain: false,
        });
        let is_captured = first.place as usize == self.place;
        // Entries end at random, so a branch here would often be mispredicted.
        let pulses = Captured {
            place: self.place as u32,
            count: select_unpredictable(is_captured, first.count, 1),
            earlier: select_unpredictable(is_captured, first.earlier, entry.pulses.into()),
            plain: select_unpredictable(is_captured, first.plain, entry.plain),
        };
        (pulses, is_captured)
    }

    #[inline(always)]
    fn advance(&mut self, was_captured: bool) {
        self.place += 1;
        self.captured = self.captured.get(usize::from(was_captured)..).unwrap_or_default();
    }
}

impl Parts {
    /// Runs single pulses in place, up to the first entry that needs more.
    #[inline(never)]
    fn pulse_in_place(&mut self, rules: &Rules, cursor: &mut Cursor) {
        let logged = self.publisher.logged.contains(EventKind::EffectPulsed);
        let (state, mut log) = (&mut self.state, std::mem::take(&mut self.publisher.log.pulses));
        let mut at = Cursor { ..*cursor };
        log.make_room(if logged { at.due.len() - at.place } else { 0 });
        while let Some(due) = at.due.get(at.place) {
            state.prefetch_writes(rules, at.due, at.place);
            let (Captured { earlier, count, plain, .. }, was_captured) = at.pulses(due);
            if count != 0 {
                let (1, Ok(number)) = (count, u32::try_from(earlier + 1)) else { break };
                let Some(entity) = state.pulse_in_place(rules, due, plain) else { break };
                if logged {
                    prefetch(&log, log.len() + 16);
                    log.push(LoggedPulse { entity, id: due.id, number, effect: due.effect() });
                }
            }
            at.advance(was_captured);
        }
        (*cursor, self.publisher.log.pulses) = (at, log);
    }
}

impl Engine<'_> {
    pub(super) fn run_pulses(&mut self, due: &[Due], captured: &[Captured]) {
        let (mut cursor, stamp) = (Cursor { due, place: 0, captured }, self.stamp());
        // A pulse in place builds no event but for the log.
        let in_place = !(self.parts.publisher.wanted() | self.rules.triggered)
            .contains(EventKind::AttributeChanged)
            && !self.parts.publisher.listened.contains(EventKind::EffectPulsed);
        while let Some(next) = due.get(cursor.place) {
            if in_place && self.rules.of(next.effect()).single_write.is_some() {
                let first = self.parts.publisher.log.pulses.len();
                self.parts.pulse_in_place(self.rules, &mut cursor);
                self.parts.publisher.log.push_pulses(stamp, first);
            }
            let Some(entry) = due.get(cursor.place) else { break };
            self.parts.state.prefetch_pulses(&due[cursor.place..]);
            let (Captured { earlier, count, .. }, was_captured) = cursor.pulses(entry);
            (earlier + 1..earlier + 1 + u64::from(count))
                .for_each(|number| self.run_pulse(entry, number));
            cursor.advance(was_captured);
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
