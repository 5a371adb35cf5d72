//! Which instance an application of a persistent effect joins, and with how many stacks.

use maniple_core::{StackBy, StackExpiry};

use super::body::EffectBody;
use super::removal::find_matches;
use crate::state::view::View;

#[derive(Clone, Copy)]
pub(crate) struct Joining {
    /// The instance that it stacks on or refreshes.
    pub live: Option<u32>,
    /// The expiring one whose place a new one takes.
    pub expiring: Option<u32>,
    /// How many stacks it adds, which is 0 at the limit.
    pub added: u16,
}

/// For an application of one stack.
#[inline(always)]
pub(crate) fn join_plainly(state: &View, body: &EffectBody) -> Joining {
    let [live, expiring] = find_matches(state, body.effect, body.rule, body.target, body.source);
    let stacking = body.rule.persistence.stacking.as_ref();
    let is_full = live
        .zip(stacking)
        .is_some_and(|(node, stacking)| state.effects.instances[node].stacks >= stacking.limit);
    Joining { live, expiring, added: (!is_full).into() }
}

/// For any application. `None` if it does nothing: it brings no stack, or is weaker than what it would replace.
#[inline(never)]
pub(crate) fn join(state: &View, body: &EffectBody) -> Option<Joining> {
    let (EffectBody { rule, values, .. }, mut joining) = (*body, join_plainly(state, body));
    let Some(stacking) = &rule.persistence.stacking else { return Some(joining) };
    let brought = stacking.stacks.as_ref().map_or(1, |stacks| stacks.value(values) as u16);
    let instances = &state.effects.instances;
    let is_weaker = joining.live.is_some_and(|node| {
        rule.persistence.strength_of(values)
            < rule.persistence.strength_of(state.captures.values(instances[node].captured))
    });
    let mut held = joining.live.map_or(0, |node| instances[node].stacks);
    if stacking.expiry == StackExpiry::Each {
        let mut first_to_end = None;
        held = 0;
        each_stack(state, body, |node| {
            held = held.saturating_add(instances[node].stacks);
            first_to_end = first_to_end
                .filter(|&first: &u32| { instances[first].end } <= { instances[node].end })
                .or(Some(node));
        });
        (joining.live, joining.expiring) = (first_to_end.filter(|_| held >= stacking.limit), None);
    }
    joining.added = brought.min(stacking.limit.saturating_sub(held));
    (brought > 0 && !is_weaker).then_some(joining)
}

/// Visits the live instances that count toward the limit of an application.
pub(crate) fn each_stack(state: &View, body: &EffectBody, mut visit: impl FnMut(u32)) {
    let by_source = body
        .rule
        .persistence
        .stacking
        .as_ref()
        .is_some_and(|stacking| stacking.by == StackBy::Source);
    let mut nodes = Vec::new();
    state.effects.each_of(
        body.target.index(),
        body.effect,
        by_source.then_some(body.source),
        |node, instance| {
            nodes.extend((!instance.is_expiring()).then_some((instance.id, node)));
        },
    );
    nodes.sort_unstable();
    nodes.into_iter().for_each(|(_, node)| visit(node));
}
