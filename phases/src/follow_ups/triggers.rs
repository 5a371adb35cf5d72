//! Matching a committed transaction's events against triggers.

use maniple_core::rules::{RuleId, Rules, Subject, TriggerRule};
use maniple_core::{EffectId, Entity, EventData, EventKind, Party, TagId, TemplateId, Whose};

use super::FollowUp;
use crate::transaction::{Journal, Transaction};
use crate::{EntityRef, View};

/// Whose list a trigger is in.
#[derive(Clone, Copy)]
enum Holder {
    Template(TemplateId),
    Effect(EffectId),
}

impl Holder {
    fn triggers(self, rules: &Rules) -> &[TriggerRule] {
        match self {
            Self::Template(template) => &rules.of(template).triggers,
            Self::Effect(effect) => &rules.of(effect).persistence.triggers,
        }
    }
}

/// A trigger that has matched.
pub(super) struct Firing {
    holder: Holder,
    place: u16,
    pub chain: bool,
    pub owner: Entity,
    pub other: Option<Entity>,
    pub values: [f32; 7],
}

impl Firing {
    pub fn rule<'a>(&self, rules: &'a Rules) -> &'a TriggerRule {
        &self.holder.triggers(rules)[usize::from(self.place)]
    }
}

/// An event as triggers see it.
struct Occurrence {
    kind: EventKind,
    target: Option<Entity>,
    source: Option<Entity>,
    subject: Option<Subject>,
    damage_type: Option<TagId>,
    values: [f32; 7],
}

impl Occurrence {
    fn change(kind: EventKind, entity: Entity, subject: Subject, [old, new]: [f32; 2]) -> Self {
        let values = [old, new, 0.0, 0.0, 0.0, 0.0, 0.0];
        Self {
            kind,
            target: Some(entity),
            source: None,
            subject: Some(subject),
            damage_type: None,
            values,
        }
    }

    fn of(event: &EventData, rules: &Rules) -> Option<Self> {
        fn name<I: RuleId>(rules: &Rules, id: I) -> Option<Subject> {
            I::registry(rules).slot(id.version()).map(Subject::Name)
        }
        let (mut target, mut damage_type, mut values) = (event.entity(), None, [0.0; 7]);
        let (source, subject) = match event {
            EventData::DamageApplied(hit) => {
                let [critical, killed] = [hit.critical, hit.killed].map(f32::from);
                values = [
                    hit.requested,
                    hit.final_damage,
                    hit.shield_damage,
                    hit.health_damage,
                    hit.overkill,
                    critical,
                    killed,
                ];
                damage_type = hit.damage_type;
                (hit.source, name(rules, hit.definition))
            }
            EventData::EntityKilled(kill) => (kill.source, name(rules, kill.definition)),
            EventData::EffectExecuted(event) => (event.source, name(rules, event.effect)),
            EventData::EffectApplied(event) => (event.source, name(rules, event.effect)),
            EventData::EffectRemoved(event) => (None, name(rules, event.effect)),
            EventData::EntitySpawned(_) => (None, None),
            EventData::AbilityCommitted(lifecycle) => {
                target = lifecycle.target;
                (Some(lifecycle.entity), name(rules, lifecycle.ability))
            }
            _ => return None,
        };
        Some(Self { kind: event.kind(), target, source, subject, damage_type, values })
    }

    fn fits(&self, trigger: &TriggerRule, rules: &Rules) -> bool {
        let subject_fits = match (trigger.subject, self.subject) {
            (Some(Subject::Tag(query)), Some(Subject::Tag(tag))) => rules.tags.matches(query, tag),
            (wanted, subject) => wanted.is_none() || wanted == subject,
        };
        let type_fits = |query| {
            self.damage_type.is_some_and(|damage_type| rules.tags.matches(query, damage_type))
        };
        trigger.on == self.kind && subject_fits && trigger.damage_type.is_none_or(type_fits)
    }

    fn fire(&self, state: &View, rules: &Rules, follow_ups: &mut Vec<FollowUp>) {
        for (whose, owner, other) in
            [(Whose::Target, self.target, self.source), (Whose::Source, self.source, self.target)]
        {
            let Some(unit) = owner.and_then(|owner| state.get(owner)) else { continue };
            let party = |party| if party == Party::Owner { owner } else { other };
            for holder in unit.trigger_holders() {
                for (place, trigger) in (0..).zip(holder.triggers(rules)) {
                    let Some(target) = party(trigger.to)
                        .filter(|_| trigger.whose == whose && self.fits(trigger, rules))
                    else {
                        continue;
                    };
                    let firing = Some(Firing {
                        holder,
                        place,
                        chain: trigger.chain,
                        owner: unit.entity,
                        other,
                        values: self.values,
                    });
                    let (effect, source) = (trigger.effect, party(trigger.credit));
                    follow_ups.push(FollowUp {
                        effect,
                        target,
                        source,
                        crit_roll: 1.0,
                        ability: None,
                        context: None,
                        firing,
                    });
                }
            }
        }
    }
}

impl EntityRef<'_> {
    fn trigger_holders(self) -> impl Iterator<Item = Holder> {
        let granting = self
            .rules()
            .grants_triggers
            .then(|| self.state.effects.instances.iter(self.entity.index()));
        let in_action = granting
            .into_iter()
            .flatten()
            .filter(move |&(node, _)| !self.state.suspended.contains(node));
        [Holder::Template(self.template())]
            .into_iter()
            .chain(in_action.map(|(_, instance)| Holder::Effect(instance.effect())))
    }
}

impl View {
    /// Whether a hit that kills no one could fire a trigger of `entity`'s.
    #[inline(never)]
    pub(crate) fn is_triggered_by_hits(&self, rules: &Rules, entity: Entity) -> bool {
        let mut triggers = self
            .get(entity)
            .into_iter()
            .flat_map(EntityRef::trigger_holders)
            .flat_map(|holder| holder.triggers(rules));
        triggers.any(|trigger| {
            matches!(trigger.on, EventKind::DamageApplied | EventKind::AttributeChanged)
        })
    }
}

impl Transaction<'_> {
    #[inline(never)]
    pub fn match_triggers(&mut self) {
        let (Journal { attributes, tags, events, follow_ups, .. }, rules) =
            (&mut *self.journal, self.rules);
        let attributes =
            attributes.iter().filter(|change| change.old != change.new).map(|change| {
                Occurrence::change(
                    EventKind::AttributeChanged,
                    change.entity,
                    Subject::Attribute(change.attribute),
                    [change.old, change.new],
                )
            });
        let tags = tags.iter().filter(|change| change.old != change.new).map(|change| {
            Occurrence::change(
                EventKind::TagChanged,
                change.entity,
                Subject::Tag(change.tag),
                [change.old as f32, change.new as f32],
            )
        });
        let others = events.iter().filter_map(|event| Occurrence::of(&event.data, rules));
        for occurrence in attributes
            .chain(tags)
            .chain(others)
            .filter(|occurrence| rules.triggered.contains(occurrence.kind))
        {
            occurrence.fire(self.state, rules, follow_ups);
        }
    }
}
