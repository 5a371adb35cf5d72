//! Ending effect instances, and their stacks.

use maniple_archetypes::add_with;
use maniple_core::rules::{DispelRule, EffectRule, MagnitudeRule, Rules, Stir};
use maniple_core::{
    Disposition, EffectHandle, EffectId, EffectRemoved, EffectStacked, Entity, EventData,
    EventKind, Fault, RemovalReason, StackBy, VersionIndex,
};

use super::attributes::recompute_modified;
use super::endings::follow_end;
use super::journal::Write;
use super::tags::change_tag;
use super::transaction::Transaction;
use crate::read::entity_ref::EntityRef;
use crate::state::effects::Instance;
use crate::state::view::View;

/// Removes the live instances whose class `rule` cancels, but for the one at `spared`.
#[inline]
pub(crate) fn cancel_classes(
    tx: &mut Transaction,
    rule: &EffectRule,
    target: Entity,
    spared: Option<u32>,
) {
    if !rule.cancels.is_empty() {
        cancel_matching(tx, rule, target, spared);
    }
}

#[inline(never)]
fn cancel_matching(tx: &mut Transaction, rule: &EffectRule, target: Entity, spared: Option<u32>) {
    let (rules, mut nodes) = (tx.rules, std::mem::take(&mut tx.journal.nodes));
    let matches = |&class: &_| rule.cancels.iter().any(|&query| rules.tags.matches(query, class));
    let is_cancelled =
        |effect: VersionIndex<EffectId>| rules.of(effect).persistence.classes.iter().any(matches);
    tx.state.effects.each(target.index(), is_cancelled, |node, instance| {
        if Some(node) != spared && !instance.is_expiring() && is_cancelled(instance.effect) {
            nodes.push(node);
        }
    });
    nodes.drain(..).for_each(|node| remove_instance(tx, target, node, RemovalReason::Cancelled));
    tx.journal.nodes = nodes;
}

#[inline]
pub(crate) fn remove_instance(
    tx: &mut Transaction,
    target: Entity,
    node: u32,
    reason: RemovalReason,
) {
    let (instance, index) = (&tx.state.effects.instances[node], target.index());
    let (handle, effect) = (EffectHandle::new(target, instance.id), tx.rules.id(instance.effect));
    let has_triggers = tx.rules.grants_triggers && has_last_word(tx, target, node);
    if !tx.rules.of(effect).persistence.on_end.is_empty() {
        follow_end(tx, target, &{ tx.state.effects.instances[node] }, reason);
    }
    tx.stir(target, Stir::Instances);
    let previous = tx.state.edit_effects(index).unlink(index, node);
    tx.journal.has_instances = true;
    add_with(&mut tx.journal.writes, || Write::InstanceRemoved { index, node, previous });
    let rule = tx.rules.of(effect);
    change_grants(tx, rule, target, node, -1).expect("a count can always fall");
    recompute_modified(tx, rule, target);
    tx.emit(EventKind::EffectRemoved, |_| {
        EventData::EffectRemoved(EffectRemoved::internal_new(handle, effect, reason))
    });
    if has_triggers {
        if tx.rules.triggered.contains(EventKind::EffectRemoved) {
            tx.journal.occurrences.last_mut().expect("its removal was noted").removed =
                Some(effect);
        }
        tx.journal
            .ended_by_death
            .extend((reason == RemovalReason::Died).then_some((target, effect)));
    }
}

/// Whether an instance has triggers that are in action as it ends.
fn has_last_word(tx: &Transaction, target: Entity, node: u32) -> bool {
    let rule = tx.rules.of(tx.state.effects.instances[node].effect);
    !rule.persistence.triggers.is_empty() && !is_held_by_tags(tx.state, rule, target, node)
}

/// The instances that an application from `source` would stack with: the live one, and the last that is expiring.
#[inline(always)]
pub(crate) fn find_matches(
    state: &View,
    effect: EffectId,
    rule: &EffectRule,
    target: Entity,
    source: Option<Entity>,
) -> [Option<u32>; 2] {
    let mut matches = [None; 2];
    if let Some(stacking) = &rule.persistence.stacking {
        let source = (stacking.by == StackBy::Source).then_some(source);
        state.effects.each_of(
            target.index(),
            effect,
            source,
            #[inline(always)]
            |node, instance| matches[usize::from(instance.is_expiring())] = Some(node),
        );
    }
    matches
}

