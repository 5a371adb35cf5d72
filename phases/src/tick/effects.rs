//! The due work of the Persistent Effects phase: it finds all that is due, then pulses, then expires.

use super::expiry::expire;
use super::merge::{Merge, STRETCH};
use super::pulses::Pulsing;
use super::scheduler::{Irregular, earn_pulses, take_due_cohorts};
use crate::plan::changes::ChangePlanner;
use crate::run::blocks::Work;
use crate::run::engine::{Engine, WorldData};
use crate::state::cohorts::{Cohort, Grouping};
use crate::state::due::{Due, Schedule};
use crate::state::due_list::DueList;
use crate::state::effects::Effects;
use crate::state::view::View;

const LEAST_COHORT: usize = 16;

#[derive(Default)]
pub(super) struct SchedulerScratch {
    /// The due entries that are in no cohort.
    due: DueList<Due>,
    /// The due cohorts that coast.
    cohorts: Vec<Cohort>,
    grouping: Grouping,
    irregular: Irregular,
    merge: Merge,
    /// It is made when it is first needed.
    changes: Option<Box<ChangePlanner>>,
}

#[inline]
pub(super) fn has_due_effects(state: &View) -> bool {
    let Effects { timeline, cohorts, arrivals, clock, .. } = &state.effects;
    timeline.has_due(*clock) || cohorts.has_due(*clock) || !arrivals.is_empty()
}

/// The clock has just moved.
pub(super) fn advance_effects(engine: &mut Engine, scratch: &mut SchedulerScratch) -> usize {
    let SchedulerScratch { due, cohorts, grouping, irregular, merge, changes } = scratch;
    let (WorldData { state: View { effects, captures, .. }, parallelism, .. }, rules) =
        (&mut *engine.parts, engine.rules);
    let (arrivals, parallelism) =
        ((&effects.arrivals[..], parallelism.piece(LEAST_COHORT)), *parallelism);
    effects.cohorts.form(arrivals, grouping, &mut effects.timeline);
    effects.arrivals.clear();
    take_due_cohorts(effects, rules, cohorts, &mut due.entries);
    effects.timeline.take_due(effects.clock, &mut due.entries);
    let members: usize = cohorts.iter().map(|cohort| cohort.places().len()).sum();
    let woken = members + due.entries.len();
    earn_pulses(effects, rules, captures, &mut due.entries, irregular);
    due.sort();

    let mut singles = &due.entries[..];
    let count = members + singles.len();
    let mut schedules = cohorts
        .iter()
        .map(|cohort| &cohort.schedule)
        .chain(singles.iter().map(|entry| &entry.schedule));
    let has_hits = rules.has_pulsing_hits
        && schedules.any(|schedule| rules.of(schedule.effect).damage.is_some());
    let stretch = parallelism.piece(STRETCH).max(if has_hits {
        engine.block_size(Work::Hits, count) * 3 / 4
    } else {
        0
    });
    let mut pulsing = Pulsing::new(engine, changes, irregular, has_hits);
    // Only a sweep changes a cohort's members, and none runs in a phase.
    merge.begin(&engine.parts.state, (singles, cohorts), (count, stretch));
    while let Some(stretch) = merge.next(&engine.parts.state, &mut singles, cohorts) {
        pulsing.run(engine, stretch);
    }

    due.entries.retain(|entry| entry.schedule.coast == Schedule::EXPIRES);
    expire(engine, &due.entries);
    let superseded = &mut engine.parts.state.effects.superseded;
    if !superseded.is_empty() {
        due.entries.iter().for_each(|entry| superseded.remove(entry.member.node));
    }
    due.entries.clear();
    cohorts.clear();
    irregular.entries.clear();
    irregular.decays.clear();
    woken
}
