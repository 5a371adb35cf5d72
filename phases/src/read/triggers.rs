//! Which triggers an entity has.

use maniple_core::rules::{Rules, TriggerRule};
use maniple_core::{EffectId, Entity, EventKinds, TemplateId};

use super::entity_ref::EntityRef;
use crate::state::view::View;

/// Whose list a trigger is in.
#[derive(Clone, Copy)]
pub(crate) enum TriggerHolder {
    Template(TemplateId),
    Effect(EffectId),
}

impl TriggerHolder {
    #[inline]
    pub fn triggers(self, rules: &Rules) -> &[TriggerRule] {
        match self {
            Self::Template(template) => &rules.of(template).triggers,
            Self::Effect(effect) => &rules.of(effect).persistence.triggers,
        }
    }
}

impl EntityRef<'_> {
    /// Its template, and then its instances that are in action.
    #[inline]
    pub(crate) fn trigger_holders(self) -> impl Iterator<Item = TriggerHolder> {
        let effects =
            self.rules().grants_triggers.then(|| self.active_effects()).into_iter().flatten();
        [TriggerHolder::Template(self.template())]
            .into_iter()
            .chain(effects.map(TriggerHolder::Effect))
    }

    /// Whether one of its triggers is on any of these kinds.
    #[inline]
    pub(crate) fn has_trigger_on(self, kinds: impl Into<EventKinds>) -> bool {
        let kinds = kinds.into();
        self.template_rule().triggered.intersects(kinds)
            || self.rules().grants_triggers && is_granted_trigger(self.state, self.entity, kinds)
    }
}

#[inline(never)]
fn is_granted_trigger(state: &View, entity: Entity, kinds: EventKinds) -> bool {
    let holders = state.get(entity).into_iter().flat_map(EntityRef::trigger_holders);
    holders
        .flat_map(|holder| holder.triggers(state.definitions.rules()))
        .any(|trigger| kinds.contains(trigger.on))
}
