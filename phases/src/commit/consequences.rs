//! How a transaction ends: what its changes and its deaths lead to. None of it can fail.

use maniple_core::rules::ModifierRule;
use maniple_core::{
    AttributeChanged, AttributeId, ChangeOp, EffectId, EndReason, Entity, VersionIndex,
};

use super::attributes::{change_attribute, recompute};
use super::death::{die_of_write, lay_out};
use super::journal::Kill;
use super::lifecycles::end_lifecycle;
use super::reviews::run_chores;
use super::suspension::{is_allowed, set_suspended};
use super::transaction::Transaction;

/// Instances that suspend each other in a circle would never come to rest.
pub(crate) const MOST_ROUNDS: usize = 8;

#[inline(never)]
pub(crate) fn draw_consequences(tx: &mut Transaction) {
    let (mut is_unsettled, mut done, mut rounds) = (tx.journal.has_changes(), 0, 0);
    loop {
        if std::mem::take(&mut is_unsettled) {
            settle(tx);
        }
        while let Some(&Kill { entity, definition, is_declared }) = tx.journal.killed.get(done) {
            if is_declared || die_of_write(tx, entity, definition) {
                is_unsettled |= lay_out(tx, entity, definition) || !is_declared;
            }
            done += 1;
        }
        if !is_unsettled {
            if tx.journal.chores.is_empty() {
                return;
            }
            is_unsettled = run_chores(tx, &mut rounds);
        }
    }
}

fn settle(tx: &mut Transaction) {
    for place in 0..if tx.rules.heeds_tags { tx.journal.tags.len() } else { 0 } {
        let entity = tx.journal.tags[place].entity;
        if tx.journal.tags[..place].iter().all(|earlier| earlier.entity != entity) {
            update_suspensions(tx, entity);
        }
    }
    loop {
        while let Some((entity, attribute)) = tx.journal.followed.pop_front() {
            for &dependent in &tx.rules.attributes[attribute.index()].dependents {
                if derives(tx, entity, dependent, attribute) {
                    recompute(tx, entity, dependent);
                }
            }
        }
        clamp_followers(tx);
        if tx.journal.followed.is_empty() {
            return;
        }
    }
}

/// Only the entity's own instances count, so that the order does not depend on what else is loaded.
fn derives(tx: &Transaction, entity: Entity, dependent: AttributeId, from: AttributeId) -> bool {
    let follows = |modifier: &ModifierRule| {
        modifier.attribute == dependent && modifier.follows.contains(&from)
    };
    let does = |effect: VersionIndex<EffectId>| {
        tx.rules.of(effect).persistence.modifiers.iter().any(follows)
    };
    let mut derives = false;
    tx.state.effects.each(entity.index(), does, |_, instance| derives |= does(instance.effect));
    derives
}

/// A ceiling has none of its own, so one round is enough.
fn clamp_followers(tx: &mut Transaction) {
    for place in 0..tx.journal.attributes.len() {
        let AttributeChanged { entity, attribute, .. } = tx.journal.attributes[place];
        for &follower in &tx.rules.attributes[attribute.index()].followers {
            // The only possible fault is that the entity lacks this follower.
            _ = change_attribute(tx, entity, follower, ChangeOp::Add, 0.0);
        }
    }
}

/// Suspends and resumes an entity's instances, and interrupts its lifecycle, as its tags now call for.
fn update_suspensions(tx: &mut Transaction, entity: Entity) {
    let (rules, mut nodes) = (tx.rules, std::mem::take(&mut tx.journal.nodes));
    let heeds = |effect: VersionIndex<EffectId>| {
        let persistence = &rules.of(effect).persistence;
        !persistence.suspended_by.tags.is_empty() && persistence.review.is_none()
    };
    tx.state.effects.each(entity.index(), heeds, |node, instance| {
        nodes.extend(heeds(instance.effect).then_some(node))
    });
    for _ in 0..MOST_ROUNDS {
        let mut update = |node: u32| {
            let rule = rules.of(tx.state.effects.instances[node].effect);
            set_suspended(tx, entity, node, !is_allowed(tx.state, rule, entity, node))
        };
        if !nodes.iter().fold(false, |changed, &node| update(node) | changed) {
            break;
        }
    }
    nodes.clear();
    tx.journal.nodes = nodes;
    if let Some((unit, run)) = tx.state.get(entity).zip(tx.state.lifecycles.active(entity.index()))
        && unit.first_match(&tx.rules.of(run.ability).interrupted_by).is_some()
    {
        let held_tags = !tx.rules.of(run.ability).holds.is_empty();
        end_lifecycle(tx, entity, EndReason::Interrupted);
        if held_tags {
            update_suspensions(tx, entity);
        }
    }
}
