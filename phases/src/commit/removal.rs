//! Ending effect instances, and their stacks.

use maniple_archetypes::add_with;
use maniple_core::rules::{EffectRule, Persistence, Rules};
use maniple_core::{
    Disposition, EffectHandle, EffectId, EffectRemoved, EffectStacked, Entity, EventData,
    EventKind, Fault, RemovalReason, StackExpiry,
};

use super::attributes::recompute_modified;
use super::journal::Write;
use super::tags::change_tag;
use super::transaction::Transaction;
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
    let mut next = tx.state.effects.instances.first(target.index());
    while let Some(node) = next {
        next = tx.state.effects.instances.after(node);
        let instance = &tx.state.effects.instances[node];
        let classes = &tx.rules.of(instance.effect()).persistence.classes;
        let matches =
            |&class| rule.cancels.iter().any(|&query| tx.rules.tags.matches(query, class));
        if Some(node) != spared && !instance.is_expiring() && classes.iter().any(matches) {
            remove_instance(tx, target, node, RemovalReason::Cancelled);
        }
    }
}

#[inline]
pub(crate) fn remove_instance(
    tx: &mut Transaction,
    target: Entity,
    node: u32,
    reason: RemovalReason,
) {
    let (instance, index) = (&tx.state.effects.instances[node], target.index());
    let (handle, effect) = (EffectHandle::new(target, instance.id), instance.effect());
    let previous = tx.state.edit_effects(index).unlink(index, node);
    tx.journal.has_instances = true;
    add_with(&mut tx.journal.writes, || Write::InstanceRemoved { index, node, previous });
    let rule = tx.rules.of(effect);
    change_grants(tx, rule, target, node, -1).expect("a count can always fall");
    recompute_modified(tx, rule, target);
    tx.emit(EventKind::EffectRemoved, |_| {
        EventData::EffectRemoved(EffectRemoved::internal_new(handle, effect, reason))
    });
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
    let instance @ Instance { id, stacks, captured, .. } = state.effects.instances[node];
    let Persistence { grants, modifiers, .. } = &rules.of(instance.effect()).persistence;
    let is_inert = grants.is_empty() && modifiers.is_empty() && stacks == 1;
    (is_inert && !rules.triggered.contains(EventKind::EffectRemoved)).then(|| {
        state.captures.release(captured);
        state.edit_effects(target.index()).discard(target.index(), node);
        EffectRemoved::internal_new(
            EffectHandle::new(target, id),
            instance.effect(),
            RemovalReason::Expired,
        )
    })
}

/// Ends an expiring instance, or one of its stacks. Returns whether it goes on, with a new entry.
#[inline]
pub(crate) fn expire_instance(tx: &mut Transaction, target: Entity, node: u32) -> bool {
    let instance = &tx.state.effects.instances[node];
    let stacking = tx.rules.of(instance.effect()).persistence.stacking.as_ref();
    let goes_on =
        instance.stacks > 1 && stacking.is_some_and(|stacking| stacking.expiry == StackExpiry::One);
    match goes_on {
        true => decay(tx, target, node),
        false => remove_instance(tx, target, node, RemovalReason::Expired),
    }
    goes_on
}

#[inline(never)]
fn decay(tx: &mut Transaction, target: Entity, node: u32) {
    let (mut instance, now) = (tx.state.effects.instances[node], tx.state.effects.clock);
    let (effect, values) = (instance.effect(), tx.state.captures.values(instance.captured));
    let rule = tx.rules.of(effect);
    (instance.stacks, instance.backlog) = (instance.stacks - 1, 0);
    instance.end = now + rule.persistence.duration_of(values);
    if let Some(period) = rule.persistence.period_of(values).filter(|_| instance.next <= now) {
        instance.next = now + period;
    }
    let effects = tx.state.edit_effects(target.index());
    effects.instances[node] = instance;
    effects.schedule(target.index(), node, rule);
    recompute_modified(tx, rule, target);
    emit_stacked(
        tx,
        EffectHandle::new(target, instance.id),
        effect,
        Disposition::Decayed,
        instance.stacks,
    );
}

#[inline]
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
