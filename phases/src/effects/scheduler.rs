//! The scheduler of persistent effects: it captures all that is due, then pulses, then expires.
//!
//! An entry that coasts (see [`crate::state::effects`]) has exactly one pulse and changes nothing in
//! its instance. To capture it, or a whole cohort, is only to give it its next deadline.

use std::ops::Range;

use maniple_archetypes::lengthen;
use maniple_core::EffectId;
use maniple_core::rules::Rules;

use super::expiry::Expiring;
use super::merge::{Merge, STRETCH};
use super::pulses::Pulsing;
use crate::View;
use crate::engine::Engine;
use crate::state::captures::Captures;
use crate::state::cohorts::{Cohort, Grouping};
use crate::state::due_list::DueList;
use crate::state::effects::{Beat, Due, Effects, Instance, Member, Pulse};

const INSTANCES_AHEAD: usize = 32;
/// How many due entries stay in the cache from one pass over them to the next.
const CACHED_ENTRIES: usize = 8192;
const LEAST_COHORT: usize = 16;

#[derive(Default)]
pub(crate) struct SchedulerScratch {
    /// The due entries that are in no cohort.
    pub due: DueList<Due>,
    /// The due cohorts that coast.
    cohorts: Vec<Cohort>,
    grouping: Grouping,
    /// The places in the due list of the entries that do not coast. It only grows.
    stopping: Vec<u32>,
    /// The pulse numbers of each irregular entry, in order.
    irregular: Vec<Range<u64>>,
    expiring: Vec<Expiring>,
    merge: Merge,
}

impl Beat {
    #[inline(always)]
    pub(super) fn effect(&self) -> EffectId {
        EffectId::from_bits(self.effect.into())
    }

    /// What it becomes if it coasts, unless it has reached its end or would be due again at `now`.
    #[inline(always)]
    fn coasted(&self, rules: &Rules, now: u64) -> Option<Self> {
        let coast = self.coast.checked_sub(1)?;
        let deadline = self.deadline + rules.of(self.effect()).persistence.period?;
        (deadline > now).then_some(Self { deadline, pulses: self.pulses + 1, coast, ..*self })
    }
}

impl Effects {
    /// Lists the due cohorts that coast, and gives them their next deadline. The members of the others,
    /// and those that are disturbed, go to `singles`.
    fn capture_cohorts(&mut self, rules: &Rules, due: &mut Vec<Cohort>, singles: &mut Vec<Due>) {
        let Self { cohorts, disturbed, clock, .. } = self;
        while let Some(cohort) = cohorts.take_due(*clock) {
            let Some(next) = cohort.beat.coasted(rules, *clock) else {
                cohorts.dissolve(cohort, singles);
                continue;
            };
            let staying = match disturbed.is_empty() {
                true => Some(cohort),
                false => cohorts.thin(cohort, singles, |node| disturbed.contains(node)),
            };
            if let Some(mut cohort) = staying {
                due.push(cohort);
                cohort.beat = next;
                cohorts.keep(cohort);
            }
        }
        // An entity's instances then mostly come in order.
        due.sort_unstable_by_key(|cohort| std::cmp::Reverse(cohort.beat.pulses));
    }

    /// Gives each entry that coasts its next one, and lists the places of the others.
    #[inline(never)]
    fn coast<'a>(&mut self, rules: &Rules, due: &[Due], stopping: &'a mut Vec<u32>) -> &'a [u32] {
        lengthen(stopping, due.len(), 0);
        let mut count = 0;
        for (place, entry) in due.iter().enumerate() {
            match entry.beat.coasted(rules, self.clock) {
                Some(beat) if !self.disturbed.contains(entry.member.node) => {
                    self.timeline.push_with(beat.deadline, || Due { beat, ..*entry })
                }
                _ => {
                    stopping[count] = place as u32;
                    count += 1;
                }
            }
        }
        &stopping[..count]
    }

    /// Earns an instance's pulses and takes those that run now. Gives it its next entry, unless it
    /// is expiring.
    #[inline(always)]
    fn capture(&mut self, rules: &Rules, captures: &Captures, due: &Due) -> (u64, u32) {
        let (instance, rule, now) =
            (&mut self.instances[due.member.node], rules.of(due.beat.effect()), self.clock);
        instance.settle(rule, due.beat.deadline.saturating_sub(1));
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
            self.schedule(due.member.index, due.member.node, rule);
        }
        (earlier, count as u32)
    }
}

