//! What an activation would cost and do.

use std::cell::Cell;
use std::time::Duration;

use maniple_archetypes::FloatMode;
use maniple_core::formula::damage::NO_ROLL;
use maniple_core::formula::max;
use maniple_core::formula::odds::Odds;
use maniple_core::rules::{AbilityRule, EffectLists};
use maniple_core::{AttributeId, Error, Estimate, Fault};

use crate::plan::activation::settled;
use crate::read::estimates::Setting;
use crate::read::forecast::{Forecast, Recipient};
use crate::requests::abilities::Activate;
use crate::state::grants::name_of;
use crate::state::view::View;

/// What an activation would come to now. A time that rolls is given as its mean.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Preview {
    /// Why it would be refused, if it would. A replica gives only a reason that it knows.
    pub refusal: Option<Error>,
    /// What it would cost, in the order of the definition.
    pub costs: Vec<(AttributeId, f32)>,
    /// Its range, if it has one.
    pub range: Option<f32>,
    /// How long its cast would take.
    pub cast_time: Duration,
    /// The longer of the two cooldowns that it would start.
    pub cooldown: Duration,
    /// The damage to its target in all, with its projectiles and pulses, before any shield. With no target it
    /// meets no defence. It is `None` if a formula needs a value that is missing, such as the target's.
    pub damage: Option<Estimate>,
}

impl View {
    /// What `activation` would cost and do, whether or not it would be refused. It changes nothing, and rolls nothing.
    ///
    /// # Errors
    /// `definition_changed`, `stale_source`, or the fault of a formula for a cost, the range or a time.
    pub fn preview(&self, activation: &Activate) -> Result<Preview, Error> {
        let may_be_hidden =
            |refusal: &Error| self.told().is_some() && is_for_want_of_value(refusal.fault());
        let refusal = self.can_activate(activation).err().filter(|refusal| !may_be_hidden(refusal));
        let _mode = FloatMode::standard();
        work_out(self, &settled(self, activation), refusal).map_err(|fault| self.explain(fault))
    }
}

fn work_out(state: &View, activation: &Activate, refusal: Option<Error>) -> Result<Preview, Fault> {
    let (&Activate { source, ability, target, crit_roll, ref context }, rules) =
        (activation, state.definitions.rules());
    let (rule, caster) = (rules.current(ability)?, state.get(source).ok_or(Fault::StaleSource)?);
    let contexts = [context.as_ref(), caster.grant_params(name_of(rules, ability))]
        .map(|context| context.map(|context| &**context));
    let setting = Setting { state, parties: [Some(source), target], contexts, params: Vec::new() };
    let forecast = Forecast {
        victim: target.and_then(|target| state.get(target)),
        crit_roll: Some(crit_roll).filter(|&roll| roll != NO_ROLL),
        visits: Cell::new(0),
        refusal: Cell::new(None),
    };
    let damage = damage_of(&forecast, &setting, rule).ok().map(|odds| odds.estimate());
    let amount = |magnitude| setting.mean(magnitude).map(|amount| max(amount, 0.0));
    let shared = rule.shared_cooldown.as_ref().map_or(Ok(0), |shared| setting.time(&shared.1))?;
    Ok(Preview {
        refusal: refusal.or_else(|| forecast.refusal.get().map(|fault| state.explain(fault))),
        costs: rule
            .costs
            .iter()
            .map(|(attribute, cost)| Ok((*attribute, amount(cost)?)))
            .collect::<Result<_, Fault>>()?,
        range: rule.range.as_ref().map(amount).transpose()?,
        cast_time: Duration::from_nanos(setting.time(&rule.cast_time)?),
        cooldown: Duration::from_nanos(setting.time(&rule.cooldown)?.max(shared)),
        damage,
    })
}

/// On a replica, that value may be hidden.
pub(super) fn is_for_want_of_value(fault: Fault) -> bool {
    matches!(fault, Fault::MissingAttribute { .. } | Fault::MissingParam { .. })
}

fn damage_of(forecast: &Forecast, setting: &Setting, rule: &AbilityRule) -> Result<Odds, Fault> {
    let is_on_ground = rule.is_on_ground(setting.parties[1].is_some());
    let aimed_at = |recipient| if is_on_ground { Recipient::Other } else { recipient };
    let of_lists = |lists: &EffectLists, recipient| {
        let (own, theirs) = lists.effects.split_at(lists.on_source);
        let on_target = forecast.effects(setting, theirs, aimed_at(recipient))?;
        on_target.plus(&forecast.effects(setting, own, Recipient::Other)?)
    };
    let optional =
        forecast.effects(setting, &rule.optional_effects, aimed_at(Recipient::LaterVictim))?;
    let sum = of_lists(&rule.effects, Recipient::Victim)?.plus(&optional)?;
    let Some(channel) = &rule.channel else { return Ok(sum) };
    let pulses = setting.time(&channel.duration)? / setting.time(&channel.period)?;
    sum.plus(&of_lists(&channel.effects, Recipient::LaterVictim)?.repeated(pulses)?)
}
