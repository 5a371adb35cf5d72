//! Tag rules: gates, blocks and immunities.

use maniple_core::rules::{EffectRule, FilterRule, Persistence};
use maniple_core::{Entity, Fault, TagGate, TagId, TagList};

use super::entity_ref::EntityRef;
use crate::state::view::View;

impl EntityRef<'_> {
    /// Refuses a missing required tag, then the lack of any alternative, then a blocking tag.
    #[inline]
    pub(crate) fn pass_gate(self, gate: &TagGate) -> Result<(), Fault> {
        if gate.shortcut.passes(self.row.tag_summary()) {
            Ok(())
        } else {
            search_gate(self.state, self.entity, gate)
        }
    }

    #[inline]
    pub(crate) fn pass_blocks(self, blocks: &TagList) -> Result<(), Fault> {
        self.first_match(blocks).map_or(Ok(()), |tag| Err(Fault::blocked_tag(tag)))
    }

    /// The first of `list` that the entity matches.
    #[inline]
    pub(crate) fn first_match(self, list: &TagList) -> Option<TagId> {
        let surely_none = list.summarised && self.row.tag_summary() & list.bits == 0;
        if surely_none { None } else { first_tag(self.state, self.entity, list, true) }
    }

    /// Refuses an effect with a class that one of the entity's instances makes it immune to.
    #[inline]
    pub(crate) fn pass_immunities(self, effect: &EffectRule) -> Result<(), Fault> {
        let rules = self.rules();
        let is_barred = |&&class: &&_| {
            let bars = |effect: &Persistence| {
                effect.immune_to.iter().any(|&query| rules.tags.matches(query, class))
            };
            let mut is_barred = false;
            self.each_active_effect(bars, |effect| {
                is_barred |= bars(&rules.of(effect).persistence)
            });
            is_barred
        };
        effect
            .persistence
            .classes
            .iter()
            .find(is_barred)
            .map_or(Ok(()), |&tag| Err(Fault::immune(tag)))
    }

    /// Whether the entity passes the filter of an application that captured these `values`.
    #[inline]
    pub(crate) fn passes(self, filter: &FilterRule, values: &[f32]) -> bool {
        let team = filter.team.as_ref();
        team.is_none_or(|(team, own, relation)| {
            self.is_related(*team, *relation, own.value(values))
        }) && self.pass_gate(&filter.gate).is_ok()
    }
}

// These two find the entity again, so that their callers need not keep it in memory.
#[cold]
fn search_gate(state: &View, entity: Entity, gate: &TagGate) -> Result<(), Fault> {
    let first = |list, held| first_tag(state, entity, list, held);
    let alternative =
        || gate.any.tags.first().copied().filter(|_| first(&gate.any, true).is_none());
    match first(&gate.requires, false).or_else(alternative) {
        Some(tag) => Err(Fault::missing_tag(tag)),
        None => first(&gate.blocks, true).map_or(Ok(()), |tag| Err(Fault::blocked_tag(tag))),
    }
}

#[cold]
fn first_tag(state: &View, entity: Entity, list: &TagList, held: bool) -> Option<TagId> {
    let unit = state.get(entity).expect("the caller has its row");
    list.tags.iter().copied().find(|&tag| unit.has_tag(tag) == held)
}
