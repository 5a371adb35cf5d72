//! Ending the instances that the scheduler found to be expiring.

use maniple_core::rules::Rules;
use maniple_core::{EventData, EventKind, RemovalReason};

use super::pulses::run_pulse;
use crate::commit::removal::{expire_inert, remove_instance};
use crate::plan::piece::PlanRef;
use crate::read::ahead::{Ahead, each_ahead};
use crate::run::engine::Engine;
use crate::state::due::{Due, Member};
use crate::state::view::View;

#[inline(never)]
pub(super) fn expire(engine: &mut Engine, expiring: &[Due]) {
    for (turn, due @ &Due { member: Member { index, node, .. }, .. }) in expiring.iter().enumerate()
    {
        let (state, rules) = (&engine.parts.state, engine.rules);
        each_ahead(
            turn,
            |distance| expiring.get(turn + distance),
            #[inline(always)]
            |entry, ahead| prefetch_expiring(state, rules, entry, ahead),
        );
        let is_live = !state.effects.instances[node].is_abandoned();
        let Some(unit) = state.storage.glance(index).filter(|_| is_live) else {
            engine.parts.state.effects.reclaim(node);
            continue;
        };
        if let Some(removed) = expire_inert(&mut engine.parts.state, rules, unit.entity, node) {
            engine.publish(EventKind::EffectRemoved, || EventData::EffectRemoved(removed));
        } else {
            if rules.of(due.schedule.effect).persistence.partial_pulse {
                run_partial_pulse(engine, due);
            }
            _ = engine.transact(|tx| {
                if !tx.state.effects.instances[node].is_abandoned() {
                    remove_instance(tx, unit.entity, node, RemovalReason::Expired);
                }
                Ok(())
            });
            engine.parts.state.effects.reclaim(node);
        }
    }
}

#[inline(never)]
fn run_partial_pulse(engine: &mut Engine, due: &Due) {
    let (state, persistence) =
        (&engine.parts.state, &engine.rules.of(due.schedule.effect).persistence);
    let instance = state.effects.instances[due.member.node];
    let period =
        persistence.period_of(state.captures.values(instance.captured)).expect("it pulses");
    if let lasted @ 1.. = period.saturating_sub(instance.next.saturating_sub(instance.end)) {
        run_pulse(
            engine,
            due,
            (instance.pulses + 1, (lasted as f64 / period as f64) as f32),
            PlanRef::NONE,
        );
    }
}

/// Removing an instance needs the last of its list, and so does an application that follows.
#[inline]
fn prefetch_expiring(state: &View, rules: &Rules, entry: &Due, ahead: Ahead) {
    let Member { index, node, .. } = entry.member;
    let rule = rules.of(entry.schedule.effect);
    match ahead {
        Ahead::Far => {
            state.storage.prefetch_slot(index);
            state.effects.prefetch_head(index);
            if rule.writes_tags() {
                state.tags.prefetch_head(index);
            }
        }
        Ahead::Midway => {
            state.effects.instances.prefetch_node(node);
            state.effects.instances.prefetch_depth(index, 0);
            if rule.writes_tags() {
                state.tags.prefetch_last(index);
            }
        }
        Ahead::Near => {
            for modifier in &rule.persistence.modifiers {
                state.storage.prefetch_value(index, modifier.attribute);
            }
        }
    }
}
