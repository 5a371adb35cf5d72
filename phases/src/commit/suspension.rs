//! Putting instances out of action, and back.

use maniple_core::rules::{EffectRule, MagnitudeRule, Stir};
use maniple_core::{EffectHandle, EffectSuspension, Entity, EventData, EventKind, TagId};

use super::attributes::recompute_modified;
use super::tags::change_tag;
use super::transaction::Transaction;
use crate::read::formulas::sample_one;
use crate::state::view::View;

/// What a magnitude that cannot roll now comes to for an instance, unless it fails.
pub(crate) fn sample_for(
    state: &View,
    magnitude: &MagnitudeRule,
    bearer: Entity,
    node: u32,
) -> Option<f32> {
    let instance = &state.effects.instances[node];
    let context = state.captures.aura(instance.captured).and_then(|aura| aura.context);
    sample_one(state, magnitude, [instance.source, Some(bearer)], context.as_deref()).0.ok()
}

/// Whether an instance's `suspended_by` and `active_when` let it act.
#[inline]
pub(crate) fn is_allowed(state: &View, rule: &EffectRule, bearer: Entity, node: u32) -> bool {
    let when = rule.persistence.review.as_ref().and_then(|review| review.active_when.as_ref());
    state.get(bearer).is_some_and(|unit| unit.first_match(&rule.persistence.suspended_by).is_none())
        && when.is_none_or(|when| {
            sample_for(state, when, bearer, node).is_some_and(|value| value > 0.0)
        })
}

/// Of the instances of the same effect as `node` that are allowed to act, the oldest of the strongest.
pub(crate) fn strongest_like(
    state: &View,
    rule: &EffectRule,
    bearer: Entity,
    node: u32,
) -> Option<u32> {
    let mut best: Option<(Option<f32>, std::cmp::Reverse<_>, u32)> = None;
    state.effects.each_of(
        bearer.index(),
        state.effects.instances[node].effect,
        None,
        |node, instance| {
            let rank = (
                rule.persistence.strength_of(state.captures.values(instance.captured)),
                std::cmp::Reverse(instance.id),
                node,
            );
            if best.is_none_or(|best| rank > best)
                && !state.effects.is_superseded(node)
                && is_allowed(state, rule, bearer, node)
            {
                best = Some(rank);
            }
        },
    );
    best.map(|best| best.2)
}

/// Whether an instance belongs in action.
#[inline]
pub(crate) fn should_act(state: &View, rule: &EffectRule, bearer: Entity, node: u32) -> bool {
    match rule.persistence.strength {
        None => is_allowed(state, rule, bearer, node),
        Some(_) => strongest_like(state, rule, bearer, node) == Some(node),
    }
}

/// Returns whether the instance changed.
pub(crate) fn set_suspended(
    tx: &mut Transaction,
    entity: Entity,
    node: u32,
    suspend: bool,
) -> bool {
    let instance = &tx.state.effects.instances[node];
    let (handle, effect) = (EffectHandle::new(entity, instance.id), tx.rules.id(instance.effect));
    let rule = tx.rules.of(effect);

    let grants = &rule.persistence.grants;
    if suspend == tx.state.suspended.contains(node)
        || !(suspend || has_room_for(tx, entity, grants) && !tx.state.effects.is_superseded(node))
    {
        return false;
    }
    tx.state.store_suspension(entity.index(), node, suspend);
    grants.iter().for_each(|&tag| _ = change_tag(tx, entity, tag, 0, if suspend { -1 } else { 1 }));
    recompute_modified(tx, rule, entity);
    tx.stir(entity, Stir::Instances);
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
