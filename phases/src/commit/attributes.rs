//! Writing bases and values.

use maniple_archetypes::Address;
use maniple_core::formula::attribute::Change;
use maniple_core::formula::finite;
use maniple_core::rules::EffectRule;
use maniple_core::{
    AttributeChanged, AttributeId, AttributeOutcome, ChangeOp, Entity, EventKind, Fault,
};

use super::transaction::Transaction;
use crate::state::rows::locate;

/// Changes a base, and returns the value before and after.
#[inline(always)]
pub(crate) fn change_attribute(
    tx: &mut Transaction,
    entity: Entity,
    attribute: AttributeId,
    op: ChangeOp,
    operand: f32,
) -> Result<AttributeOutcome, Fault> {
    let row = tx.state.target_row(entity)?;
    finite(operand)?;
    let value_at = locate(row, attribute)?;
    let rule = &tx.rules.attributes[attribute.index()];
    let base_at = if rule.modifiable { row.base(attribute) } else { None };
    let base = tx.state.storage.read(base_at.unwrap_or(value_at));
    let mut new = Change::new(op, operand).of(base, tx.state.bounds(row, rule))?;
    if let Some(address) = base_at {
        new = change_base(tx, entity, attribute, address, new);
    }
    let old = write_value(tx, entity, attribute, value_at, new);
    Ok(AttributeOutcome::internal_new(old, new))
}

/// Writes the base of a modifiable attribute, and returns the value that follows from it.
#[inline(never)]
fn change_base(
    tx: &mut Transaction,
    entity: Entity,
    attribute: AttributeId,
    address: Address,
    base: f32,
) -> f32 {
    let old = std::mem::replace(tx.state.storage.number_mut(address), base);
    tx.journal.words.push((address, old));
    tx.state.modified(tx.rules, entity, attribute, base)
}

/// Works out a modifiable attribute's value again, after its modifiers changed.
#[inline]
pub(crate) fn recompute(tx: &mut Transaction, entity: Entity, attribute: AttributeId) {
    let row = tx.state.storage.row(entity);
    let Some((base_at, value_at)) =
        row.and_then(|row| row.base(attribute).zip(row.value(attribute)))
    else {
        return;
    };
    let value = tx.state.modified(tx.rules, entity, attribute, tx.state.storage.read(base_at));
    write_value(tx, entity, attribute, value_at, value);
}

/// Works out again each attribute that `rule` modifies.
#[inline]
pub(crate) fn recompute_modified(tx: &mut Transaction, rule: &EffectRule, target: Entity) {
    for modifier in &rule.persistence.modifiers {
        recompute(tx, target, modifier.attribute);
    }
}

/// Writes a value that is within its bounds, and returns the old one. A hit leaves shields and health
/// unchanged at random, so it takes no branch on that.
#[inline(always)]
pub(crate) fn write_value(
    tx: &mut Transaction,
    entity: Entity,
    attribute: AttributeId,
    address: Address,
    new: f32,
) -> f32 {
    let rule = &tx.rules.attributes[attribute.index()];
    let old = tx.state.store_value(entity, (attribute, rule), address, new);
    tx.journal.words.push((address, old));
    if rule.has_consequences || tx.wanted.contains(EventKind::AttributeChanged) {
        note_change(tx, AttributeChanged::internal_new(entity, attribute, old, new));
    }
    old
}

#[inline(never)]
fn note_change(tx: &mut Transaction, change: AttributeChanged) {
    if change.old == change.new {
        return;
    }
    let changed = (change.entity, change.attribute);
    if !tx.rules.attributes[change.attribute.index()].dependents.is_empty()
        && !tx.journal.followed.contains(&changed)
    {
        tx.journal.followed.push_back(changed);
    }
    let changes = &mut tx.journal.attributes;
    match changes.iter_mut().find(|other| (other.entity, other.attribute) == changed) {
        Some(earlier) => earlier.new = change.new,
        None => changes.push(change),
    }
}