/// Puts an expiring instance out of action, because its renewal now counts. The caller recomputes.
#[cold]
pub(crate) fn supersede(tx: &mut Transaction, rule: &EffectRule, target: Entity, node: u32) {
    if !tx.state.effects.is_superseded(node) {
        let was_suspended = tx.state.suspended.contains(node);
        change_grants(tx, rule, target, node, -1).expect("a count can always fall");
        tx.state.store_suspension(target.index(), node, true);
        tx.state.effects.superseded.insert(node);
        tx.journal.writes.push(Write::Superseded { node, was_suspended });
    }
}

/// Whether `suspended_by` has put an instance out of action. One that is only superseded still runs the
/// pulses that it earned, and answers its own end.
#[inline]
pub(crate) fn is_held_by_tags(state: &View, rule: &EffectRule, target: Entity, node: u32) -> bool {
    let is_matched = |unit: EntityRef| unit.first_match(&rule.persistence.suspended_by).is_some();
    state.suspended.contains(node)
        && (!state.effects.is_superseded(node) || state.get(target).is_some_and(is_matched))
}

/// Adds or takes an instance's grants, which a suspended one does not have.
#[inline]
pub(crate) fn change_grants(
    tx: &mut Transaction,
    rule: &EffectRule,
    target: Entity,
    node: u32,
    change: i64,
) -> Result<(), Fault> {
    for &tag in &rule.persistence.grants {
        if !tx.state.suspended.contains(node) {
            change_tag(tx, target, tag, 0, change)?;
        }
    }
    Ok(())
}

/// Ends an expiring instance on which nothing depends, and returns its event. That takes no transaction.
#[inline]
pub(crate) fn expire_inert(
    state: &mut View,
    rules: &Rules,
    target: Entity,
    node: u32,
) -> Option<EffectRemoved> {
    let instance @ Instance { id, captured, .. } = state.effects.instances[node];
    let is_inert = rules.of(instance.effect).persistence.is_inert && !rules.has_reviews;
    (is_inert && !rules.triggered.contains(EventKind::EffectRemoved)).then(|| {
        state.captures.release(captured);
        state.edit_effects(target.index()).discard(target.index(), node);
        EffectRemoved::internal_new(
            EffectHandle::new(target, id),
            rules.id(instance.effect),
            RemovalReason::Expired,
        )
    })
}

/// Takes away `count` stacks, which is above 0. With its last the instance ends, for `reason`.
pub(crate) fn take_stacks(
    tx: &mut Transaction,
    target: Entity,
    node: u32,
    count: u16,
    reason: RemovalReason,
) {
    let instance = &mut tx.state.edit_effects(target.index()).instances[node];
    let old = instance.stacks;
    if count >= old {
        return remove_instance(tx, target, node, reason);
    }
    instance.stacks -= count;
    let (handle, effect) = (EffectHandle::new(target, instance.id), tx.rules.id(instance.effect));
    tx.journal.writes.push(Write::Stacks { node, old });
    tx.stir(target, Stir::Instances);
    recompute_modified(tx, tx.rules.of(effect), target);
    let disposition =
        if reason == RemovalReason::Expired { Disposition::Decayed } else { Disposition::Reduced };
    emit_stacked(tx, handle, effect, disposition, old - count);
}

/// One entry of the `dispels` of an application from `source` that captured these `values`.
#[inline(never)]
pub(crate) fn dispel(
    tx: &mut Transaction,
    rule: &DispelRule,
    (source, target): (Option<Entity>, Entity),
    values: &[f32],
) {
    let mut nodes = std::mem::take(&mut tx.journal.nodes);
    tx.state.each_in_family(target, rule.family, |node, instance| {
        nodes.extend(
            (!instance.is_expiring() && (!rule.own || source == { instance.source }))
                .then_some(node),
        )
    });
    if !rule.oldest_first {
        nodes.reverse();
    }
    let most = |number: &Option<MagnitudeRule>| {
        number.as_ref().map_or(usize::MAX, |number| number.value(values) as usize)
    };
    let mut left = most(&rule.stacks);
    for node in nodes.drain(..).take(most(&rule.count)) {
        let count = left.min(tx.state.effects.instances[node].stacks.into());
        if count > 0 {
            take_stacks(tx, target, node, count as u16, RemovalReason::Cancelled);
        }
        left -= count;
    }
    tx.journal.nodes = nodes;
}

#[inline(always)]
pub(crate) fn emit_stacked(
    tx: &mut Transaction,
    handle: EffectHandle,
    effect: EffectId,
    disposition: Disposition,
    stacks: u16,
) {
    tx.emit(EventKind::EffectStacked, |_| {
        EventData::EffectStacked(EffectStacked::internal_new(
            handle,
            effect,
            disposition,
            stacks.into(),
        ))
    });
}
