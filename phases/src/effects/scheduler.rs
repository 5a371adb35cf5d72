//! The scheduler of persistent effects: it captures all that is due, then pulses, then expires.
//!
//! An entry that coasts (see [`crate::state::effects`]) has exactly one pulse and changes nothing in
//! its instance, so there is nothing to capture for it.

use maniple_archetypes::Group;
use maniple_core::formula::attribute::change;
use maniple_core::rules::{EffectRule, Rules};
use maniple_core::{
    EffectHandle, EffectId, EffectPulsed, Entity, EventData, EventKind, Fault, RemovalReason,
};

use super::apply::stacked;
use crate::View;
use crate::attributes::locate;
use crate::engine::Engine;
use crate::request::each_ahead;
use crate::state::effects::{Due, Effects, Instance};
use crate::state::timeline::DueList;

const SLOTS_AHEAD: usize = 32;
const COLUMNS_AHEAD: usize = 16;
const INSTANCES_AHEAD: usize = 16;

/// The pulses of an entry that does not coast.
#[derive(Clone, Copy)]
struct Captured {
    /// The entry's place in the due list.
    place: u32,
    count: u32,
    /// How many pulses came before these.
    earlier: u64,
}

#[derive(Default)]
pub(crate) struct SchedulerScratch {
    pub due: DueList<Due>,
    captured: Vec<Captured>,
    /// The entity index and node of each expiring instance.
    expiring: Vec<(u32, u32)>,
}

impl Due {
    #[inline(always)]
    fn effect(&self) -> EffectId {
        EffectId::from_bits(self.effect.into())
    }

    #[inline(always)]
    fn period(&self, rules: &Rules) -> u64 {
        rules.of(self.effect()).persistence.period.unwrap_or(0)
    }
}

impl Effects {
    /// Earns an instance's pulses and takes those that run now. Gives it its next entry, unless it
    /// is expiring.
    #[inline(always)]
    fn capture(&mut self, rules: &Rules, due: &Due) -> (u64, u32) {
        let (instance, rule, now) =
            (&mut self.instances[due.node], rules.of(due.effect()), self.clock);
        instance.settle(rule, due.deadline.saturating_sub(1));
        let owed = instance.earn(rule, now).saturating_add(instance.backlog.into());
        let (earlier, count) = (instance.pulses, owed.min(rules.limits.catch_up.into()));
        instance.pulses += count;
        instance.backlog = (owed - count).min(Instance::MOST_BACKLOG.into()) as u32;
        if instance.end <= now && instance.backlog == 0 {
            instance.backlog = Instance::EXPIRING;
        } else {
            self.schedule(due.index, due.node, rule);
        }
        (earlier, count as u32)
    }
}

impl View {
    /// Runs a pulse whose body is one change to an attribute that stands alone. It writes one
    /// number or nothing, so it needs no transaction.
    #[inline(always)]
    fn pulse_in_place(
        &mut self,
        rules: &Rules,
        rule: &EffectRule,
        due: &Due,
        plain: bool,
    ) -> Option<(Entity, Result<(), Fault>)> {
        let only = rule.changes.first().filter(|_| rule.single_write)?;
        let attribute = Some(&rules.attributes[only.attribute.index()])
            .filter(|attribute| attribute.stands_alone())?;
        let operand = if plain {
            only.magnitude.base
        } else {
            let instance = &self.effects.instances[due.node];
            stacked(
                only.op,
                only.magnitude.value(self.captures.values(instance.captured)),
                instance.stacks,
            )
        };
        let (entity, row) = self.storage.occupant(due.index)?;
        let written = crate::EntityRef { state: self, entity, row }
            .pass_blocks(&rule.persistence.pulse_blocks)
            .and_then(|()| {
                let operand = maniple_core::formula::finite(operand)?;
                let address = locate(row, only.attribute)?;
                Ok((
                    address,
                    change(
                        self.storage.read(address),
                        only.op,
                        operand,
                        self.bounds(row, attribute),
                    )?,
                ))
            });
        Some((entity, written.map(|(address, value)| self.storage.write(address, value))))
    }
}

