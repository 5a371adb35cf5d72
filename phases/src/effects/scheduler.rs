//! The scheduler of persistent effects: it captures all that is due, then pulses, then expires.
//!
//! An entry that coasts (see [`crate::state::effects`]) has exactly one pulse and changes nothing in
//! its instance. To capture it is only to give it its next entry.

use maniple_archetypes::lengthen;
use maniple_core::rules::Rules;
use maniple_core::{EffectId, RemovalReason};
use rayon::prelude::*;

use super::pulses::{PulsePlan, plan_pulses};
use crate::engine::Engine;

use crate::state::effects::{Due, Effects, Instance};
use crate::state::timeline::{DueList, Timeline};

const INSTANCES_AHEAD: usize = 12;
const PIECE: usize = 2048;
const LEAST_PARALLEL: usize = 8192;

/// The pulses of an entry that does not coast.
#[derive(Clone, Copy)]
pub(super) struct Captured {
    /// The entry's place in the due list.
    pub place: u32,
    pub count: u32,
    /// How many pulses came before these.
    pub earlier: u64,
}

#[derive(Default)]
pub(crate) struct SchedulerScratch {
    pub due: DueList<Due>,
    captured: Vec<Captured>,
    plans: Vec<PulsePlan>,
    /// The entity index and node of each expiring instance.
    expiring: Vec<(u32, u32)>,
}

impl Due {
    #[inline(always)]
    pub(super) fn effect(&self) -> EffectId {
        EffectId::from_bits(self.effect.into())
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

impl Effects {
    /// Gives each coasting entry its next one in `timeline`, and lists the others.
    #[inline(never)]
    fn coast(
        &self,
        rules: &Rules,
        due: &[Due],
        timeline: &mut Timeline<Due>,
        others: &mut Vec<Captured>,
    ) {
        others.clear();
        for (place, entry) in due.iter().enumerate() {
            let deadline =
                entry.deadline + rules.of(entry.effect()).persistence.period.unwrap_or(0);
            if entry.coast > 0 && deadline > self.clock && !self.disturbed.contains(entry.node) {
                timeline.push(Due {
                    deadline,
                    pulses: entry.pulses + 1,
                    coast: entry.coast - 1,
                    ..*entry
                });
            } else {
                others.push(Captured { place: place as u32, count: 0, earlier: 0 });
            }
        }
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
        let planned = self.calculate_due(&mut scratch);
        self.capture_due(&mut scratch);
        self.run_pulses(&scratch.due.entries, &scratch.captured, &scratch.plans[..planned]);
        self.expire(&scratch.expiring);
        let count = scratch.due.entries.len();
        self.parts.scratch.scheduler = scratch;
        count
    }

    /// The read-only pass: one thread keeps the timeline, which is no state, while the others plan
    /// pulses. Returns how many plans there are.
    fn calculate_due(
        &mut self,
        SchedulerScratch { due, captured, plans, .. }: &mut SchedulerScratch,
    ) -> usize {
        let (due, rules, parallelism) = (&due.entries[..], self.rules, self.parts.parallelism);
        let planned = if self.plans_pulses() { due.len() } else { 0 };
        lengthen(plans, planned, PulsePlan::default());
        let mut timeline = std::mem::take(&mut self.parts.state.effects.timeline);
        let (state, plans, piece) =
            (&self.parts.state, &mut plans[..planned], parallelism.piece(PIECE));
        let mut coast = || state.effects.coast(rules, due, &mut timeline, captured);
        if parallelism.spreads(planned, LEAST_PARALLEL) {
            let plan = |(number, plans)| plan_pulses(state, rules, &due[number * piece..], plans);
            rayon::join(coast, || plans.par_chunks_mut(piece).enumerate().for_each(plan));
        } else {
            coast();
            plan_pulses(state, rules, due, plans);
        }
        self.parts.state.effects.timeline = timeline;
        planned
    }

    #[inline(never)]
    fn capture_due(
        &mut self,
        SchedulerScratch { due, captured, expiring, .. }: &mut SchedulerScratch,
    ) {
        let (effects, rules) = (&mut self.parts.state.effects, self.rules);
        expiring.clear();
        for number in 0..captured.len() {
            if let Some(later) = captured.get(number + INSTANCES_AHEAD) {
                effects.instances.prefetch_node(due.entries[later.place as usize].node);
            }
            let pulses = &mut captured[number];
            let entry = &due.entries[pulses.place as usize];
            if effects.instances[entry.node].is_abandoned() {
                effects.reclaim(entry.node);
                continue;
            }

            (pulses.earlier, pulses.count) = effects.capture(rules, entry);
            if effects.instances[entry.node].is_expiring() {
                expiring.push((entry.index, entry.node));
            }
        }
    }

    #[inline(never)]
    fn expire(&mut self, expiring: &[(u32, u32)]) {
        for (place, &(index, node)) in expiring.iter().enumerate() {
            let state = &self.parts.state;
            // The walk to the instance, and that of an application which follows, need the whole list.
            let instances = &state.effects.instances;
            if let Some(&[_, two, _, four, _, six, _, eight, _, ten, _, (far, node)]) =
                expiring.get(place + 1..place + 13)
            {
                state.storage.prefetch_slot(far);
                instances.prefetch_head(far);
                instances.prefetch_node(node);
                instances.prefetch_depth(ten.0, 0);
                instances.prefetch_depth(eight.0, 1);
                instances.prefetch_depth(six.0, 2);
                instances.prefetch_depth(four.0, 3);
                instances.prefetch_depth(two.0, 4);
            }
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
