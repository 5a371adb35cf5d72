//! The commit of a run of pulses that are one change each, without a transaction for each.
//!
//! It is [`pulse`](super::instances::pulse) for those that succeed with one write, and so need no undo
//! log, and that publish to the log alone. It stops before any other pulse.

use maniple_archetypes::Storage;
use maniple_core::EventKind;
use maniple_core::formula::amount::LARGE;
use maniple_core::formula::{max, min};
use maniple_core::rules::Rules;

use super::transaction::Transaction;
use crate::log::publisher::Publisher;
use crate::plan::changes::{ChangePlan, ChangePlanner, logged_pulse};
use crate::state::due::{Due, Pulse};

/// Whether no one could tell a run from its pulses one by one.
#[inline]
pub(crate) fn allows_bulk_pulses(rules: &Rules, publisher: &Publisher) -> bool {
    !(publisher.wanted() | rules.triggered).contains(EventKind::AttributeChanged)
        && !publisher.listened.contains(EventKind::EffectPulsed)
}

/// Commits the first entries of `due`, `most` at a time, for as long as each is such a pulse or none.
/// Returns how many.
#[inline]
pub(crate) fn commit_lone_changes(
    tx: &mut Transaction,
    planner: &mut ChangePlanner,
    due: &[Due],
    is_fresh: bool,
    most: usize,
) -> usize {
    let Transaction { rules, state, publisher, counts, .. } = tx;
    let Some(first) = state.storage.glance(due[0].member.index) else { return 0 };
    let (stamp, mut done) = (publisher.stamp(state), 0);
    while done < due.len() {
        let batch = &due[done..due.len().min(done + most.min(planner.stride))];
        let logged = publisher.log.room_for_pulses(
            batch.len(),
            logged_pulse(&due[0], first.entity, rules.id(due[0].schedule.effect)),
        );
        let (mut passed, count) = planner.plan(state, rules, &due[done..], is_fresh, logged);
        let written = write_all(&mut state.storage, &planner.plans[..count]);
        planner.stride = if written < count { written + 1 } else { (2 * planner.stride).min(most) };
        if written < count {
            let mut pulsing =
                (0..passed).filter(|&index| batch[index].schedule.pulse != Pulse::None);
            passed = pulsing.nth(written).expect("each plan has its entry");
        }
        if state.depletion.is_watching() {
            for (plan, pulse) in planner.plans[..written].iter().zip(logged) {
                if state.storage.read(plan.value) <= 0.0 {
                    state.depletion.note(pulse.handle().entity());
                }
            }
        }
        if publisher.logged.contains(EventKind::EffectPulsed) {
            publisher.log.keep_pulses(stamp, written);
        }
        counts.ahead += written as u64;
        done += passed;
        if passed < batch.len() {
            break;
        }
    }
    done
}

/// Stops at the first write that takes more than arithmetic, and returns how many came before it.
#[inline(never)]
fn write_all(storage: &mut Storage, plans: &[ChangePlan]) -> usize {
    let refused =
        plans.iter().position(|&ChangePlan { change, mut bounds, floor, value, ceiling }| {
            bounds.max = storage.try_read(ceiling).unwrap_or(bounds.max);
            let value = storage.number_mut(value);
            let changed = change.unbounded(*value);
            let is_plain = min(*value, changed) > floor && max(*value, changed) < LARGE;
            if is_plain {
                *value = bounds.clamp(changed);
            }
            !is_plain
        });
    refused.unwrap_or(plans.len())
}
