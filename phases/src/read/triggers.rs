//! Which triggers an entity has.

use maniple_core::rules::{Rules, TriggerRule};
use maniple_core::{EffectId, EventKinds, TemplateId};

use super::entity_ref::EntityRef;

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
    /// Visits its template, and then its instances that are in action.
    #[inline(always)]
    pub(crate) fn each_trigger_holder(self, mut visit: impl FnMut(TriggerHolder)) {
        visit(TriggerHolder::Template(self.template()));
        if self.rules().grants_triggers {
            self.each_active_effect(
                |effect| !effect.triggers.is_empty(),
                |effect| visit(TriggerHolder::Effect(effect)),
            );
        }
    }

    /// Whether one of its triggers is on any of these kinds.
    pub(crate) fn has_trigger_on(self, kinds: impl Into<EventKinds>) -> bool {
        let (kinds, mut has_one) = (kinds.into(), false);
        self.each_trigger_holder(|holder| {
            has_one |=
                holder.triggers(self.rules()).iter().any(|trigger| kinds.contains(trigger.on))
        });
        has_one
    }
}
