//! What a death does: its tag, its policy and its events.

use maniple_core::rules::DamageRule;
use maniple_core::{
    AttributeId, Cause, DamageId, DeactivationRequested, DeathId, DeathPolicy, DeathResult, Entity,
    EntityKilled, EventData, EventKind, Fault, Queue, compare_names,
};

use super::journal::Write;
use super::tags::change_tag;
use super::transaction::Transaction;
use crate::log::hits::Death;
use crate::read::entity_ref::EntityRef;

/// Returns whether there was a tag to add.
pub(crate) fn add_death_tag(
    tx: &mut Transaction,
    rule: &DamageRule,
    entity: Entity,
) -> Result<bool, Fault> {
    let is_missing = |&&tag: &&_| !tx.state.get(entity).is_some_and(|unit| unit.has_tag(tag));
    let Some(&tag) = rule.death_tag.tags.first().filter(is_missing) else { return Ok(false) };
    change_tag(tx, entity, tag, 1, 0).and(Ok(true))
}

pub(crate) fn follow_death_policy(
    tx: &mut Transaction,
    rule: &DamageRule,
    entity: Entity,
    tag_added: bool,
) -> Death {
    tx.journal.killed.push(entity);
    let (state, index) = (&mut *tx.state, entity.index());
    let is_full = state.queues.death.len() >= tx.rules.limits.queue(Queue::Death).pending as usize;
    let (result, id) = match rule.on_death {
        DeathPolicy::Deactivate => {
            (DeathResult::DeactivationRequested, Some(DeathId::issue(&mut state.counters.deaths)))
        }
        DeathPolicy::Destroy if is_full => (DeathResult::QueueFull, None),
        DeathPolicy::Destroy => {
            let id = DeathId::issue(&mut state.counters.deaths);
            tx.journal.writes.push(Write::Doomed { index, already: state.doomed.contains(index) });
            state.queues.death.push_back((id, entity));
            state.doomed.insert(index);
            (DeathResult::DestructionQueued, Some(id))
        }
        _ => (DeathResult::None, None),
    };
    Death { tag_added, result, id }
}

/// `killed` is only built if it is wanted.
#[inline]
pub(crate) fn emit_death(
    tx: &mut Transaction,
    entity: Entity,
    death: Death,
    killed: impl FnOnce() -> EntityKilled,
) {
    tx.emit(EventKind::EntityKilled, |_| EventData::EntityKilled(killed()));
    if let (DeathResult::DeactivationRequested, Some(id)) = (death.result, death.id) {
        tx.emit(EventKind::DeactivationRequested, |_| {
            EventData::DeactivationRequested(DeactivationRequested::internal_new(entity, id))
        });
    }
}

/// Kills an entity whose `health` no hit took to 0, if a loaded definition asks for that.
pub(crate) fn die_of_write(tx: &mut Transaction, entity: Entity, health: AttributeId) {
    let (rules, names) = (tx.rules, &tx.state.definitions);
    let claims = |&id: &DamageId| {
        rules.current(id).is_ok_and(|rule| rule.kills_on_any_write && rule.health == health)
    };
    let claimants = (0..rules.damage.rules().len() as u32).map(DamageId::from_bits).filter(claims);
    let Some(definition) =
        claimants.min_by(|&left, &right| compare_names(names.name(left), names.name(right)))
    else {
        return;
    };
    let rule = rules.of(definition);
    let has_tag = |unit: EntityRef| unit.first_match(&rule.death_tag).is_some();
    if rule.reject_dead && tx.state.get(entity).is_some_and(has_tag) {
        return;
    }
    // The write stands, so a tag that does not fit is left out.
    let tag_added = add_death_tag(tx, rule, entity) == Ok(true);
    let (death, author) = (follow_death_policy(tx, rule, entity, tag_added), tx.journal.author);
    emit_death(tx, entity, death, || {
        EntityKilled::internal_new(entity, author, definition, Cause::default(), None)
    });
}
