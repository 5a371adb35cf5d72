//! Spawning, moving, reshaping and destroying entities, and binding actors to them. None of it can be
//! undone, so each is a whole transaction.

use std::sync::Arc;

use maniple_archetypes::{Signature, TableId};
use maniple_core::archive::index_of;
use maniple_core::formula::{all_finite, finite};
use maniple_core::rules::{Rules, Stir, TemplateRule};
use maniple_core::{
    ActorId, AttributeId, ChangeOp, EffectHandle, EffectRemoved, EndReason, Entity,
    EntityDestroyed, EntitySpawned, EventData, EventKind, Fault, RemovalReason,
};

use super::attributes::change_attribute;
use super::endings::follow_end;
use super::journal::HeldBack;
use super::lifecycles::end_lifecycle;
use super::transaction::Transaction;
use crate::requests::entities::{AddAttribute, BindActor, RemoveAttribute, Spawn};
use crate::state::host_data::write_words;
use crate::state::rows::{locate, require};
use crate::state::view::View;

/// Checks all that `count` spawns need, and finds their table.
pub(crate) fn prepare_spawn(
    state: &mut View,
    rules: &Rules,
    spawn: &Spawn,
    count: usize,
    signature: &mut Signature,
) -> Result<TableId, Fault> {
    let template = rules.current(spawn.template)?;
    require(!template.position || all_finite(spawn.position), Fault::NonFinite)?;
    for &(attribute, value) in &spawn.attributes {
        finite(value)?;
        require(
            template.attributes.iter().any(|start| start.0 == attribute),
            Fault::missing_attribute(attribute),
        )?;
    }
    let table = table_for(state, rules, spawn, template, signature)?;
    require(
        count.saturating_add(state.len()) <= rules.limits.entities as usize,
        Fault::EntityCapacity,
    )?;
    state.storage.check_room(table, count).and(Ok(table))
}

fn table_for(
    state: &mut View,
    rules: &Rules,
    spawn: &Spawn,
    template: &TemplateRule,
    signature: &mut Signature,
) -> Result<TableId, Fault> {
    let index = index_of(spawn.template.to_bits());
    let known = state.template_tables.get(index).copied().flatten();
    if let Some(table) = known.filter(|_| spawn.columns.is_empty()) {
        return Ok(table);
    }
    signature.attributes.clear();
    signature.attributes.extend(template.attributes.iter().map(|&(attribute, _)| attribute));
    signature.attributes.sort_unstable();
    signature.columns.clear();
    for (column, bytes) in &spawn.columns {
        signature.columns.push((*column, state.host_data.column_width(*column, bytes.len())?));
    }
    // A replay's spawns were not made by `with_column`.
    require(signature.columns.is_sorted_by(|left, right| left.0 < right.0), Fault::InvalidColumn)?;
    let table = state.storage.table(signature, rules)?;
    if spawn.columns.is_empty() {
        state.template_tables.resize(state.template_tables.len().max(index + 1), None);
        state.template_tables[index] = Some(table);
    }
    Ok(table)
}

#[inline]
pub(crate) fn spawn_into(
    tx: &mut Transaction,
    table: TableId,
    spawn: &Spawn,
    summoner: Option<Entity>,
) -> Result<Entity, Fault> {
    let (state, rules) = (&mut *tx.state, tx.rules);
    require(state.len() < rules.limits.entities as usize, Fault::EntityCapacity)?;
    let entity = state.add_row(rules, table, spawn.template, spawn.position)?;
    let template = rules.of(spawn.template);
    for &start in &template.attributes {
        state.start_attribute(rules, entity, start.0, start_value(spawn, start));
    }
    if template.triggered.contains(EventKind::EntitySpawned) {
        tx.journal.held_back = held_back(state, spawn, entity);
    }
    for (column, bytes) in &spawn.columns {
        let words = state.target_row(entity)?.column(*column).expect("the table has its columns");
        write_words(state.storage.column_mut(words), bytes);
    }
    tx.emit(EventKind::EntitySpawned, |_| {
        EventData::EntitySpawned(EntitySpawned::internal_new(entity, spawn.template, summoner))
    });
    Ok(entity)
}

