//! Running the pulses that the scheduler captured.
//!
//! A pulse that succeeds with a single write needs no undo log, and runs in place. Any other is an
//! ordinary transaction.

use maniple_archetypes::{Address, Group, Large, Storage, prefetch};
use maniple_core::formula::attribute::{Bounds, change};
use maniple_core::formula::finite;
use maniple_core::rules::Rules;
use maniple_core::{ChangeOp, EffectHandle, EffectPulsed, EventData, EventKind};

use super::apply::stacked;
use super::scheduler::Irregular;
use crate::engine::{Engine, Parts};
use crate::publish::LoggedPulse;
use crate::state::effects::{Due, Pulse};
use crate::{EntityRef, View};

const SLOTS_AHEAD: usize = 48;
/// How many pulses are planned, and so start to load their values, before the first of them writes.
const BATCH: usize = 128;

/// The write of a pulse that runs in place. No such write changes what another's plan has read.
#[derive(Clone, Copy)]
struct Planned {
    address: Address,
    ceiling: Option<Address>,
    op: ChangeOp,
    operand: f32,
    bounds: Bounds,
    /// The entry's place in its batch.
    place: u8,
}

impl View {
    /// Plans a pulse, unless it needs a transaction. `is_fresh` says that no transaction has run
    /// since the capture.
    #[inline(always)]
    fn plan_pulse(
        &self,
        rules: &Rules,
        (due, place): (&Due, u8),
        is_fresh: bool,
    ) -> Option<(Planned, LoggedPulse)> {
        let rule = rules.of(due.effect());
        let write = rule.single_write.as_ref()?;
        let is_plain =
            due.pulse == Pulse::Plain && (is_fresh || !self.effects.disturbed.contains(due.node));
        let operand = if is_plain {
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
        let address = row.value(write.attribute)?;
        self.storage.prefetch_word(address);
        let ceiling = write.ceiling.and_then(|ceiling| row.value(ceiling));
        ceiling.into_iter().for_each(|ceiling| self.storage.prefetch_word(ceiling));
        Some((
            Planned { address, ceiling, op: write.op, operand, bounds: write.bounds, place },
            LoggedPulse { entity, id: due.id, number: due.pulses + 1, effect: due.effect() },
        ))
    }

    /// Plans and logs up to `most` entries, to the first that needs a transaction. Returns how many
    /// entries it passed, and how many of them have a write.
    #[inline(never)]
    fn plan_pulses(
        &self,
        rules: &Rules,
        (due, most): (&[Due], usize),
        is_fresh: bool,
        (batch, log): (&mut [Planned; BATCH], &mut Vec<LoggedPulse>),
    ) -> (usize, usize) {
        let mut count = 0;
        log.make_room(BATCH);
        for (place, entry) in due[..most].iter().enumerate() {
            self.prefetch_far(due, place);
            if entry.pulse == Pulse::None {
                continue;
            }
            let Some((planned, logged)) = self.plan_pulse(rules, (entry, place as u8), is_fresh)
            else {
                return (place, count);
            };
            batch[count % BATCH] = planned;
            count += 1;
            prefetch(log, log.len() + 32);
            log.push(logged);
        }
        (most, count)
    }

    #[inline(always)]
    fn prefetch_far(&self, due: &[Due], place: usize) {
        if let Some(far) = due.get(place + SLOTS_AHEAD) {
            self.storage.prefetch_slot(far.index);
            if far.pulse == Pulse::Varied {
                self.effects.instances.prefetch_node(far.node);
            }
        }
    }
}

/// Returns the place of the first write whose result is refused, which is where it stops.
#[inline(never)]
fn commit(storage: &mut Storage, batch: &[Planned]) -> Option<usize> {
    batch.iter().position(|&Planned { address, ceiling, op, operand, mut bounds, .. }| {
        bounds.max = ceiling.map_or(bounds.max, |ceiling| storage.read(ceiling));
        let changed = change(storage.read(address), op, operand, bounds);
        changed.map(|value| storage.write(address, value)).is_err()
    })
}

pub(crate) struct Batch(Box<[Planned; BATCH]>);

impl Default for Batch {
    fn default() -> Self {
        let (address, op, bounds) = (Address::default(), ChangeOp::Add, Bounds::NONE);
        Self(Box::new([Planned { address, ceiling: None, op, operand: 0.0, bounds, place: 0 }; _]))
    }
}

impl Parts {
    /// Runs up to `most` entries in place, for as long as that is enough. Returns how many.
    #[inline]
    fn pulse_in_place(&mut self, rules: &Rules, due: &[Due], most: usize, is_fresh: bool) -> usize {
        let (state, log) = (&mut self.state, &mut self.publisher.log.pulses);
        let (batch, mut done) = (&mut *self.scratch.pulses.0, 0);
        let logged = self.publisher.logged.contains(EventKind::EffectPulsed);
        while done < most {
            let (size, first) = (BATCH.min(most - done), log.len());
            let (passed, count) =
                state.plan_pulses(rules, (&due[done..], size), is_fresh, (batch, log));
            let refused = commit(&mut state.storage, &batch[..count]);
            log.truncate(first + if logged { refused.unwrap_or(count) } else { 0 });
            let passed = refused.map_or(passed, |refused| batch[refused].place.into());
            done += passed;
            if passed < size {
                break;
            }
        }
        done
    }
}

impl Engine<'_> {
    /// Each entry that is not `irregular` has one pulse or none.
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
            self.parts.state.prefetch_pulses(due, place);
            if entry.pulse != Pulse::None {
                let only = u64::from(entry.pulses) + 1;
                let numbers = irregular
                    .next_if(|next| next.place == place)
                    .map_or(only..only + 1, |next| next.numbers.clone());
                is_fresh = false;
                numbers.for_each(|number| self.run_pulse(entry, number));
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
    fn prefetch_pulses(&self, due: &[Due], place: usize) {
        self.prefetch_far(due, place);
        if let Some(later) = due.get(place + 12) {
            self.effects.instances.prefetch_node(later.node);
        }
        if let Some(later) = due.get(place + 6) {
            self.storage.prefetch_group(later.index, Group::Target);
            self.captures.prefetch(self.effects.instances[later.node].captured);
        }
    }
}
