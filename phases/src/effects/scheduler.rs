//! The scheduler of persistent effects: it captures all that is due, then pulses, then expires.
//!
//! An entry that coasts (see [`crate::state::effects`]) has exactly one pulse and changes nothing in
//! its instance. To capture it is only to give it its next entry. No rule reads the timeline, so
//! another thread does that, and sorts what the next tick will want, while this one commits.

use std::ops::Range;

use maniple_archetypes::{lengthen, prefetch};
use maniple_core::EffectId;
use maniple_core::rules::Rules;

use crate::View;
use crate::engine::Engine;
use crate::parallelism::beside;
use crate::state::captures::Captures;
use crate::state::due_list::{DueList, Sorter};
use crate::state::effects::{Due, Effects, Instance, Pulse};
use crate::state::timeline::Timeline;

const INSTANCES_AHEAD: usize = 32;
/// How many due entries stay in the cache from one pass over them to the next.
const CACHED_ENTRIES: usize = 8192;
const LOADED_TOGETHER: usize = 96;
const LEAST_PARALLEL: usize = 4096;

/// The pulses of an entry that has several, or one whose number it cannot hold.
pub(super) struct Irregular {
    /// The entry's place in the due list.
    pub place: usize,
    pub numbers: Range<u64>,
}

#[derive(Default)]
pub(crate) struct SchedulerScratch {
    pub due: DueList<Due>,
    /// The places in the due list of the entries that do not coast. It only grows.
    stopping: Vec<u32>,
    irregular: Vec<Irregular>,
    expiring: Vec<Expiring>,
    arrivals: Vec<Due>,
}

struct Expiring {
    index: u32,
    node: u32,
    effect: EffectId,
}

impl Due {
    #[inline(always)]
    pub(super) fn effect(&self) -> EffectId {
        EffectId::from_bits(self.effect.into())
    }

    /// The deadline after this one, for an entry that coasts.
    #[inline(always)]
    fn next_deadline(&self, rules: &Rules) -> u64 {
        self.deadline + rules.of(self.effect()).persistence.period.unwrap_or(0)
    }
}

impl Effects {
    /// Earns an instance's pulses and takes those that run now. Gives it its next entry, unless it
    /// is expiring.
    #[inline(always)]
    fn capture(&mut self, rules: &Rules, captures: &Captures, due: &Due) -> (u64, u32) {
        let (instance, rule, now) =
            (&mut self.instances[due.node], rules.of(due.effect()), self.clock);
        instance.settle(rule, due.deadline.saturating_sub(1));
        let period = rule
            .persistence
            .period
            .or_else(|| rule.persistence.period_of(captures.values(instance.captured)));
        let owed = instance.earn(period, now).saturating_add(instance.backlog.into());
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

    /// Lists the places of the entries that cannot coast.
    #[inline(never)]
    fn find_stopping<'a>(&self, rules: &Rules, due: &[Due], places: &'a mut Vec<u32>) -> &'a [u32] {
        lengthen(places, due.len(), 0);
        let (places, mut count) = (&mut places[..], 0);
        let long_ago = self.clock.saturating_sub(rules.shortest_period);
        for (place, entry) in due.iter().enumerate() {
            prefetch(due, place + 96);
            let is_behind = entry.deadline <= long_ago && entry.next_deadline(rules) <= self.clock;
            // Entries end at random, so a branch here would often be mispredicted.
            places[count] = place as u32;
            let is_disturbed = !self.disturbed.is_empty() && self.disturbed.contains(entry.node);
            count += usize::from((entry.coast == 0) | is_behind | is_disturbed);
        }
        &places[..count]
    }
}

impl View {
    /// The walk to an instance, and that of an application which follows, need its entity's whole list.
    #[inline(never)]
    fn prefetch_expiring(&self, rules: &Rules, expiring: &[Expiring]) {
        let (instances, mut owners) = (&self.effects.instances, [0; LOADED_TOGETHER]);
        let expiring = &expiring[..expiring.len().min(LOADED_TOGETHER)];
        for (owner, &Expiring { index, node, .. }) in owners.iter_mut().zip(expiring) {
            *owner = index;
            self.storage.prefetch_slot(index);
            instances.prefetch_head(index);
            instances.prefetch_node(node);
        }
        instances.prefetch_lists(&mut owners[..expiring.len()]);
        for &Expiring { index, node, effect } in expiring {
            // The CPU drops some hints of a long burst, but not a read.
            std::hint::black_box(instances[node].id);
            for modifier in &rules.of(effect).persistence.modifiers {
                self.storage.prefetch_value(index, modifier.attribute);
            }
        }
    }
}

