//! Writing bases and values.

use maniple_archetypes::Address;
use maniple_core::formula::amount::{Amount, LARGE, MOST_TOLERANCE, is_crumb};
use maniple_core::formula::attribute::{Bounds, Change};
use maniple_core::formula::damage::Loss;
use maniple_core::formula::{finite, max};
use maniple_core::rules::{DamageRule, EffectRule, Stir};
use maniple_core::{
    AttributeChanged, AttributeId, AttributeOutcome, ChangeOp, Entity, EventKind, Fault,
};

use super::journal::{Kill, Write};
use super::transaction::Transaction;
use crate::read::entity_ref::EntityRef;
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
    change_unless(tx, entity, attribute, (op, operand), false)
}

/// The same, but if it `spares_dead`, it leaves the life of the dead as it is.
#[inline(always)]
pub(crate) fn change_unless(
    tx: &mut Transaction,
    entity: Entity,
    attribute: AttributeId,
    (op, operand): (ChangeOp, f32),
    spares_dead: bool,
) -> Result<AttributeOutcome, Fault> {
    let row = tx.state.target_row(entity)?;
    finite(operand)?;
    let value_at = locate(row, attribute)?;
    let rule = &tx.rules.attributes[attribute.index()];
    let base_at = if rule.modifiable { row.base(attribute) } else { None };
    let base = tx.state.storage.read(base_at.unwrap_or(value_at));
    if spares_dead
        && rule.is_health
        && !tx.rules.is_plainly_alive(base, row.tag_summary())
        && is_life_of_dead(tx, entity, attribute)
    {
        return Ok(AttributeOutcome::internal_new(base, base));
    }
    let (change, bounds) = (Change::new(op, operand), tx.state.bounds(row, rule));
    let mut new = change.of(base, bounds)?;
    if max(base.abs(), new.abs()) >= LARGE
        || rule.is_health && new <= operand.abs() * MOST_TOLERANCE
    {
        let loss = change_exactly(tx, (entity, attribute), base, change, bounds)?;
        note_drain(tx, entity, attribute, loss);
        new = loss.after;
    }
    if let Some(address) = base_at {
        new = change_base(tx, entity, attribute, address, new);
    }
    let old = write_value(tx, entity, attribute, value_at, new);
    Ok(AttributeOutcome::internal_new(old, new))
}

/// What `change` makes of a base that is `held`: with the remainder of a large one, which it writes,
/// and with no crumb of life left over. The caller writes the base.
#[inline(never)]
pub(crate) fn change_exactly(
    tx: &mut Transaction,
    (entity, attribute): (Entity, AttributeId),
    held: f32,
    change: Change,
    bounds: Bounds,
) -> Result<Loss, Fault> {
    let (index, before) =
        (entity.index(), tx.state.remainders.amount(entity.index(), attribute, held));
    let mut after = before.changed(change, bounds)?;
    if after.value > 0.0
        && bounds.min <= 0.0
        && is_crumb(after.value, change.taken())
        && lives_by(tx, entity, attribute)
    {
        after = Amount::new(0.0);
    }
    if after.remainder != before.remainder {
        tx.state.remainders.set(index, attribute, after.remainder);
        tx.journal.writes.push(Write::Remainder { index, attribute, old: before.remainder });
    }
    Ok(Loss { before: held, after: after.value, lost: before.minus(after) })
}

/// Takes `amount` from a pool that has no modifiers. To take all that it reads as holding empties it.
#[inline(always)]
pub(crate) fn lower_pool(
    tx: &mut Transaction,
    entity: Entity,
    attribute: AttributeId,
    address: Address,
    amount: f32,
) -> Result<Loss, Fault> {
    let (before, rule) = (tx.state.storage.read(address), &tx.rules.attributes[attribute.index()]);
    let after = max(rule.bounds.min, before - amount);
    let is_plain = before < LARGE
        && after > -LARGE
        && !(rule.is_health && after > 0.0)
        && tx.journal.attributes.is_empty();
    let loss = match is_plain && (before - amount).is_finite() {
        true => Loss { before, after, lost: before - after },
        false => lower_exactly(tx, entity, attribute, before, amount)?,
    };
    write_value(tx, entity, attribute, address, loss.after);
    Ok(loss)
}

