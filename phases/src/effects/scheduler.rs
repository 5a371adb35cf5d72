//! The scheduler of persistent effects: it captures all that is due, then pulses, then expires.
//!
//! An entry that coasts (see [`crate::state::effects`]) has exactly one pulse and changes nothing in
//! its instance. To capture it, or a whole cohort, is only to give it its next deadline.

use std::ops::Range;

use maniple_core::EffectId;
use maniple_core::rules::Rules;

use super::merge::{Merge, STRETCH};
use super::pulses::Pulsing;
use crate::View;
use crate::ahead::{BURST, STEP, burst};
use crate::engine::Engine;
use crate::state::captures::Captures;
use crate::state::cohorts::{Cohort, Grouping};
use crate::state::due_list::DueList;
use crate::state::effects::{Beat, Due, Effects, Instance, Member, Pulse};

const LEAST_COHORT: usize = 16;

#[derive(Default)]
pub(crate) struct SchedulerScratch {
    /// The due entries that are in no cohort.
    pub due: DueList<Due>,
    /// The due cohorts that coast.
    cohorts: Vec<Cohort>,
    grouping: Grouping,
    /// The pulse numbers of each irregular entry.
    irregular: Vec<Range<u64>>,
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

    /// Captures single entries, and keeps those that pulse or expire. Each is brought up to date.
    #[inline(never)]
    fn capture_singles(
        &mut self,
        (rules, captures): (&Rules, &Captures),
        due: &mut Vec<Due>,
        irregular: &mut Vec<Range<u64>>,
    ) {
        let mut kept = 0;
        for place in 0..due.len() {
            if place.is_multiple_of(BURST) {
                let ahead = burst(place, 3 * STEP).map_while(|distance| due.get(place + distance));
                for &Due { member: Member { node, .. }, beat } in ahead {
                    if beat.coast == 0 || self.disturbed.contains(node) {
                        self.instances.prefetch_node(node);
                    }
                }
            }
            let Due { member, mut beat } = due[place];
            match beat.coasted(rules, self.clock) {
                Some(beat) if !self.disturbed.contains(member.node) => {
                    self.timeline.push_with(beat.deadline, || Due { member, beat })
                }
                _ if self.instances[member.node].is_abandoned() => {
                    self.reclaim(member.node);
                    continue;
                }
                _ => {
                    let (earlier, count) = self.capture(rules, captures, member, beat);
                    let instance = &self.instances[member.node];
                    (beat.pulse, beat.pulses) = match count {
                        0 => (Pulse::None, 0),
                        1 if earlier < u32::MAX.into() => (instance.pulse(), earlier as u32),
                        _ => {
                            irregular.push(earlier + 1..earlier + 1 + u64::from(count));
                            (Pulse::Irregular, irregular.len() as u32 - 1)
                        }
                    };
                    beat.coast = if instance.is_expiring() { Beat::EXPIRES } else { 0 };
                }
            }
            due[kept] = Due { member, beat };
            kept += usize::from(beat.pulse != Pulse::None || beat.coast == Beat::EXPIRES);
        }
        due.truncate(kept);
    }

    /// Earns an instance's pulses and takes those that run now. Gives it its next entry, unless it
    /// is expiring.
    #[inline(always)]
    fn capture(
        &mut self,
        rules: &Rules,
        captures: &Captures,
        member: Member,
        beat: Beat,
    ) -> (u64, u32) {
        let (instance, rule, now) =
            (&mut self.instances[member.node], rules.of(beat.effect()), self.clock);
        instance.settle(rule, beat.deadline.saturating_sub(1));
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
            self.schedule(member.index, member.node, rule);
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
        let SchedulerScratch { due, cohorts, grouping, irregular, merge } = &mut scratch;
        let (View { effects, captures, .. }, parallelism) =
            (&mut self.parts.state, self.parts.parallelism);
        let arrivals = (&effects.arrivals[..], parallelism.piece(LEAST_COHORT));
        effects.cohorts.form(arrivals, grouping, &mut effects.timeline);
        effects.arrivals.clear();

        effects.capture_cohorts(self.rules, cohorts, &mut due.entries);
        effects.timeline.take_due(effects.clock, &mut due.entries);
        let members: usize = cohorts.iter().map(|cohort| cohort.places().len()).sum();
        let woken = members + due.entries.len();
        effects.capture_singles((self.rules, captures), &mut due.entries, irregular);
        due.sort();

        let mut singles = &due.entries[..];
        let count = members + singles.len();
        let mut pulsing = Pulsing::begin(self, irregular);
        // Only a sweep changes a cohort's members, and none runs in a phase.
        merge.begin(&self.parts.state, (singles, cohorts), (count, parallelism.piece(STRETCH)));
        while let Some(stretch) = merge.next(&self.parts.state, &mut singles, cohorts) {
            self.run_pulses(stretch, &mut pulsing);
        }
        due.entries.retain(|entry| entry.beat.coast == Beat::EXPIRES);
        self.expire(&due.entries);

        due.entries.clear();
        cohorts.clear();
        irregular.clear();
        self.parts.scratch.scheduler = scratch;
        woken
    }
}
