//! What only a persistent effect has.

use super::check::{count, list, not_negative, optional, whole};
use super::steps::sampled;
use super::trigger::END_VALUES;
use super::{MagnitudeRule, ModifierRule, Reroll, Review, Rules, TimeRule, TriggerRule, WardRule};
use crate::definition_error::{At, Checked, require};
use crate::{
    AtLimit, EffectDefinition, NameSlot, ParamId, Span, StackBy, StackExpiry, Stacking, TagId,
    TagList, time,
};

#[derive(Clone, Debug)]
pub struct StackingRule {
    pub by: StackBy,
    pub limit: u16,
    pub refresh_duration: bool,
    pub reset_period: bool,
    pub at_limit: AtLimit,
    /// The most time that applications can build up, if they add to it.
    pub extend: Option<TimeRule>,
    pub expiry: StackExpiry,
    pub overflow: Vec<NameSlot>,
    pub stacks: Option<MagnitudeRule>,
}

impl StackingRule {
    fn compile(authored: &Stacking, rules: &mut Rules) -> Checked<Self> {
        let Stacking { by, refresh_duration, reset_period, at_limit, expiry, .. } = *authored;
        let rejects = at_limit == AtLimit::Reject;
        require(!rejects || authored.overflow.is_empty(), "a rejected application has no overflow")
            .at("overflow")?;
        let extend = optional(&authored.extend, |most| match most {
            Span::Infinite => Ok(TimeRule { least: time::LATEST, sampled: None }),
            _ => TimeRule::compile(most, 1, rules),
        });
        Ok(Self {
            by,
            limit: count(authored.limit).at("limit")?,
            refresh_duration,
            reset_period,
            at_limit,
            extend: extend.at("extend")?,
            expiry,
            overflow: rules.effect_slots(&authored.overflow).at("overflow")?,
            stacks: None,
        })
    }
}

/// An instant effect's is empty, but for its `classes`.
#[derive(Clone, Debug)]
pub struct Persistence {
    /// [`time::NEVER`] if it is infinite, 1 if it is sampled, and 0 for an instant effect.
    pub duration: u64,
    pub sampled_duration: Option<MagnitudeRule>,
    /// `None` also if it is sampled.
    pub period: Option<u64>,
    pub sampled_period: Option<MagnitudeRule>,
    pub pulse_on_apply: bool,
    pub pulse_blocks: TagList,
    pub modifiers: Vec<ModifierRule>,
    pub grants: Vec<TagId>,
    pub classes: Vec<TagId>,
    pub stacking: Option<StackingRule>,
    pub suspended_by: TagList,
    pub immune_to: Vec<TagId>,
    pub triggers: Vec<TriggerRule>,
    pub outlasts_death: bool,
    pub reroll: Option<Reroll>,
    pub zone: bool,
    pub on_start: Vec<NameSlot>,
    pub on_end: Vec<NameSlot>,
    /// The parameter for each of the values that those get.
    pub end_params: Vec<ParamId>,
    pub strength: Option<MagnitudeRule>,
    /// An instance's value of it is what is left.
    pub shield: Option<MagnitudeRule>,
    pub wards: Vec<WardRule>,
    pub priority: i32,
    pub abilities: Vec<NameSlot>,
    pub partial_pulse: bool,
    pub review: Option<Review>,
    /// Whether an application is more than a stack of one on the instance that it matches.
    pub joins_by_rule: bool,
    /// Whether nothing but its event comes of an instance's end.
    pub is_inert: bool,
}