#[inline(always)]
fn start_value(spawn: &Spawn, (attribute, usual): (AttributeId, f32)) -> f32 {
    spawn.attributes.iter().find(|given| given.0 == attribute).map_or(usual, |given| given.1)
}

/// The start values that a newborn's maxima have cut, if any.
#[inline(never)]
fn held_back(state: &View, spawn: &Spawn, entity: Entity) -> Option<HeldBack> {
    let unit = state.get(entity)?;
    let starts =
        unit.template_rule().attributes.iter().map(|&start| (start.0, start_value(spawn, start)));
    let cut = Vec::from_iter(starts.filter(|&(attribute, value)| {
        unit.rules().attributes[attribute.index()].ceiling.is_some()
            && unit.attribute(attribute) < Some(value)
    }));
    (!cut.is_empty()).then(|| Arc::new(cut))
}

/// What a newborn's maxima now allow of each start value that they had cut.
pub(crate) fn allowed_starts(
    tx: &Transaction,
    entity: Entity,
    held_back: &[(AttributeId, f32)],
) -> Vec<f32> {
    let row = tx.state.storage.row(entity);
    let allowed = |&(attribute, given): &(AttributeId, f32)| {
        row.map_or(0.0, |row| {
            tx.state.bounds(row, &tx.rules.attributes[attribute.index()]).clamp(given)
        })
    };
    held_back.iter().map(allowed).collect()
}

/// Gives a newborn as much more of its start values as its maxima allow beyond what they did `before`.
pub(crate) fn top_up(
    tx: &mut Transaction,
    entity: Entity,
    held_back: &[(AttributeId, f32)],
    before: &[f32],
) {
    for ((&(attribute, _), &old), new) in
        held_back.iter().zip(before).zip(allowed_starts(tx, entity, held_back))
    {
        let is_untouched =
            tx.state.get(entity).and_then(|unit| unit.attribute(attribute)) == Some(old);
        let (op, operand) =
            if is_untouched { (ChangeOp::Set, new) } else { (ChangeOp::Add, new - old) };
        if new > old {
            tx.state.marks.is_reshuffled = true;
            // A listener may have taken the attribute away.
            _ = change_attribute(tx, entity, attribute, op, operand);
        }
    }
}

/// `is_nested` says that a listener asks, so that work which waits may still name the entity.
pub(crate) fn destroy(tx: &mut Transaction, entity: Entity, is_nested: bool) -> Result<(), Fault> {
    tx.state.target_row(entity)?;
    let mut next = tx.state.edit_effects(entity.index()).detach(entity.index());
    while let Some(node) = next {
        next = tx.state.effects.instances.after(node);
        let instance = tx.state.effects.instances[node];
        let reason = if instance.is_expiring() {
            RemovalReason::Expired
        } else {
            RemovalReason::EntityDestroyed
        };
        tx.emit(EventKind::EffectRemoved, |_| {
            let handle = EffectHandle::new(entity, instance.id);
            EventData::EffectRemoved(EffectRemoved::internal_new(
                handle,
                tx.rules.id(instance.effect),
                reason,
            ))
        });
        if !tx.rules.of(instance.effect).persistence.on_end.is_empty() {
            follow_end(tx, entity, &instance, RemovalReason::EntityDestroyed);
        }
        tx.state.captures.release(instance.captured);
        tx.state.effects.abandon(node);
    }
    if tx.state.lifecycles.active(entity.index()).is_some() {
        end_lifecycle(tx, entity, EndReason::EntityDestroyed);
    }
    if !tx.state.dependants.is_empty() {
        tx.stir(entity, Stir::Instances);
        tx.stir(entity, Stir::Destruction);
    }
    let View { effects, flights, zones, .. } = &*tx.state;
    if is_nested
        || effects.count + flights.count() + zones.by_id.len() + tx.journal.follow_ups.len() > 0
    {
        tx.state.keep_remains(entity);
    }
    let actor = tx.state.unbind_actor(entity);
    tx.state.remove_row(entity);
    tx.emit(EventKind::EntityDestroyed, |_| {
        EventData::EntityDestroyed(EntityDestroyed::internal_new(entity, actor))
    });
    Ok(())
}

