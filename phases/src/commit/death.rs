//! What a death does: its tag, its policy and its events. And what a revival undoes.

use maniple_core::rules::DamageRule;
use maniple_core::{
    Cause, DamageId, DeactivationRequested, DeathId, DeathPolicy, DeathResult, EndReason, Entity,
    EntityKilled, EventData, EventKind, Fault, Queue, RemovalReason, compare_names,
};

use super::journal::Write;
use super::lifecycles::end_lifecycle;
use super::removal::remove_instance;
use super::tags::change_tag;
use super::transaction::Transaction;
use crate::log::hits::Death;
use crate::read::entity_ref::EntityRef;
use crate::state::view::View;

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

pub(crate) fn death_policy(tx: &Transaction, rule: &DamageRule, entity: Entity) -> DeathPolicy {
    tx.state.get(entity).and_then(|unit| unit.template_rule().on_death).unwrap_or(rule.on_death)
}

pub(crate) fn follow_death_policy(
    tx: &mut Transaction,
    rule: &DamageRule,
    entity: Entity,
    tag_added: bool,
) -> Death {
    let policy = death_policy(tx, rule, entity);

    let (result, id) = match policy {
        DeathPolicy::Deactivate => (
            DeathResult::DeactivationRequested,
            Some(DeathId::issue(&mut tx.state.counters.deaths)),
        ),
        DeathPolicy::Destroy => doom(tx, entity).map_or((DeathResult::QueueFull, None), |id| {
            (DeathResult::DestructionQueued, Some(id))
        }),
        _ => (DeathResult::None, None),
    };
    Death { tag_added, result, id }
}

/// Puts an entity in the death queue, unless that is full.
#[inline]
pub(crate) fn doom(tx: &mut Transaction, entity: Entity) -> Option<DeathId> {
    let (state, index) = (&mut *tx.state, entity.index());
    (state.queues.death.len() < tx.rules.limits.queue(Queue::Death).pending as usize).then(|| {
        let id = DeathId::issue(&mut state.counters.deaths);
        tx.journal.writes.push(Write::Doomed { index, already: state.doomed.contains(index) });
        state.queues.death.push_back((id, entity));
        state.doomed.insert(index);
        id
    })
}

/// The owner that a kill by `source` is credited to.
#[inline]
pub(crate) fn credited(state: &View, source: Option<Entity>) -> Option<Entity> {
    source.and_then(|source| state.owner_of(source))
}

/// `killed` is only built if it is wanted.
#[inline]
pub(crate) fn emit_death(
    tx: &mut Transaction,
    entity: Entity,
    death: Death,
    killed: impl FnOnce(&View) -> EntityKilled,
) {
    tx.emit(EventKind::EntityKilled, |state| EventData::EntityKilled(killed(state)));
    if let (DeathResult::DeactivationRequested, Some(id)) = (death.result, death.id) {
        tx.emit(EventKind::DeactivationRequested, |_| {
            EventData::DeactivationRequested(DeactivationRequested::internal_new(entity, id))
        });
    }
}

/// Declares a death that no hit caused. Returns false if there is none after all.
pub(crate) fn die_of_write(tx: &mut Transaction, entity: Entity, definition: DamageId) -> bool {
    let rule = tx.rules.of(definition);
    if !tx.state.get(entity).is_some_and(EntityRef::has_no_life_left) {
        return false;
    }
    // The write stands, so a tag that does not fit is left out.
    let tag_added = add_death_tag(tx, rule, entity) == Ok(true);
    let (death, author) = (follow_death_policy(tx, rule, entity, tag_added), tx.journal.author);
    emit_death(tx, entity, death, |state| {
        EntityKilled::internal_new(
            entity,
            author,
            definition,
            Cause::default(),
            None,
            credited(state, author),
        )
    });
    true
}

/// What a death does that cannot be undone. Returns whether the entity is now a corpse.
pub(crate) fn lay_out(tx: &mut Transaction, entity: Entity, definition: DamageId) -> bool {
    let is_corpse = death_policy(tx, tx.rules.of(definition), entity) == DeathPolicy::Corpse;
    tx.state.corpses.set(entity.index(), is_corpse);
    let mut next = (is_corpse || tx.rules.has_auras)
        .then(|| tx.state.effects.instances.first(entity.index()))
        .flatten();
    while let Some(node) = next {
        next = tx.state.effects.instances.after(node);
        let instance = tx.state.effects.instances[node];
        tx.state.captures.outlive_aura(instance.captured);
        if is_corpse
            && !instance.is_expiring()
            && !tx.rules.of(instance.effect).persistence.outlasts_death
        {
            remove_instance(tx, entity, node, RemovalReason::Died);
        }
    }
    if is_corpse {
        end_lifecycle(tx, entity, EndReason::Died);
    }
    is_corpse
}

/// Takes away every loose count of a death tag.
pub(crate) fn clear_death_tags(tx: &mut Transaction, entity: Entity) {
    let first = |tx: &Transaction| {
        tx.state.get(entity).and_then(|unit| {
            let held = unit.loose_tags().filter(|&(tag, _)| tx.rules.is_death_tag(tag));
            held.min_by(|left, right| {
                compare_names(tx.state.definitions.name(left.0), tx.state.definitions.name(right.0))
            })
        })
    };
    while let Some((tag, loose)) = first(tx) {
        change_tag(tx, entity, tag, -i64::from(loose), 0).expect("a count can always fall");
    }
}