impl Persistence {
    pub(super) fn compile(
        authored: &EffectDefinition,
        rules: &mut Rules,
        captured: &mut u16,
    ) -> Checked<Self> {
        let duration = match &authored.duration {
            None => TimeRule::default(),
            Some(Span::Infinite) => TimeRule { least: time::NEVER, sampled: None },
            Some(duration) => TimeRule::compile(duration, 1, rules).at("duration")?,
        };
        let stacking =
            optional(&authored.stacking, |stacking| StackingRule::compile(stacking, rules))
                .at("stacking")?;
        let modifiers =
            list(&authored.modifiers, |modifier| ModifierRule::compile(modifier, rules, captured));
        let period = optional(&authored.period, |period| TimeRule::compile(period, 1, rules))
            .at("period")?;

        let persistence = Self {
            duration: duration.least,
            sampled_duration: duration.sampled,
            period: period
                .as_ref()
                .filter(|period| period.sampled.is_none())
                .map(|period| period.least),
            sampled_period: period.and_then(|period| period.sampled),
            pulse_on_apply: authored.pulse_on_apply,
            modifiers: modifiers.at("modifiers")?,
            pulse_blocks: rules.tag_list(&authored.pulse_blocks).at("pulse_blocks")?,
            grants: rules.tag_ids(&authored.grants).at("grants")?,
            classes: rules.tag_ids(&authored.classes).at("classes")?,
            stacking,
            suspended_by: rules.tag_list(&authored.suspended_by).at("suspended_by")?,
            immune_to: rules.tag_ids(&authored.immune_to).at("immune_to")?,
            triggers: TriggerRule::compile_all(&authored.triggers, rules)?,
            outlasts_death: authored.outlasts_death,
            reroll: None,
            zone: authored.zone,
            on_start: rules.effect_slots(&authored.on_start).at("on_start")?,
            on_end: rules.effect_slots(&authored.on_end).at("on_end")?,
            end_params: rules.event_params(if authored.on_end.is_empty() {
                &[]
            } else {
                &END_VALUES
            })?,
            strength: None,
            shield: None,
            wards: WardRule::compile_all(authored, rules)?,
            priority: authored.priority,
            abilities: list(&authored.abilities, |name| rules.slot_in(&rules.abilities, name))
                .at("abilities")?,
            partial_pulse: authored.partial_pulse,
            review: None,
            joins_by_rule: authored.zone
                || authored.strength.is_some()
                || authored.stacking.as_ref().is_some_and(|stacking| {
                    stacking.stacks.is_some() || stacking.expiry == StackExpiry::Each
                }),
            is_inert: authored.grants.is_empty()
                && authored.modifiers.is_empty()
                && authored.on_end.is_empty()
                && !authored.partial_pulse,
        };
        let suspends = |&grant| {
            persistence.suspended_by.tags.iter().any(|&query| rules.tags.matches(query, grant))
        };
        require(!persistence.grants.iter().any(suspends), "the effect would suspend itself")
            .at("grants")?;
        rules.heeds_tags |= !authored.suspended_by.is_empty();
        rules.has_immunities |= !authored.immune_to.is_empty();
        rules.grants_triggers |= !authored.triggers.is_empty();
        Ok(persistence)
    }

    /// Gives its times their places.
    pub(super) fn keep_times(&mut self, captured: &mut u16) {
        let extend = self.stacking.as_mut().and_then(|stacking| stacking.extend.as_mut());
        let times = [&mut self.sampled_duration, &mut self.sampled_period];
        for time in times.into_iter().chain(extend.map(|most| &mut most.sampled)) {
            *time = time.take().map(|seconds| seconds.kept_at(captured));
        }
    }

    pub(super) fn times(&self) -> impl Iterator<Item = &MagnitudeRule> {
        let extend = self
            .stacking
            .iter()
            .flat_map(|stacking| &stacking.extend)
            .flat_map(|most| &most.sampled);
        self.sampled_duration.iter().chain(&self.sampled_period).chain(extend)
    }

    /// Compiles what is sampled after the body, and then its review.
    pub(super) fn finish(
        &mut self,
        authored: &EffectDefinition,
        rules: &mut Rules,
        captured: &mut u16,
    ) -> Checked<()> {
        if let Some((rule, authored)) = self.stacking.as_mut().zip(authored.stacking.as_ref()) {
            rule.stacks =
                sampled(("stacks", &authored.stacks), whole(1, u16::MAX), rules, captured)
                    .at("stacking")?;
        }
        self.strength = sampled(("strength", &authored.strength), Ok, rules, captured)?;
        self.shield = optional(&authored.shield, |amount| {
            Ok(MagnitudeRule::compile(amount, rules)?.checked(not_negative)?.variable_at(captured))
        })
        .at("shield")?;
        self.review = Review::compile(authored, self, rules)?;
        Ok(())
    }

    pub(super) fn last_numbers(&self) -> impl Iterator<Item = &MagnitudeRule> {
        self.stacking
            .iter()
            .flat_map(|stacking| &stacking.stacks)
            .chain(&self.strength)
            .chain(&self.shield)
    }

    /// The strength of an application that captured these values.
    pub fn strength_of(&self, captured: &[f32]) -> Option<f32> {
        self.strength.as_ref().map(|strength| strength.value(captured))
    }

    /// What is left of the shield of an instance with these values.
    pub fn shield_of(&self, captured: &[f32]) -> Option<f32> {
        self.shield.as_ref().map(|shield| crate::formula::max(shield.value(captured), 0.0))
    }

    /// The duration of an application that captured these values.
    #[inline(always)]
    pub fn duration_of(&self, captured: &[f32]) -> u64 {
        self.sampled_duration
            .as_ref()
            .map_or(self.duration, |seconds| time::from_sample(seconds.value(captured), 1))
    }

    /// The period of an application that captured these values.
    #[inline(always)]
    pub fn period_of(&self, captured: &[f32]) -> Option<u64> {
        self.period
            .or_else(|| Some(time::from_sample(self.sampled_period.as_ref()?.value(captured), 1)))
    }
}
