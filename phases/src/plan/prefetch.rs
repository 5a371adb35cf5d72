//! Loading what the commit of a request will need, ahead of its turn.

use maniple_archetypes::Group;
use maniple_core::EffectId;
use maniple_core::rules::{EffectRule, Rules};

use super::activation::Activation;
use super::effect::EffectPlan;
use super::piece::PlanRef;
use super::plans::Planned;
use crate::read::ahead::Ahead;
use crate::state::view::View;

/// For a planned hit.
#[inline]
pub(crate) fn prefetch_hit(state: &View, plan: PlanRef, [target, source]: [u32; 2], ahead: Ahead) {
    let Some(Planned { plan, .. }) = plan.plans.hits.get(plan.index) else { return };
    match ahead {
        Ahead::Far => {
            state.storage.prefetch_word(plan.health);
            state.storage.prefetch_word(plan.shield);
            if plan.may_trigger {
                state.storage.prefetch_slot(target);
                state.storage.prefetch_slot(source);
            }
        }
        // A trigger often heals or hits the source.
        Ahead::Midway if plan.may_trigger => state.storage.prefetch_group(source, Group::Target),
        _ => {}
    }
}

/// For an application, planned or not.
#[inline]
pub(crate) fn prefetch_effect(
    state: &View,
    rule: &EffectRule,
    plan: PlanRef,
    parties @ [target, source]: [u32; 2],
    ahead: Ahead,
) {
    match plan.plans.effects.get(plan.index) {
        Some(Planned { plan: EffectPlan { applies: Ok(applies), rolls }, next, .. }) => {
            if rolls.made > 0 && matches!(ahead, Ahead::Far) {
                maniple_archetypes::prefetch(&state.rolls, rolls.roller as usize);
            }
            if !applies {
                return;
            }
            prefetch_hit(state, plan.at(next), parties, ahead);
        }
        Some(_) => return,
        None => prefetch_party(state, source, Group::Source, ahead),
    }
    if rule.touches_target || plan.plans.effects.entries.is_empty() {
        prefetch_party(state, target, Group::Target, ahead);
        if rule.is_persistent() {
            state.prefetch_instances(target, ahead);
        }
    }
    if rule.projectile.is_some() || rule.area.is_some() {
        prefetch_launch(state, parties, ahead);
    }
}

#[inline]
pub(crate) fn prefetch_launch(state: &View, [target, source]: [u32; 2], ahead: Ahead) {
    prefetch_party(state, source, Group::Source, ahead);
    if let Ahead::Far = ahead {
        state.storage.prefetch_slot(target);
        [target, source].into_iter().for_each(|index| state.positions.prefetch(index));
    }
}

#[inline]
pub(crate) fn prefetch_party(state: &View, index: u32, group: Group, ahead: Ahead) {
    match ahead {
        Ahead::Far => state.storage.prefetch_slot(index),
        Ahead::Midway => state.storage.prefetch_group(index, group),
        Ahead::Near => {}
    }
}

/// For an activation or a cast, and for its effects if they are planned.
#[inline]
pub(crate) fn prefetch_activation(
    state: &View,
    rules: &Rules,
    activation: &Activation,
    plan: PlanRef,
    ahead: Ahead,
) {
    let Ok(rule) = rules.current(activation.ability) else { return };
    let (source, target) =
        (activation.source.index(), activation.target.unwrap_or(activation.source).index());
    match ahead {
        Ahead::Far => {
            state.storage.prefetch_slot(source);
            state.timers.0.prefetch_head(source);
            state.lifecycles.prefetch_number(source);
        }
        Ahead::Midway => {
            state.timers.0.prefetch_depth(source, 0);
            rule.costs.iter().for_each(|cost| state.storage.prefetch_value(source, cost.0));
        }
        Ahead::Near => {}
    }
    let Some(Planned { next, .. }) = plan
        .plans
        .activations
        .get(plan.index)
        .filter(|planned| planned.next < plan.plans.effects.entries.len())
    else {
        return;
    };
    for (offset, effect) in rule.effects.all().enumerate() {
        let recipient = if offset < rule.effects.on_source.len() { source } else { target };
        if let Ok(effect) = rules.resolve::<EffectId>(effect) {
            prefetch_effect(
                state,
                rules.of(effect),
                plan.at(next + offset),
                [recipient, source],
                ahead,
            );
        }
    }
}
