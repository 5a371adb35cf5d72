//! The two ends of a transaction.

use super::consequences::draw_consequences;
use super::journal::{RareWrite, Write};
use super::transaction::Transaction;
use super::triggers::match_triggers;
use crate::state::view::{Counters, View};

/// Ends a transaction that succeeded, and does what was put off because it could not be undone.
#[inline(always)]
pub(crate) fn commit(tx: &mut Transaction) {
    if tx.journal.has_changes() | (tx.journal.killed.len() | tx.journal.chores.len() != 0) {
        draw_consequences(tx);
    }
    if !tx.journal.occurrences.is_empty() || tx.journal.has_changes() {
        match_triggers(tx);
    }
    if tx.journal.has_instances {
        settle_instances(tx);
    }
    tx.journal.close();
}

#[inline(never)]
fn settle_instances(tx: &mut Transaction) {
    let View { effects, captures, .. } = &mut *tx.state;
    for write in &tx.journal.writes {
        if let Write::InstanceCreated { index, node } = *write {
            effects.schedule(index, node, tx.rules.of(effects.instances[node].effect));
        } else if let Write::InstanceRemoved { node, .. } = *write {
            captures.release(effects.instances[node].captured);
            effects.abandon(node);
        }
    }
    while let Some(old) = tx.journal.restacked.pop() {
        captures.release(old.captured);
    }
    tx.journal.rare.clear();
}

/// Puts the state back as it was when it had these `counters`. Its rolls and the marks of its
/// writes stay.
#[inline(never)]
pub(crate) fn roll_back(tx: &mut Transaction, counters: Counters) {
    while let Some(write) = tx.journal.writes.pop() {
        undo(tx, write);
    }
    let Transaction { state, publisher, journal, .. } = tx;
    journal.words.iter().rev().for_each(|&(address, old)| state.storage.write(address, old));
    let [dropped, kept] = journal.logged;
    publisher.log.dropped -= u64::from(dropped);
    (0..kept).for_each(|_| publisher.log.take_back());
    state.counters = counters;
    journal.attributes.clear();
    journal.tags.clear();
    journal.events.clear();
    journal.occurrences.clear();
    journal.follow_ups.clear();
    journal.followed.clear();
    journal.chores.clear();
    journal.close();
}

fn undo(tx: &mut Transaction, write: Write) {
    let state = &mut *tx.state;
    match write {
        Write::Tag { entity, tag, old } => state.store_tag(tx.rules, entity, tag, old),
        Write::Timer { entity, key, old } => _ = state.store_timer(tx.rules, entity, key, old),
        Write::TimerRestarted { node, old } => state.timers.0[node].deadline = old,
        Write::InstanceCreated { index, node } => {
            state.captures.release(state.effects.instances[node].captured);
            state.effects.discard(index, node);
        }
        Write::InstanceRestacked { node } => {
            let old = tx.journal.restacked.pop().expect("a restack keeps the old instance");
            let new = std::mem::replace(&mut state.effects.instances[node], old);
            state.captures.release(new.captured);
        }
        Write::InstanceRemoved { index, node, previous } => {
            state.effects.link(index, previous, node)
        }
        Write::Remainder { index, attribute, old } => state.remainders.set(index, attribute, old),
        Write::Superseded { node, was_suspended } => {
            state.effects.superseded.remove(node);
            state.suspended.set(node, was_suspended);
        }
        Write::Stacks { node, old } => state.effects.instances[node].stacks = old,
        Write::Rare => match tx.journal.rare.pop().expect("a rare write is kept") {
            RareWrite::Captured { index, node, place, old } => {
                _ = state.store_captured(index, node, place, old)
            }
            RareWrite::Moved { entity, position, glide } => {
                state.store_position(entity, position);
                state.store_glide(entity, glide);
            }
            RareWrite::Params { entity, ability, old } => {
                state.store_grant_params(tx.rules, entity, ability, old)
            }
            RareWrite::ZoneOpened(id) => _ = state.remove_zone(id),
        },
        Write::Audited => _ = state.audit.rows.pop(),
        Write::Launched => {
            state.flights.bodies.pop();
            let origin = state.flights.origins.pop().expect("a launch adds a flight");
            state.captures.release(origin.captured);
            state.flights.cargo.pop_if(|cargo| cargo.id == origin.id);
        }
        Write::Doomed { index, already } => {
            state.queues.death.pop_back();
            state.doomed.set(index, already);
        }
    }
}
