use super::check::{list, optional};
use super::{MagnitudeRule, Rules};
use crate::definition_error::{At, Checked, require};
use crate::formula::code::Reading;
use crate::kind::Kind;
use crate::{
    AttributeId, DefinitionProblem, EventKind, NameSlot, ParamId, Party, TagId, Trigger, Whose,
};

/// The first seven are a hit's, and the last two a change's.
pub(super) const EVENT_VALUES: [&str; 9] = [
    "requested",
    "final",
    "shield_damage",
    "health_damage",
    "overkill",
    "critical",
    "killed",
    "old",
    "new",
];

pub(super) const HIT_VALUES: &[&str] = EVENT_VALUES.split_at(7).0;

/// What an instance's `on_end` is given: its stacks and its shield, and then 1 or 0 for each reason.
pub(super) const END_VALUES: [&str; 9] = [
    "stacks",
    "shield",
    "expired",
    "removed",
    "cancelled",
    "overflowed",
    "died",
    "spent",
    "lapsed",
];

/// The values that a trigger on this kind of event gets.
pub(crate) fn values_of(on: EventKind) -> &'static [&'static str] {
    match on {
        EventKind::DamageApplied => HIT_VALUES,
        EventKind::AttributeChanged | EventKind::TagChanged => &EVENT_VALUES[7..],
        _ => &[],
    }
}

/// What an event is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A damage definition, an effect or an ability.
    Name(NameSlot),
    Attribute(AttributeId),
    Tag(TagId),
}

#[derive(Clone, Debug)]
pub struct TriggerRule {
    pub on: EventKind,
    pub whose: Whose,
    pub subject: Option<Subject>,
    pub damage_type: Option<TagId>,
    pub when: Option<MagnitudeRule>,
    pub effect: NameSlot,
    pub to: Party,
    pub credit: Party,
    pub chain: bool,
    /// The parameter for each of the event's values.
    pub params: Vec<ParamId>,
}

impl TriggerRule {
    pub(super) fn compile_all(authored: &[Trigger], rules: &mut Rules) -> Checked<Vec<Self>> {
        list(authored, |trigger| Self::compile(trigger, rules)).at("triggers")
    }

    pub(super) fn compile(authored: &Trigger, rules: &mut Rules) -> Checked<Self> {
        let Trigger { on, whose, to, credit, chain, .. } = *authored;
        let (kind, has_source) = match on {
            EventKind::DamageApplied => (Some(Kind::Damage), true),
            EventKind::EntityKilled => (Some(Kind::Damage), true),
            EventKind::EffectExecuted | EventKind::EffectApplied => (Some(Kind::Effect), true),
            EventKind::EffectRemoved => (Some(Kind::Effect), false),
            EventKind::EntitySpawned => (None, false),
            EventKind::AttributeChanged => (Some(Kind::Attribute), false),
            EventKind::TagChanged => (Some(Kind::Tag), false),
            EventKind::AbilityCommitted => (Some(Kind::Ability), true),
            _ => {
                let reason = "a trigger can be on damage_applied, entity_killed, effect_executed, effect_applied, \
                    effect_removed, entity_spawned, attribute_changed, tag_changed or ability_committed";
                return Err(DefinitionProblem::invalid(reason).into()).at("on");
            }
        };
        for (key, plain) in [
            ("whose", whose == Whose::Target),
            ("to", to == Party::Owner),
            ("credit", credit == Party::Owner),
        ] {
            require(plain || has_source, "this event has only one party").at(key)?;
        }
        require(
            authored.damage_type.is_none() || on == EventKind::DamageApplied,
            "only a hit has a type",
        )
        .at("type")?;
        let subject = optional(&authored.name, |name| match kind {
            Some(Kind::Damage) => Ok(Subject::Name(rules.damage.find(name)?.0)),
            // These may come later in a set, where their names are already there.
            Some(Kind::Effect) => rules
                .effects
                .slot_named(name)
                .map_or_else(|| Ok(rules.effects.find(name)?.0), Ok)
                .map(Subject::Name),
            Some(Kind::Ability) => rules
                .abilities
                .slot_named(name)
                .map_or_else(|| Ok(rules.abilities.find(name)?.0), Ok)
                .map(Subject::Name),
            Some(Kind::Attribute) => rules.attribute(name).map(Subject::Attribute),
            Some(_) => rules.tag(name).map(Subject::Tag),
            None => Err(DefinitionProblem::invalid("this event is about no name").into()),
        });
        let rule = Self {
            on,
            whose,
            subject: subject.at("name")?,
            damage_type: optional(&authored.damage_type, |name| rules.tag(name)).at("type")?,
            when: optional(&authored.when, |when| MagnitudeRule::compile(when, rules))
                .at("when")?,
            effect: rules.effect_slot(&authored.effect).at("effect")?,
            to,
            credit,
            chain,
            params: rules.event_params(values_of(on))?,
        };
        for reading in rule.when.iter().flat_map(MagnitudeRule::readings) {
            if let Reading::Param(param) | Reading::Area(param) = reading {
                let name = rules.params.name(param.to_bits()).map_or("", |name| name);
                require(
                    rule.params.contains(&param),
                    &format!("the event {on} has no value `{name}`"),
                )
                .at("when")?;
            }
        }
        rules.triggered = rules.triggered | on;
        rules.triggered_as[whose as usize] = rules.triggered_as[whose as usize] | on;
        Ok(rule)
    }
}

impl Rules {
    pub(super) fn event_params(&mut self, values: &[&str]) -> Checked<Vec<ParamId>> {
        list(values, |value| self.params.intern(&format!("event.{value}")).map(ParamId::from_bits))
    }
}