/// Gives each entry that coasts its next one, and sorts what is due by `horizon`.
#[inline(never)]
fn coast(
    timeline: &mut Timeline<Due>,
    sorter: &mut Sorter<Due>,
    rules: &Rules,
    due: &[Due],
    horizon: u64,
) {
    let next = due.iter().filter(|entry| entry.coast > 0).map(|entry| {
        let deadline = entry.next_deadline(rules);
        (deadline, move || Due {
            deadline,
            pulses: entry.pulses + 1,
            coast: entry.coast - 1,
            ..*entry
        })
    });
    timeline.prepare(next, horizon, sorter);
}

impl Engine<'_> {
    #[inline(always)]
    pub(crate) fn has_due_effects(&self) -> bool {
        self.parts.state.effects.timeline.has_due(self.parts.state.effects.clock)
    }

    /// The clock has just moved by `delta`.
    pub(crate) fn advance_effects(&mut self, delta: u64) -> usize {
        let mut scratch = std::mem::take(&mut self.parts.scratch.scheduler);
        let SchedulerScratch { due, stopping, irregular, expiring, arrivals } = &mut scratch;
        let (effects, rules) = (&mut self.parts.state.effects, self.rules);
        let mut timeline = std::mem::take(&mut effects.timeline);
        effects.arrivals = Some(std::mem::take(arrivals));
        timeline.take_due(effects.clock, due);
        let DueList { entries: due, sorter } = due;
        let (now, size) = (effects.clock, self.parts.parallelism.piece(CACHED_ENTRIES));
        irregular.clear();
        expiring.clear();
        for (number, piece) in due.chunks_mut(size).enumerate() {
            let stopping = self.parts.state.effects.find_stopping(rules, piece, stopping);
            self.capture_due((piece, number * size), stopping, irregular, expiring);
        }

        // The next tick is taken to be about as long as this one. A wrong guess only costs time.
        let spread = self.parts.parallelism.spreads(due.len(), LEAST_PARALLEL);
        let horizon = now.saturating_add(if spread { delta + delta / 16 } else { 0 });
        beside(
            spread,
            || coast(&mut timeline, sorter, rules, due, horizon),
            || {
                self.run_pulses(due, irregular);
                self.expire(expiring);
            },
        );

        let effects = &mut self.parts.state.effects;
        *arrivals = effects.arrivals.take().unwrap_or_default();
        timeline.push_later(arrivals);
        effects.timeline = timeline;
        let count = due.len();
        self.parts.scratch.scheduler = scratch;
        count
    }

    /// Captures the entries that do not coast, and brings each up to date for its pulse.
    #[inline(never)]
    fn capture_due(
        &mut self,
        (due, first_place): (&mut [Due], usize),
        stopping: &[u32],
        irregular: &mut Vec<Irregular>,
        expiring: &mut Vec<Expiring>,
    ) {
        let (View { effects, captures, .. }, rules) = (&mut self.parts.state, self.rules);
        let load = |effects: &Effects, due: &[Due], place: u32| {
            effects.instances.prefetch_node(due[place as usize].node)
        };
        stopping.iter().take(INSTANCES_AHEAD).for_each(|&place| load(effects, due, place));
        for (number, &place) in stopping.iter().enumerate() {
            if let Some(&later) = stopping.get(number + INSTANCES_AHEAD) {
                load(effects, due, later);
            }
            let (place, entry) = (first_place + place as usize, &mut due[place as usize]);
            let Due { index, node, .. } = *entry;
            entry.coast = 0;
            if effects.instances[node].is_abandoned() {
                effects.reclaim(node);
                entry.pulse = Pulse::None;
                continue;
            }
            let (earlier, count) = effects.capture(rules, captures, entry);
            entry.pulses = earlier as u32;
            entry.pulse = if count == 0 { Pulse::None } else { effects.instances[node].pulse() };
            if count > 1 || count == 1 && earlier >= u32::MAX.into() {
                irregular.push(Irregular {
                    place,
                    numbers: earlier + 1..earlier + 1 + u64::from(count),
                });
            }
            if effects.instances[node].is_expiring() {
                expiring.push(Expiring { index, node, effect: entry.effect() });
            }
        }
    }

    #[inline(never)]
    fn expire(&mut self, expiring: &[Expiring]) {
        for (place, &Expiring { index, node, .. }) in expiring.iter().enumerate() {
            let state = &self.parts.state;
            if place.is_multiple_of(LOADED_TOGETHER) {
                state.prefetch_expiring(self.rules, &expiring[place..]);
            }
            if !state.effects.instances[node].is_abandoned()
                && let Some((entity, _)) = state.storage.occupant(index)
                && self.transact(|transaction| transaction.expire_instance(entity, node))
                    == Ok(true)
            {
                continue;
            }
            self.parts.state.effects.reclaim(node);
        }
    }
}
