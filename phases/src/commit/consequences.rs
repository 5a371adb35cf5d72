//! How a transaction ends: what its changes and its deaths lead to. None of it can fail.

use maniple_core::rules::ModifierRule;
use maniple_core::{
    AttributeChanged, AttributeId, ChangeOp, EffectHandle, EffectId, EffectSuspension, EndReason,
    Entity, EventData, EventKind, TagId, VersionIndex,
};

use super::attributes::{change_attribute, recompute, recompute_modified};
use super::death::{die_of_write, lay_out};
use super::journal::Kill;
use super::lifecycles::end_lifecycle;
use super::tags::change_tag;
use super::transaction::Transaction;

/// Instances that suspend each other in a circle would never come to rest.
pub(crate) const MOST_ROUNDS: usize = 8;

#[inline(never)]
pub(crate) fn draw_consequences(tx: &mut Transaction) {
    let (mut is_unsettled, mut done) = (tx.journal.has_changes(), 0);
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
            return;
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
    let heeds =
        |effect: VersionIndex<EffectId>| !rules.of(effect).persistence.suspended_by.tags.is_empty();
    tx.state.effects.each(entity.index(), heeds, |node, instance| {
        nodes.extend(heeds(instance.effect).then_some(node))
    });
    for _ in 0..MOST_ROUNDS {
        if !nodes.iter().fold(false, |changed, &node| suspend_or_resume(tx, entity, node) | changed)
        {
            break;
        }
    }
    nodes.clear();
    tx.journal.nodes = nodes;
    if let Some((unit, run)) = tx.state.get(entity).zip(tx.state.lifecycles.active(entity.index()))
        && unit.first_match(&tx.rules.of(run.ability).interrupted_by).is_some()
    {
        end_lifecycle(tx, entity, EndReason::Interrupted);
    }
}

/// Returns whether the instance changed.
fn suspend_or_resume(tx: &mut Transaction, entity: Entity, node: u32) -> bool {
    let instance = &tx.state.effects.instances[node];
    let (handle, effect) = (EffectHandle::new(entity, instance.id), tx.rules.id(instance.effect));
    let rule = tx.rules.of(effect);
    let suspend = tx
        .state
        .get(entity)
        .is_some_and(|unit| unit.first_match(&rule.persistence.suspended_by).is_some());
    let grants = &rule.persistence.grants;
    if suspend == tx.state.suspended.contains(node)
        || !(suspend || has_room_for(tx, entity, grants) && !tx.state.effects.is_superseded(node))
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
