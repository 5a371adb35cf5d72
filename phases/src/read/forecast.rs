//! The odds of the damage that effects would do to one entity, if nothing changed meanwhile.

use std::cell::Cell;

use maniple_core::formula::damage::{Inputs, SourceValues, assess};
use maniple_core::formula::max;
use maniple_core::formula::odds::Odds;
use maniple_core::rules::{
    AreaRule, DamageRule, EffectRule, HitRule, Round, SourceValue, StageAction, StageRule, TimeRule,
};
use maniple_core::time::NEVER;
use maniple_core::{
    AttributeId, ChangeOp, DamageId, EffectId, Fault, NameSlot, ProjectileId, TagId,
};

use super::entity_ref::EntityRef;
use super::estimates::Setting;
use crate::state::rows::require;

/// Effects can lead to each other in more ways than a tooltip has time for.
const MOST_EFFECTS: u32 = 256;

/// Whom an effect is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Recipient {
    /// The victim. If it refuses the effect, that is a fault.
    Victim,
    /// The victim, as a follow-up.
    LaterVictim,
    /// The source or the ground, so that only an area or a projectile can reach the victim.
    Other,
}

pub(crate) struct Forecast<'a> {
    /// With none, a hit meets no defence.
    pub victim: Option<EntityRef<'a>>,
    /// The critical roll that the request gives.
    pub crit_roll: Option<f32>,
    pub visits: Cell<u32>,
    /// Why the victim would refuse an effect that it must accept.
    pub refusal: Cell<Option<Fault>>,
}

fn nothing() -> Result<Odds, Fault> {
    Ok(0.0.into())
}

impl Setting<'_> {
    /// The mean of a time.
    pub fn time(&self, time: &TimeRule) -> Result<u64, Fault> {
        Ok(time.nanoseconds(time.sampled.as_ref().map_or(Ok(0.0), |seconds| self.mean(seconds))?))
    }
}

