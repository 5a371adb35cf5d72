//! Granting and revoking abilities.

use std::sync::Arc;

use maniple_core::formula::finite;
use maniple_core::rules::{Rules, Stir};
use maniple_core::{
    AbilityGrant, AbilityId, Context, EndReason, Entity, EventData, EventKind, Fault, NameSlot,
    compare_names,
};

use super::lifecycles::end_lifecycle;
use super::timers::{set_note, set_timer};
use super::transaction::Transaction;
use crate::requests::abilities::{Grant, Revoke};
use crate::state::grants::name_of;
use crate::state::rows::require;
use crate::state::timers::{Note, Timer, TimerKey};

/// The ability's name, and whether the entity has it.
pub(crate) fn find_grant(
    tx: &Transaction,
    entity: Entity,
    ability: AbilityId,
) -> Result<(NameSlot, bool), Fault> {
    tx.rules.current(ability)?;
    let (name, template) =
        (name_of(tx.rules, ability), tx.rules.of(tx.state.source_row(entity)?.template()));
    Ok((name, tx.state.timers.get(entity.index(), template, TimerKey::Grant(name)).is_some()))
}

pub(crate) fn grant(tx: &mut Transaction, request: &Grant) -> Result<(), Fault> {
    let Grant { source: entity, ability, ref params } = *request;
    let (name, granted) = find_grant(tx, entity, ability)?;
    let is_lent = tx.state.get(entity).is_some_and(|unit| unit.note(Note::Lent, name.0).is_some());
    require(!granted || is_lent, Fault::AlreadyGranted)?;
    for &(param, value) in params.iter().flat_map(|context| &context.params) {
        require(!tx.state.definitions.name(param).is_empty(), Fault::UnknownId)?;
        finite(value)?;
    }
    if is_lent {
        tx.state.store_grant_params(tx.rules, entity, name, params.clone());
        set_note(tx, entity, (Note::Lent, name.0), None);
    } else {
        give(tx, entity, name, params.clone());
    }
    Ok(())
}

pub(crate) fn sort_by_name(rules: &Rules, abilities: &mut [NameSlot]) {
    let spelling = |name| rules.abilities.slot_name(name).map_or("", |name| name);
    abilities.sort_by(|&left, &right| compare_names(spelling(left), spelling(right)));
}

fn latest(tx: &Transaction, name: NameSlot) -> AbilityId {
    AbilityId::from_bits(tx.rules.abilities.latest(name))
}

/// Grants an ability that the entity lacks. No fault may follow.
pub(crate) fn give(
    tx: &mut Transaction,
    entity: Entity,
    name: NameSlot,
    params: Option<Arc<Context>>,
) {
    let ability = latest(tx, name);
    tx.state.store_grant_params(tx.rules, entity, name, params);
    let earlier = tx.state.store_timer(tx.rules, entity, TimerKey::Revoked(name), None);
    set_timer(tx, entity, Timer::grant(name, earlier.map_or(0, |timer| timer.deadline)));
    tx.emit(EventKind::AbilityGranted, |_| {
        EventData::AbilityGranted(AbilityGrant::internal_new(entity, ability))
    });
}

pub(crate) fn revoke(
    tx: &mut Transaction,
    &Revoke { source: entity, ability }: &Revoke,
) -> Result<(), Fault> {
    let (name, granted) = find_grant(tx, entity, ability)?;
    require(granted, Fault::NotGranted)?;
    take_away(tx, entity, name);
    // An effect may lend it.
    tx.stir(entity, Stir::Instances);
    Ok(())
}

/// Revokes an ability that the entity has. No fault may follow.
pub(crate) fn take_away(tx: &mut Transaction, entity: Entity, name: NameSlot) {
    let ability = latest(tx, name);
    set_note(tx, entity, (Note::Lent, name.0), None);
    tx.state.forget_params_of(entity.index(), name);
    // Its cooldown and its spent charges wait for the next grant.
    let grant = tx.state.store_timer(tx.rules, entity, TimerKey::Grant(name), None);
    if let Some(grant) = grant.filter(|grant| grant.deadline > tx.state.lifecycles.clock) {
        set_timer(tx, entity, Timer::revoked(name, grant.deadline));
    }
    if tx
        .state
        .lifecycles
        .active(entity.index())
        .is_some_and(|run| name_of(tx.rules, run.ability) == name)
    {
        end_lifecycle(tx, entity, EndReason::Revoked);
    }
    tx.emit(EventKind::AbilityRevoked, |_| {
        EventData::AbilityRevoked(AbilityGrant::internal_new(entity, ability))
    });
}