#[inline(never)]
fn lower_exactly(
    tx: &mut Transaction,
    entity: Entity,
    attribute: AttributeId,
    held: f32,
    amount: f32,
) -> Result<Loss, Fault> {
    let bounds =
        tx.state.bounds(tx.state.target_row(entity)?, &tx.rules.attributes[attribute.index()]);
    let change = if amount == held {
        Change::new(ChangeOp::Set, 0.0)
    } else {
        Change::new(ChangeOp::Add, -amount)
    };
    let loss = change_exactly(tx, (entity, attribute), held, change, bounds)?;
    finite(loss.lost).and(Ok(loss))
}

#[inline(never)]
fn is_life_of_dead(tx: &Transaction, entity: Entity, attribute: AttributeId) -> bool {
    tx.state.get(entity).is_some_and(|unit| unit.is_dead() && unit.lives_by(attribute))
}

fn lives_by(tx: &Transaction, entity: Entity, attribute: AttributeId) -> bool {
    tx.rules.attributes[attribute.index()].is_health
        && tx.state.get(entity).is_some_and(|unit| unit.lives_by(attribute))
}

/// Whether a write took an entity's life from above 0 to 0 or below, while any other life had some left.
#[inline(always)]
pub(crate) fn is_fatal(
    tx: &Transaction,
    entity: Entity,
    attribute: AttributeId,
    loss: Loss,
    is_life: impl FnOnce(EntityRef) -> bool,
) -> bool {
    tx.rules.attributes[attribute.index()].is_health
        && loss.after <= 0.0
        && loss.before > 0.0
        && (!tx.rules.has_doubtful_lives || is_first_life_lost(tx, entity, attribute, is_life))
}

#[inline(never)]
fn is_first_life_lost(
    tx: &Transaction,
    entity: Entity,
    attribute: AttributeId,
    is_life: impl FnOnce(EntityRef) -> bool,
) -> bool {
    tx.state.get(entity).is_some_and(|unit| is_life(unit) && !unit.has_lost_life_but(attribute))
}

/// Whether an entity has the death tag of a definition that rejects the dead.
fn is_tagged_dead(tx: &Transaction, rule: &DamageRule, entity: Entity) -> bool {
    rule.reject_dead
        && tx.state.get(entity).is_some_and(|unit| unit.first_match(&rule.death_tag).is_some())
}

/// Notes the death, if it is one, of a write that is not a hit's on its `health`.
#[inline(always)]
pub(crate) fn note_drain(tx: &mut Transaction, entity: Entity, attribute: AttributeId, loss: Loss) {
    if is_fatal(tx, entity, attribute, loss, |unit| unit.lives_by(attribute))
        && !tx.journal.is_restore
        && !tx.journal.has_killed(entity)
        && let Some(definition) = tx.rules.lives().find(attribute).and_then(|life| life.claimant)
        && !is_tagged_dead(tx, tx.rules.of(definition), entity)
    {
        tx.journal.killed.push(Kill { entity, definition, is_declared: false });
    }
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
    let old = tx.state.store_value(entity, rule, address, new);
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
    let (changed, rule) =
        ((change.entity, change.attribute), &tx.rules.attributes[change.attribute.index()]);
    if rule.is_followed {
        tx.stir(change.entity, Stir::Attribute(change.attribute));
    }
    if !rule.dependents.is_empty() && !tx.journal.followed.contains(&changed) {
        tx.journal.followed.push_back(changed);
    }
    let changes = &mut tx.journal.attributes;
    match changes.iter_mut().find(|other| (other.entity, other.attribute) == changed) {
        Some(earlier) => earlier.new = change.new,
        None => changes.push(change.clone()),
    }
    for &follower in &rule.followers {
        if tx.rules.attributes[follower.index()].keeps_percentage && change.old > 0.0 {
            keep_percentage(tx, follower, &change);
        }
    }
}

#[cold]
fn keep_percentage(tx: &mut Transaction, follower: AttributeId, maximum: &AttributeChanged) {
    let Some(value) = tx.state.get(maximum.entity).and_then(|unit| unit.attribute(follower)) else {
        return;
    };
    let scaled = f64::from(value) * f64::from(max(maximum.new, 0.0)) / f64::from(maximum.old);
    // The only possible fault is a result that is not finite, and then the value stays.
    _ = change_attribute(tx, maximum.entity, follower, ChangeOp::Set, scaled as f32);
}