impl Engine<'_> {
    #[inline]
    pub(crate) fn has_due_effects(&self) -> bool {
        self.parts.state.effects.timeline.has_due(self.parts.state.effects.clock)
    }

    pub(crate) fn advance_effects(&mut self) -> usize {
        let mut scratch = std::mem::take(&mut self.parts.scratch.scheduler);
        let effects = &mut self.parts.state.effects;
        effects.timeline.take_due(effects.clock, &mut scratch.due);
        self.capture_due(&mut scratch);
        self.run_pulses(&scratch.due.entries, &scratch.captured);
        self.expire(&scratch.expiring);
        let count = scratch.due.entries.len();
        self.parts.scratch.scheduler = scratch;
        count
    }

    #[inline(never)]
    fn capture_due(&mut self, SchedulerScratch { due, captured, expiring }: &mut SchedulerScratch) {
        let (effects, rules) = (&mut self.parts.state.effects, self.rules);
        captured.clear();
        expiring.clear();
        for (place, entry) in due.entries.iter().enumerate() {
            if entry.coast == 0
                || entry.deadline + entry.period(rules) <= effects.clock
                || effects.disturbed.contains(entry.node)
            {
                captured.push(Captured { place: place as u32, count: 0, earlier: 0 });
            }
        }
        for number in 0..captured.len() {
            if let Some(later) = captured.get(number + INSTANCES_AHEAD) {
                effects.instances.prefetch_node(due.entries[later.place as usize].node);
            }
            let pulses = &mut captured[number];
            let entry = &mut due.entries[pulses.place as usize];
            if effects.instances[entry.node].is_abandoned() {
                effects.reclaim(entry.node);
                continue;
            }
            entry.plain &= !effects.disturbed.contains(entry.node);
            (pulses.earlier, pulses.count) = effects.capture(rules, entry);
            if effects.instances[entry.node].is_expiring() {
                expiring.push((entry.index, entry.node));
            }
        }
    }

    #[inline(never)]
    fn run_pulses(&mut self, due: &[Due], mut captured: &[Captured]) {
        let in_place = !self.parts.publisher.wanted().contains(EventKind::AttributeChanged);
        for (place, entry) in due.iter().enumerate() {
            let state = &mut self.parts.state;
            if let Some(later) = due.get(place + SLOTS_AHEAD) {
                state.storage.prefetch_slot(later.index);
                if !later.plain {
                    state.effects.instances.prefetch_node(later.node);
                }
            }
            if let Some(later) = due.get(place + COLUMNS_AHEAD) {
                match self.rules.of(later.effect()).changes.first() {
                    Some(first) => state.storage.prefetch_value(later.index, first.attribute),
                    None => state.storage.prefetch_group(later.index, Group::Target),
                }
                if !later.plain {
                    state.captures.prefetch(state.effects.instances[later.node].captured);
                }
            }
            let numbers = match captured.split_first() {
                Some((pulses, rest)) if pulses.place as usize == place => {
                    captured = rest;
                    pulses.earlier + 1..pulses.earlier + 1 + u64::from(pulses.count)
                }
                _ => {
                    let (deadline, pulses) =
                        (entry.deadline + entry.period(self.rules), entry.pulses + 1);
                    state.effects.timeline.push(Due {
                        deadline,
                        pulses,
                        coast: entry.coast - 1,
                        ..*entry
                    });
                    u64::from(pulses)..u64::from(pulses) + 1
                }
            };
            for number in numbers {
                self.run_pulse(entry, number, in_place);
            }
        }
    }

    #[inline(always)]
    fn run_pulse(&mut self, due: &Due, number: u64, in_place: bool) {
        let (state, effect) = (&mut self.parts.state, due.effect());
        let plain = due.plain && !state.effects.disturbed.contains(due.node);
        if !plain && state.effects.instances[due.node].is_abandoned() {
            return;
        }
        let done = if in_place {
            state.pulse_in_place(self.rules, self.rules.of(effect), due, plain)
        } else {
            None
        };
        if let Some((entity, result)) = done.or_else(|| self.transact_pulse(due, number)) {
            self.publish(EventKind::EffectPulsed, || {
                EventData::EffectPulsed(EffectPulsed::internal_new(
                    EffectHandle::new(entity, due.id),
                    effect,
                    number,
                    result,
                ))
            });
        }
    }

    /// Returns a failure, whose event the transaction has not published.
    #[inline(never)]
    fn transact_pulse(&mut self, due: &Due, number: u64) -> Option<(Entity, Result<(), Fault>)> {
        let (entity, _) = self.parts.state.storage.occupant(due.index)?;
        let fault =
            self.transact(|transaction| transaction.pulse(entity, due.node, number)).err()?;
        Some((entity, Err(fault)))
    }

    #[inline(never)]
    fn expire(&mut self, expiring: &[(u32, u32)]) {
        for (place, &(index, node)) in expiring.iter().enumerate() {
            let state = &self.parts.state;
            each_ahead(
                |ahead| expiring.get(place + ahead as usize),
                |&(index, node), ahead| {
                    state.prefetch_instances(index, ahead);
                    if let crate::request::Ahead::Far = ahead {
                        state.storage.prefetch_slot(index);
                        state.effects.instances.prefetch_node(node);
                    }
                },
            );
            if !state.effects.instances[node].is_abandoned()
                && let Some((entity, _)) = state.storage.occupant(index)
            {
                _ = self.transact(|transaction| {
                    transaction.remove_instance(entity, node, RemovalReason::Expired)
                });
            }
            self.parts.state.effects.reclaim(node);
        }
    }
}
