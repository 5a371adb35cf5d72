//! Granting and revoking abilities, and setting their timers.

use maniple_archetypes::add_with;
use maniple_core::formula::finite;
use maniple_core::{
    AbilityGrant, AbilityId, EndReason, Entity, EventData, EventKind, Fault, NameSlot,
};

use super::journal::Write;
use super::lifecycles::end_lifecycle;
use super::transaction::Transaction;
use crate::requests::abilities::{Grant, Revoke};
use crate::state::grants::name_of;
use crate::state::rows::require;
use crate::state::timers::{Timer, TimerKey};

#[inline(never)]
pub(crate) fn set_timer(tx: &mut Transaction, entity: Entity, timer: Timer) {
    let old = tx.state.store_timer(tx.rules, entity, timer.key(), Some(timer));
    tx.journal.writes.push(Write::Timer { entity, key: timer.key(), old });
}

#[inline]
pub(crate) fn restart_timer(tx: &mut Transaction, node: u32, deadline: u64) {
    let timer = &mut tx.state.timers.0[node];
    let old = timer.deadline;
    timer.deadline = deadline;
    add_with(&mut tx.journal.writes, || Write::TimerRestarted { node, old });
}

/// The ability's name, and whether the entity has it.
fn find_grant(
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
    require(!granted, Fault::AlreadyGranted)?;
    for &(param, value) in params.iter().flat_map(|context| &context.params) {
        require(!tx.state.definitions.name(param).is_empty(), Fault::UnknownId)?;
        finite(value)?;
    }
    tx.state.store_grant_params(tx.rules, entity, name, params.clone());
    let earlier = tx.state.store_timer(tx.rules, entity, TimerKey::Revoked(name), None);
    set_timer(tx, entity, Timer::grant(name, earlier.map_or(0, |timer| timer.deadline)));
    tx.emit(EventKind::AbilityGranted, |_| {
        EventData::AbilityGranted(AbilityGrant::internal_new(entity, ability))
    });
    Ok(())
}

pub(crate) fn revoke(
    tx: &mut Transaction,
    &Revoke { source: entity, ability }: &Revoke,
) -> Result<(), Fault> {
    let (name, granted) = find_grant(tx, entity, ability)?;
    require(granted, Fault::NotGranted)?;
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
    Ok(())
}