#[inline(always)]
pub(crate) fn set_position(
    state: &mut View,
    entity: Entity,
    position: [f32; 3],
) -> Result<(), Fault> {
    let is_finite = all_finite(position);
    if is_finite && state.store_position(entity, position) {
        return Ok(());
    }
    require(state.contains(entity), Fault::StaleTarget)?;
    Err(if is_finite { Fault::MissingPosition } else { Fault::NonFinite })
}

pub(crate) fn bind_actor(
    state: &mut View,
    &BindActor { actor, target }: &BindActor,
) -> Result<(), Fault> {
    state.target_row(target)?;
    require(
        state.actors.entity(actor).is_none() && !state.actors.is_bound(target),
        Fault::AlreadyBound,
    )?;
    state.bind_actor(actor, target);
    Ok(())
}

pub(crate) fn unbind_actor(state: &mut View, actor: ActorId) -> Result<(), Fault> {
    state.unbind_actor(state.actors.entity(actor).ok_or(Fault::NotFound)?);
    Ok(())
}

pub(crate) fn add_attribute(tx: &mut Transaction, request: &AddAttribute) -> Result<(), Fault> {
    let AddAttribute { target, attribute, value } = *request;
    let row = tx.state.target_row(target)?;
    let rule = tx.rules.attributes.get(attribute.index()).ok_or(Fault::UnknownId)?;
    finite(value)?;
    require(row.value(attribute).is_none(), Fault::duplicate_attribute(attribute))?;
    rule.ceiling.map(|ceiling| locate(row, ceiling)).transpose()?;
    reshape(tx, target, |signature| signature.attributes.push(attribute))?;
    tx.state.start_attribute(tx.rules, target, attribute, value);
    Ok(())
}

pub(crate) fn remove_attribute(
    tx: &mut Transaction,
    request: &RemoveAttribute,
) -> Result<(), Fault> {
    let RemoveAttribute { target, attribute } = *request;
    let row = tx.state.target_row(target)?;
    locate(row, attribute)?;
    let bounds = tx.rules.attributes[attribute.index()]
        .followers
        .iter()
        .any(|&other| row.value(other).is_some());
    let modified = (tx.state.effect_rules(tx.rules, target))
        .flat_map(|effect| &effect.persistence.modifiers)
        .any(|modifier| modifier.attribute == attribute || modifier.follows.contains(&attribute));
    require(!bounds && !modified, Fault::attribute_in_use(attribute))?;
    reshape(tx, target, |signature| signature.attributes.retain(|&other| other != attribute))?;
    tx.state.remainders.set(target.index(), attribute, 0.0);
    Ok(())
}

/// Moves an entity to the archetype that `edit` makes of its own.
fn reshape(
    tx: &mut Transaction,
    entity: Entity,
    edit: impl FnOnce(&mut Signature),
) -> Result<(), Fault> {
    let mut signature = tx.state.target_row(entity)?.signature().clone();
    edit(&mut signature);
    signature.attributes.sort_unstable();
    signature.columns.sort_unstable();
    let table = tx.state.storage.table(&signature, tx.rules)?;
    tx.state.move_row(entity, table)
}

#[inline]
pub(crate) fn set_column(
    tx: &mut Transaction,
    entity: Entity,
    column: u16,
    value: &[u8],
) -> Result<(), Fault> {
    let row = tx.state.target_row(entity)?;
    let width = tx.state.host_data.column_width(column, value.len())?;
    if row.column(column).is_none() {
        reshape(tx, entity, |signature| signature.columns.push((column, width)))?;
    }
    let words = tx.state.target_row(entity)?.column(column).ok_or(Fault::MissingColumn)?;
    write_words(tx.state.storage.column_mut(words), value);
    Ok(())
}

pub(crate) fn unset_column(tx: &mut Transaction, entity: Entity, column: u16) -> Result<(), Fault> {
    tx.state.target_row(entity)?.column(column).ok_or(Fault::MissingColumn)?;
    reshape(tx, entity, |signature| signature.columns.retain(|&(other, _)| other != column))
}