impl Forecast<'_> {
    pub fn effects(
        &self,
        setting: &Setting,
        effects: &[NameSlot],
        recipient: Recipient,
    ) -> Result<Odds, Fault> {
        let rules = setting.state.definitions.rules();
        effects.iter().try_fold(0.0.into(), |sum: Odds, &name| {
            sum.plus(&self.effect(
                setting,
                rules.of(rules.resolve::<EffectId>(name)?),
                recipient,
            )?)
        })
    }

    /// Whether the victim passes `test`.
    fn admits(
        &self,
        recipient: Recipient,
        test: impl FnOnce(EntityRef) -> Result<(), Fault>,
    ) -> bool {
        let verdict = self.victim.filter(|_| recipient != Recipient::Other).map_or(Ok(()), test);
        if recipient == Recipient::Victim {
            self.refusal.set(self.refusal.get().or(verdict.err()));
        }
        verdict.is_ok()
    }

    fn effect(
        &self,
        setting: &Setting,
        rule: &EffectRule,
        recipient: Recipient,
    ) -> Result<Odds, Fault> {
        self.visits.set(self.visits.get() + 1);
        require(self.visits.get() <= MOST_EFFECTS, Fault::RecursionLimit)?;
        let is_open = |victim: EntityRef| {
            let waits = rule
                .shared_cooldown
                .as_ref()
                .is_some_and(|shared| victim.group_wait(shared.0, 0)[0] > 0);
            require(!waits, Fault::OnCooldown).and(victim.pass_immunities(rule))
        };
        if !self.admits(recipient, |victim| victim.pass_gate(&rule.gate))
            || !self.admits(later(recipient), is_open)
        {
            return nothing();
        }
        let mut own = setting.clone();
        for (param, magnitude) in &rule.params {
            own.params.push((*param, setting.odds(magnitude)?));
        }
        let recipient = if rule.persistence.zone { Recipient::Other } else { recipient };
        let applied = || {
            if rule.is_persistent() {
                self.instance(&own, rule, recipient)
            } else {
                self.body(&own, rule, recipient, 1.0)
            }
        };
        Odds::either(own.chance(&rule.when)?, applied, nothing)
    }

    /// One that never ends counts with one pulse.
    fn instance(
        &self,
        setting: &Setting,
        rule: &EffectRule,
        recipient: Recipient,
    ) -> Result<Odds, Fault> {
        let (persistence, recipient) = (&rule.persistence, later(recipient));
        let time = |least, sampled: &Option<_>| {
            setting.time(&TimeRule { least, sampled: sampled.clone() })
        };
        let stacks = persistence
            .stacking
            .as_ref()
            .and_then(|stacking| Some((stacking.stacks.as_ref()?, stacking.limit)));
        let stacks = stacks.map_or(Ok(1.0), |(stacks, limit)| {
            setting.mean(stacks).map(|stacks| (stacks as u16).min(limit).into())
        })?;
        let mut sum = self.effects(setting, &persistence.on_start, recipient)?;
        let duration = time(persistence.duration, &persistence.sampled_duration)?;
        if persistence.period.is_some() || persistence.sampled_period.is_some() {
            let period = time(persistence.period.unwrap_or(1), &persistence.sampled_period)?;
            let (pulses, rest) = if duration == NEVER {
                (1, 0)
            } else {
                (duration / period + u64::from(persistence.pulse_on_apply), duration % period)
            };
            sum = sum.plus(&self.body(setting, rule, recipient, stacks)?.repeated(pulses)?)?;
            if persistence.partial_pulse && rest > 0 {
                sum = sum.plus(&self.body(
                    setting,
                    rule,
                    recipient,
                    stacks * (rest as f64 / period as f64) as f32,
                )?)?;
            }
        }
        let mut ended = setting.clone();
        let values = [stacks, 0.0, 1.0].into_iter().chain(std::iter::repeat(0.0));
        ended.params.extend(persistence.end_params.iter().copied().zip(values.map(Odds::from)));
        sum.plus(&self.effects(
            &ended,
            if duration == NEVER { &[] } else { &persistence.on_end },
            recipient,
        )?)
    }

    fn body(
        &self,
        setting: &Setting,
        rule: &EffectRule,
        recipient: Recipient,
        weight: f32,
    ) -> Result<Odds, Fault> {
        let rules = setting.state.definitions.rules();
        let (mut sum, mut hit) = (nothing()?, nothing()?);
        if recipient != Recipient::Other {
            for change in rule
                .changes
                .iter()
                .filter(|change| change.op == ChangeOp::Add && rules.may_be_life(change.attribute))
            {
                sum = sum.plus(
                    &setting
                        .odds(&change.magnitude)?
                        .map(|amount| Ok(max(-amount * weight, 0.0)))?,
                )?;
            }
            hit = rule
                .damage
                .as_ref()
                .map_or_else(nothing, |hit| self.hit(setting, hit, recipient, weight))?;
        }
        if let Some(name) = rule.projectile {
            let mut launched = setting.clone();
            let projectile = rules.of(rules.resolve::<ProjectileId>(name)?);
            launched.params.extend(
                rules
                    .area_params()
                    .filter(|_| projectile.chain.is_some())
                    .map(|[.., hop]| (hop, 0.0.into())),
            );
            sum = sum.plus(&projectile.damage.as_ref().map_or_else(nothing, |hit| {
                self.hit(&launched, hit, Recipient::LaterVictim, 1.0)
            })?)?;
            sum =
                sum.plus(&self.effects(&launched, &projectile.effects, Recipient::LaterVictim)?)?;
        }
        let can_select = |area: &&AreaRule| !area.exclude_target || recipient == Recipient::Other;
        if let Some(area) = rule.area.as_ref().filter(can_select) {
            sum = sum.plus(&self.area(setting, area)?)?;
        }
        let mut after = setting.clone();
        let values = [hit.clone(), hit.clone(), 0.0.into(), hit.clone()]
            .into_iter()
            .chain(std::iter::repeat(0.0.into()));
        after.params.extend(rule.hit_params.iter().copied().zip(values));
        sum.plus(&hit)?.plus(&self.effects(&after, &rule.target_effects, later(recipient))?)
    }

    /// The victim is alone in it, at its centre.
    fn area(&self, setting: &Setting, area: &AreaRule) -> Result<Odds, Fault> {
        let mut within = setting.clone();
        let params = setting.state.definitions.rules().area_params().into_iter().flatten();
        within.params.extend(params.zip([0.0, 1.0, 0.0].map(Odds::from)));
        let Some(victim) = self.victim else {
            return self.effects(&within, &area.effects, Recipient::LaterVictim);
        };
        let team = area.filter.team.as_ref().map(|(team, own, relation)| {
            require_known(victim, *team)?;
            Ok(victim.is_related(*team, *relation, setting.mean(own)?))
        });
        let passes = team.unwrap_or(Ok(true))? && victim.pass_gate(&area.filter.gate).is_ok();
        let chance = if passes { within.chance(&area.when)? } else { 0.0 };
        Odds::either(
            chance,
            || self.effects(&within, &area.effects, Recipient::LaterVictim),
            nothing,
        )
    }

    fn hit(
        &self,
        setting: &Setting,
        hit: &HitRule,
        recipient: Recipient,
        weight: f32,
    ) -> Result<Odds, Fault> {
        let rules = setting.state.definitions.rules();
        let rule = rules.of(rules.resolve::<DamageId>(hit.definition)?);
        if let Some(victim) = self.victim {
            require_known(victim, rule.health)?;
        }
        let lands = |victim: EntityRef| {
            require(
                rule.allow_self || setting.parties[0] != Some(victim.entity),
                Fault::SelfDamage,
            )?;
            victim.pass_gate(&rule.gate)?;
            victim.state.read(victim.row, rule.health)?;
            require(!(rule.reject_dead && victim.is_dead()), Fault::TargetDead)
        };
        if !self.admits(recipient, lands) || !rules.may_be_life(rule.health) {
            return nothing();
        }
        let (source, penetration) =
            (source_values(setting, rule)?, setting.mean(&hit.penetration)?);
        let defence = self
            .victim
            .zip(rule.defence)
            .map_or(Ok(0.0), |(victim, defence)| victim.state.read(victim.row, defence))?;
        let amounts = setting.odds(&hit.amount)?;
        let assessed = |crit_roll| {
            amounts.map(|amount| {
                let inputs =
                    Inputs { amount: amount * weight, penetration, crit_roll, shield_bypass: 0.0 };
                let (assessment, is_finite) = assess(&rule.constants, &inputs, &source, defence);
                require(is_finite, Fault::NonFinite).and(Ok(assessment.final_damage))
            })
        };
        let mut damage = match (&hit.crit_roll, self.crit_roll) {
            (Some(roll), _) => setting
                .odds(roll)?
                .map(|roll| Ok(f32::from(roll.min(1.0) >= source.crit_chance.min(1.0))))?
                .and_then(assessed)?,
            (None, Some(roll)) => assessed(roll)?,
            (None, None) => {
                Odds::either(source.crit_chance.into(), || assessed(0.0), || assessed(1.0))?
            }
        };
        let Some(victim) = self.victim else { return Ok(damage) };
        let mut stages = Vec::from_iter(&rule.stages);
        victim.each_active_effect(
            |effect| !effect.wards.is_empty(),
            |effect| {
                let wards = rules
                    .of(effect)
                    .persistence
                    .wards
                    .iter()
                    .filter(|ward| ward.round == Round::Adjust);
                stages.extend(
                    wards
                        .filter(|ward| {
                            ward.shared_cooldown
                                .as_ref()
                                .is_none_or(|shared| victim.group_wait(shared.0, 0)[0] == 0)
                        })
                        .map(|ward| &ward.stage),
                );
            },
        );
        let mut choice = Ok(0.0);
        let damage_type = hit.type_by(|place| {
            choice = setting.mean(place);
            choice.unwrap_or(-1.0)
        });
        if setting.state.told().is_some() {
            choice?;
        }
        let has_force = damage.chance() > 0.0;
        for stage in stages.into_iter().filter(|stage| is_called_for(stage, victim, damage_type)) {
            let StageAction::Adjust(adjustment) = stage.action else { continue };
            damage = damage.and_then(|damage| {
                let odds = |magnitude| setting.odds_in_hit(magnitude, [damage, penetration]);
                let chance = stage
                    .when
                    .as_ref()
                    .map_or(Ok(1.0), |when| odds(when).map(|odds| odds.chance()))?;
                Odds::either(
                    chance,
                    || odds(&stage.by)?.map(|by| adjustment.apply(damage, by, has_force)),
                    || Ok(damage.into()),
                )
            })?;
        }
        Ok(damage)
    }
}

