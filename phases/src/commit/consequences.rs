//! How a transaction ends: what its changes to tags and attributes lead to. None of it can fail.

use maniple_core::{
    AttributeChanged, AttributeId, ChangeOp, EffectHandle, EffectSuspension, EndReason, Entity,
    EventData, EventKind, TagId,
};

use super::attributes::{change_attribute, recompute, recompute_modified};
use super::death::die_of_write;
use super::lifecycles::end_lifecycle;
use super::tags::change_tag;
use super::transaction::Transaction;

/// Instances that suspend each other in a circle would never come to rest.
const MOST_ROUNDS: usize = 8;

pub(crate) fn draw_consequences(tx: &mut Transaction) {
    settle(tx);
    if declare_deaths(tx) {
        settle(tx);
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
    let effects = tx.state.effect_rules(tx.rules, entity);
    let mut modifiers = effects.flat_map(|effect| &effect.persistence.modifiers);
    modifiers.any(|modifier| modifier.attribute == dependent && modifier.follows.contains(&from))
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
    for _ in 0..MOST_ROUNDS {
        let (mut next, mut changed) = (tx.state.effects.instances.first(entity.index()), false);
        while let Some(node) = next {
            changed |= suspend_or_resume(tx, entity, node);
            next = tx.state.effects.instances.after(node);
        }
        if !changed {
            break;
        }
    }
    if let Some((unit, run)) = tx.state.get(entity).zip(tx.state.lifecycles.active(entity.index()))
        && unit.first_match(&tx.rules.of(run.ability).interrupted_by).is_some()
    {
        end_lifecycle(tx, entity, EndReason::Interrupted);
    }
}

/// Returns whether the instance changed.
fn suspend_or_resume(tx: &mut Transaction, entity: Entity, node: u32) -> bool {
    let instance = &tx.state.effects.instances[node];
    let (handle, effect) = (EffectHandle::new(entity, instance.id), instance.effect());
    let rule = tx.rules.of(effect);
    let suspend = tx
        .state
        .get(entity)
        .is_some_and(|unit| unit.first_match(&rule.persistence.suspended_by).is_some());
    let grants = &rule.persistence.grants;
    if suspend == tx.state.suspended.contains(node)
        || !(suspend || has_room_for(tx, entity, grants))
    {
        return false;
    }
    tx.state.store_suspension(entity.index(), node, suspend);
    grants.iter().for_each(|&tag| _ = change_tag(tx, entity, tag, 0, if suspend { -1 } else { 1 }));
    recompute_modified(tx, rule, entity);
    let change = EffectSuspension::internal_new(handle, effect);
    match suspend {
        true => tx.emit(EventKind::EffectSuspended, |_| EventData::EffectSuspended(change)),
        false => tx.emit(EventKind::EffectResumed, |_| EventData::EffectResumed(change)),
    }
    true
}

/// Whether one more count of each of `tags` would fit.
fn has_room_for(tx: &Transaction, entity: Entity, tags: &[TagId]) -> bool {
    let Some(unit) = tx.state.get(entity) else { return false };
    let count = |place: usize| {
        unit.tag_count(tags[place]) as usize
            + tags[..=place].iter().filter(|&&tag| tag == tags[place]).count()
    };
    let new = (0..tags.len()).filter(|&place| count(place) == 1).count();
    (0..tags.len()).all(|place| count(place) <= u16::MAX.into())
        && (new == 0 || unit.tags().count() + new <= unit.template_rule().tag_capacity as usize)
}

/// Makes deaths of the other writes that took health to 0, and returns whether there were any.
fn declare_deaths(tx: &mut Transaction) -> bool {
    let killed = tx.journal.killed.len();
    for place in 0..tx.journal.attributes.len() {
        let AttributeChanged { entity, attribute, old, new, .. } = tx.journal.attributes[place];
        if tx.rules.attributes[attribute.index()].lethal
            && old > 0.0
            && new <= 0.0
            && !tx.journal.killed.contains(&entity)
        {
            die_of_write(tx, entity, attribute);
        }
    }
    tx.journal.killed.len() > killed
}