impl Engine<'_> {
    #[inline(always)]
    pub(crate) fn has_due_effects(&self) -> bool {
        let Effects { timeline, cohorts, arrivals, clock, .. } = &self.parts.state.effects;
        timeline.has_due(*clock) || cohorts.has_due(*clock) || !arrivals.is_empty()
    }

    /// The clock has just moved.
    pub(crate) fn advance_effects(&mut self) -> usize {
        let mut scratch = std::mem::take(&mut self.parts.scratch.scheduler);
        let SchedulerScratch { due, cohorts, grouping, stopping, irregular, expiring, merge } =
            &mut scratch;
        let (effects, parallelism) = (&mut self.parts.state.effects, self.parts.parallelism);
        let arrivals = (&effects.arrivals[..], parallelism.piece(LEAST_COHORT));
        effects.cohorts.form(arrivals, grouping, &mut effects.timeline);
        effects.arrivals.clear();

        effects.capture_cohorts(self.rules, cohorts, &mut due.entries);
        effects.timeline.take_due(effects.clock, due);
        for piece in due.entries.chunks_mut(parallelism.piece(CACHED_ENTRIES)) {
            let stopping = self.parts.state.effects.coast(self.rules, piece, stopping);
            self.capture_due(piece, stopping, irregular, expiring);
        }

        let mut singles = &due.entries[..];
        let count = singles.len() + cohorts.iter().map(|one| one.places().len()).sum::<usize>();
        let mut pulsing = Pulsing::begin(self, irregular);
        // Only a sweep changes a cohort's members, and none runs in a phase.
        merge.begin(&self.parts.state, (singles, cohorts), (count, parallelism.piece(STRETCH)));
        while let Some(stretch) = merge.next(&self.parts.state, &mut singles, cohorts) {
            self.run_pulses(stretch, &mut pulsing);
        }
        self.expire(expiring);

        due.entries.clear();
        cohorts.clear();
        irregular.clear();
        expiring.clear();
        self.parts.scratch.scheduler = scratch;
        count
    }

    /// Captures the entries that do not coast, and brings each up to date for its pulse.
    #[inline(never)]
    fn capture_due(
        &mut self,
        due: &mut [Due],
        stopping: &[u32],
        irregular: &mut Vec<Range<u64>>,
        expiring: &mut Vec<Expiring>,
    ) {
        let (View { effects, captures, .. }, rules) = (&mut self.parts.state, self.rules);
        let load = |effects: &Effects, due: &[Due], place: u32| {
            effects.instances.prefetch_node(due[place as usize].member.node)
        };
        stopping.iter().take(INSTANCES_AHEAD).for_each(|&place| load(effects, due, place));
        for (number, &place) in stopping.iter().enumerate() {
            if let Some(&later) = stopping.get(number + INSTANCES_AHEAD) {
                load(effects, due, later);
            }
            let entry = &mut due[place as usize];
            let Member { index, node, .. } = entry.member;
            if effects.instances[node].is_abandoned() {
                effects.reclaim(node);
                entry.beat.pulse = Pulse::None;
                continue;
            }
            let (earlier, count) = effects.capture(rules, captures, entry);
            entry.beat.pulses = earlier as u32;
            entry.beat.pulse = match count {
                0 => Pulse::None,
                1 if earlier < u32::MAX.into() => effects.instances[node].pulse(),
                _ => {
                    irregular.push(earlier + 1..earlier + 1 + u64::from(count));
                    Pulse::Irregular
                }
            };
            if effects.instances[node].is_expiring() {
                expiring.push(Expiring { index, node, effect: entry.beat.effect() });
            }
        }
    }
}