/// On a replica, an attribute that is missing may be hidden, so nothing follows from its absence.
fn require_known(unit: EntityRef, attribute: AttributeId) -> Result<(), Fault> {
    let is_known = unit.state.told().is_none() || unit.attribute(attribute).is_some();
    require(is_known, Fault::missing_attribute(attribute))
}

fn later(recipient: Recipient) -> Recipient {
    if recipient == Recipient::Victim { Recipient::LaterVictim } else { recipient }
}

fn source_values(setting: &Setting, rule: &DamageRule) -> Result<SourceValues, Fault> {
    let [power, crit_chance, crit_multiplier] = rule.source_values.map(|value| match value {
        SourceValue::Constant(constant) => Ok(constant),
        SourceValue::Attribute(attribute) => setting.state.read(
            setting.state.source_row(setting.parties[0].ok_or(Fault::SourceRequired)?)?,
            attribute,
        ),
    });
    Ok(SourceValues { power: power?, crit_chance: crit_chance?, crit_multiplier: crit_multiplier? })
}

fn is_called_for(stage: &StageRule, victim: EntityRef, damage_type: Option<TagId>) -> bool {
    let is_against = |pairs: &Vec<_>| {
        pairs.iter().any(|&(own, bit)| Some(own) == damage_type && victim.has_bit(bit))
    };
    stage
        .damage_type
        .is_none_or(|query| damage_type.is_some_and(|own| victim.rules().tags.matches(query, own)))
        && stage.against.as_ref().is_none_or(is_against)
}
