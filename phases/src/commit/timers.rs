//! Writing cooldowns and their notes.

use maniple_archetypes::add_with;
use maniple_core::{CooldownGroupId, Entity};

use super::journal::Write;
use super::transaction::Transaction;
use crate::state::timers::{Note, Timer, TimerKey};

#[inline(never)]
pub(crate) fn set_timer(tx: &mut Transaction, entity: Entity, timer: Timer) {
    let old = tx.state.store_timer(tx.rules, entity, timer.key(), Some(timer));
    tx.journal.writes.push(Write::Timer { entity, key: timer.key(), old });
}

#[inline]
pub(crate) fn restart_timer(tx: &mut Transaction, node: u32, deadline: u64) {
    let timer = &mut tx.state.timers.0[node];
    let old = timer.deadline;
    timer.deadline = deadline;
    add_with(&mut tx.journal.writes, || Write::TimerRestarted { node, old });
}

pub(crate) fn clear_timer(tx: &mut Transaction, entity: Entity, key: TimerKey) {
    if tx.state.get(entity).is_some_and(|unit| unit.timer(key).is_some()) {
        let old = tx.state.store_timer(tx.rules, entity, key, None);
        tx.journal.writes.push(Write::Timer { entity, key, old });
    }
}

pub(crate) fn set_note(
    tx: &mut Transaction,
    entity: Entity,
    (note, number): (Note, u16),
    value: Option<u64>,
) {
    match value {
        Some(value) => set_timer(tx, entity, Timer::note(note, number, value)),
        None => clear_timer(tx, entity, TimerKey::Note(note, number)),
    }
}

/// Leaves a shared cooldown this much time, of this whole length.
pub(crate) fn set_group(
    tx: &mut Transaction,
    entity: Entity,
    group: CooldownGroupId,
    [left, length]: [u64; 2],
) {
    set_timer(tx, entity, Timer::group(group, tx.state.lifecycles.clock + left, None));
    set_note(tx, entity, (Note::GroupLength, group.to_bits() as u16), Some(length));
}

pub(crate) fn is_group_running(tx: &Transaction, entity: Entity, group: CooldownGroupId) -> bool {
    tx.state.get(entity).is_some_and(|unit| unit.group_wait(group, 0)[0] > 0)
}
