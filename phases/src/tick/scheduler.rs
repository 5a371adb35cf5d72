//! Finds which pulses each due entry has earned, and gives it its next deadline.
//!
//! An entry that coasts (see [`crate::state::effects`]) has exactly one pulse and changes nothing in
//! its instance. So it, or a whole cohort, only needs its next deadline.

use std::ops::Range;

use maniple_core::StackExpiry;
use maniple_core::formula::rare;
use maniple_core::rules::Rules;

use crate::read::ahead::{BURST, STEP, burst};
use crate::state::captures::Captures;
use crate::state::cohorts::Cohort;
use crate::state::due::{Due, Member, Pulse, Schedule};
use crate::state::effects::{Effects, Instance};

/// What the irregular entries of one phase have earned.
#[derive(Default)]
pub(super) struct Irregular {
    /// For each: the numbers of its pulses, and the places of its decays.
    pub entries: Vec<(Range<u64>, Range<usize>)>,
    /// For each stack that decays: the number of the first pulse that comes after it.
    pub decays: Vec<u64>,
}

/// Lists the due cohorts that coast, and gives them their next deadline. The members of the others,
/// and those that are disturbed, go to `singles`.
pub(super) fn take_due_cohorts(
    effects: &mut Effects,
    rules: &Rules,
    due: &mut Vec<Cohort>,
    singles: &mut Vec<Due>,
) {
    let Effects { cohorts, disturbed, clock, .. } = effects;
    while let Some(cohort) = cohorts.take_due(*clock) {
        let Some(next) = cohort.schedule.next_period(rules, *clock) else {
            cohorts.dissolve(cohort, singles);
            continue;
        };
        let staying = match disturbed.is_empty() {
            true => Some(cohort),
            false => cohorts.thin(cohort, singles, |node| disturbed.contains(node)),
        };
        if let Some(mut cohort) = staying {
            due.push(cohort);
            cohort.schedule = next;
            cohorts.keep(cohort);
        }
    }
    // An entity's instances then mostly come in order.
    due.sort_unstable_by_key(|cohort| std::cmp::Reverse(cohort.schedule.pulses));
}

/// Earns the pulses of single entries, and keeps those that pulse or expire. Each is brought up to date.
#[inline(never)]
pub(super) fn earn_pulses(
    effects: &mut Effects,
    rules: &Rules,
    captures: &Captures,
    due: &mut Vec<Due>,
    irregular: &mut Irregular,
) {
    let mut kept = 0;
    for place in 0..due.len() {
        if place.is_multiple_of(BURST) {
            let ahead = burst(place, 3 * STEP).map_while(|distance| due.get(place + distance));
            for &Due { member: Member { node, .. }, schedule } in ahead {
                if schedule.coast == 0 || effects.disturbed.contains(node) {
                    effects.instances.prefetch_node(node);
                }
            }
        }
        let Due { member, mut schedule } = due[place];
        match schedule.next_period(rules, effects.clock) {
            Some(schedule) if !effects.disturbed.contains(member.node) => {
                effects.timeline.push_with(schedule.deadline, || Due { member, schedule })
            }
            _ if effects.instances[member.node].is_abandoned() => {
                effects.reclaim(member.node);
                continue;
            }
            _ => {
                let (earlier, count, decays) =
                    earn(effects, rules, captures, (member, schedule), &mut irregular.decays);
                let instance = &effects.instances[member.node];
                (schedule.pulse, schedule.pulses) = match count {
                    0 if decays == 0 => (Pulse::None, 0),
                    1 if decays == 0 && earlier < u32::MAX.into() => {
                        (instance.pulse(), earlier as u32)
                    }
                    _ => {
                        let decays = irregular.decays.len() - decays..irregular.decays.len();
                        irregular
                            .entries
                            .push((earlier + 1..earlier + 1 + u64::from(count), decays));
                        (Pulse::Irregular, irregular.entries.len() as u32 - 1)
                    }
                };
                schedule.coast = if instance.is_expiring() { Schedule::EXPIRES } else { 0 };
            }
        }
        due[kept] = Due { member, schedule };
        kept += usize::from(schedule.pulse != Pulse::None || schedule.coast == Schedule::EXPIRES);
    }
    due.truncate(kept);
}

/// Earns an instance's pulses and takes those that run now, and lists the stacks that decay between them.
/// Gives it its next entry, unless it is expiring. Returns its pulses before and now, and its decays.
#[inline]
fn earn(
    effects: &mut Effects,
    rules: &Rules,
    captures: &Captures,
    (member, schedule): (Member, Schedule),
    decays: &mut Vec<u64>,
) -> (u64, u32, usize) {
    let (instance, rule, now) =
        (&mut effects.instances[member.node], rules.of(schedule.effect), effects.clock);
    instance.settle(rule, schedule.deadline.saturating_sub(1));
    let period = rule
        .persistence
        .period
        .or_else(|| rule.persistence.period_of(captures.values(instance.captured)));
    let (earlier, most, mut decayed) = (instance.pulses, rules.limits.catch_up.into(), 0);
    instance.take_pulses(period, now, most);
    let has_ended = |instance: &Instance| instance.end <= now && instance.backlog == 0;
    let decays_singly = || {
        rule.persistence
            .stacking
            .as_ref()
            .is_some_and(|stacking| stacking.expiry == StackExpiry::One)
    };
    while has_ended(instance) && usize::from(instance.stacks) > decayed + 1 && rare(decays_singly())
    {
        decays.push(instance.pulses + 1);
        instance.end = instance
            .end
            .saturating_add(rule.persistence.duration_of(captures.values(instance.captured)));
        instance.take_pulses(period, now, most - (instance.pulses - earlier));
        decayed += 1;
    }
    let count = (instance.pulses - earlier) as u32;
    if has_ended(instance) {
        instance.backlog = Instance::EXPIRING;
    } else {
        effects.schedule(member.index, member.node, rule);
    }
    (earlier, count, decayed)
}
