//! Events as triggers see them.

use maniple_core::rules::{RuleId, Rules, Subject, TriggerRule};
use maniple_core::{EffectId, Entity, EventData, EventKind, RemovalReason, TagId};

use crate::log::hits::LoggedHit;

pub(crate) struct Occurrence {
    pub kind: EventKind,
    pub target: Option<Entity>,
    pub source: Option<Entity>,
    subject: Option<Subject>,
    damage_type: Option<TagId>,
    pub values: [f32; 7],
    /// Whether it is its target's death, or the end of an instance by that death.
    pub is_death: bool,
    /// The effect of the instance that was removed, if its triggers were in action.
    pub removed: Option<EffectId>,
}

pub(super) fn name<I: RuleId>(rules: &Rules, id: I) -> Option<Subject> {
    I::registry(rules).held_slot(id.version()).map(Subject::Name)
}

impl Occurrence {
    pub fn of_change(
        kind: EventKind,
        entity: Entity,
        subject: Subject,
        [old, new]: [f32; 2],
    ) -> Self {
        let values = [old, new, 0.0, 0.0, 0.0, 0.0, 0.0];
        Self {
            kind,
            target: Some(entity),
            source: None,
            subject: Some(subject),
            damage_type: None,
            values,
            is_death: false,
            removed: None,
        }
    }

    #[inline(always)]
    pub fn of_hit(rules: &Rules, hit: &LoggedHit) -> Self {
        let [critical, killed] = [hit.critical(), hit.killed()].map(f32::from);
        let values = [
            hit.requested(),
            hit.final_damage(),
            hit.shield_damage(),
            hit.health_damage(),
            hit.overkill(),
            critical,
            killed,
        ];
        let (target, subject) = (Some(hit.target()), name(rules, hit.definition()));
        Self {
            kind: EventKind::DamageApplied,
            target,
            source: hit.source(),
            subject,
            damage_type: hit.damage_type(),
            values,
            is_death: false,
            removed: None,
        }
    }

    /// For any other kind that a trigger can be on.
    pub fn of_event(rules: &Rules, event: &EventData) -> Self {
        let mut target = event.entity();
        let (source, subject) = match event {
            EventData::EntityKilled(kill) => (kill.source, name(rules, kill.definition)),
            EventData::EffectExecuted(event) => (event.source, name(rules, event.effect)),
            EventData::EffectApplied(event) => (event.source, name(rules, event.effect)),
            EventData::EffectRemoved(event) => (None, name(rules, event.effect)),
            EventData::EntitySpawned(_) => (None, None),
            EventData::AbilityCommitted(lifecycle) => {
                target = lifecycle.target;
                (Some(lifecycle.entity), name(rules, lifecycle.ability))
            }
            _ => unreachable!("no trigger can be on this kind"),
        };
        let is_death = match event {
            EventData::EffectRemoved(event) => event.reason == RemovalReason::Died,
            _ => event.kind() == EventKind::EntityKilled,
        };
        Self {
            kind: event.kind(),
            target,
            source,
            subject,
            damage_type: None,
            values: [0.0; 7],
            is_death,
            removed: None,
        }
    }

    #[inline]
    pub fn fits(&self, trigger: &TriggerRule, rules: &Rules) -> bool {
        let subject_fits = || match (trigger.subject, self.subject) {
            (Some(Subject::Tag(query)), Some(Subject::Tag(tag))) => rules.tags.matches(query, tag),
            (wanted, subject) => wanted.is_none() || wanted == subject,
        };
        let type_fits = |query| {
            self.damage_type.is_some_and(|damage_type| rules.tags.matches(query, damage_type))
        };
        trigger.on == self.kind && subject_fits() && trigger.damage_type.is_none_or(type_fits)
    }
}
