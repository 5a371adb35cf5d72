//! One hit as a step of a transaction, with its kill.

use std::sync::Arc;

use maniple_core::formula::attribute::Bounds;
use maniple_core::formula::damage::{Assessment, Inputs, Landing, land};
use maniple_core::rules::{DamageRule, HitRule, Rules};
use maniple_core::{
    AttributeId, Cause, Context, DamageOutcome, DeathId, DeathResult, Entity, EntityKilled,
    EventData, EventKind, Fault, StageOutcome, TagId,
};

use super::BareHit;
use super::columns::{AssessedHit, LoneHit};
use super::rule::{
    Places, admit, first_missing, pass_health, pass_tags, place, plain_outcome, work_out,
};
use crate::state::captures::CapturedHit;
use crate::transaction::Transaction;
use crate::{CapturedSource, View};

/// A hit and all that comes with it.
pub(crate) struct Strike<'a> {
    pub rule: &'a DamageRule,
    pub hit: BareHit,
    pub captured: Option<&'a CapturedSource>,
    pub context: Option<&'a Arc<Context>>,
    pub damage_type: Option<TagId>,
    pub cause: Cause,
}

impl<'a> Strike<'a> {
    /// The hit of an effect or a projectile.
    #[inline(always)]
    pub fn captured(
        rules: &'a Rules,
        (authored, [amount, penetration, shield_bypass]): (&HitRule, [f32; 3]),
        captured: &'a CapturedHit,
        target: Entity,
        mut cause: Cause,
    ) -> Self {
        let CapturedHit { source, crit_roll, ability, context } = captured;
        let inputs = Inputs { amount, penetration, crit_roll: *crit_roll, shield_bypass };
        cause.ability = *ability;
        let hit = BareHit::new(source.definition, target, source.entity, inputs);
        Self {
            rule: rules.of(source.definition),
            hit,
            captured: Some(source),
            context: context.as_ref(),
            damage_type: authored.damage_type,
            cause,
        }
    }

    /// The value of one of the source's attributes that was captured with it.
    #[inline]
    pub fn carried(&self, attribute: AttributeId) -> Option<f32> {
        let captured = self.captured?;
        let place = self.rule.carry.iter().position(|&carried| carried == attribute)?;
        Some(captured.carried[place]).filter(|value| value.is_finite())
    }

    #[inline(always)]
    pub(super) fn full_cause(&self) -> Cause {
        let mut cause = self.cause.clone();
        cause.ability = cause.ability.or(self.context.and_then(|context| context.ability));
        cause
    }
}

/// What a hit did.
#[derive(Clone)]
pub(crate) struct Struck {
    pub(super) assessment: Assessment,
    pub(super) landing: Landing,
    pub(super) stages: Option<Arc<Vec<StageOutcome>>>,
    death_tag_added: bool,
    death: (DeathResult, Option<DeathId>),
}

impl Struck {
    #[inline(always)]
    pub fn outcome(&self, state: &View, strike: &Strike) -> DamageOutcome {
        let BareHit { target, source, .. } = strike.hit;
        let mut outcome = plain_outcome(
            strike.rule,
            (strike.hit.definition(), target, source),
            &self.assessment,
            &self.landing,
        );
        outcome.death_tag_added = self.death_tag_added;
        (outcome.death, outcome.death_id) = self.death;
        let named_actor = strike.context.and_then(|context| context.source_actor);
        outcome.source_actor = named_actor.or_else(|| state.actors.actor(source?));
        outcome.target_actor = state.actors.actor(target);
        (outcome.damage_type, outcome.stages) = (strike.damage_type, self.stages.clone());
        outcome.cause = strike.full_cause();
        outcome.context = strike.context.cloned();
        outcome
    }
}

impl Transaction<'_> {
    /// Deals the hit of an effect or a projectile.
    #[inline(never)]
    pub fn strike_captured(&mut self, strike: &Strike) -> Result<(), Fault> {
        self.strike(strike, false, |_, _| ())
    }

    /// `screened` says that the policies have already let this hit pass. `result` takes what the caller
    /// wants, since a copy of it all would wait for every store before it.
    #[inline(always)]
    pub fn strike<T>(
        &mut self,
        strike: &Strike,
        screened: bool,
        result: impl FnOnce(&View, &Struck) -> T,
    ) -> Result<T, Fault> {
        let Strike { rule, ref hit, captured, context, .. } = *strike;
        let state = &*self.state;
        let admitted = admit(state, rule, hit, captured.is_some());
        if context.is_some_and(|context| !context.is_finite()) {
            let stale = admitted
                .err()
                .filter(|fault| matches!(fault, Fault::StaleTarget | Fault::StaleSource));
            return Err(stale.unwrap_or(Fault::NonFinite));
        }
        let parties = admitted?;
        if !screened
            && let Some(denial) =
                self.host.policies.screen(state, strike, &mut self.host.failure)?
        {
            return Err(denial.into_fault(&mut self.state.denials));
        }
        pass_tags(rule, parties.target)?;
        let places = place(rule, hit, parties, captured.is_some());
        if let Some(health) =
            places.map(|places| places.health).or_else(|| parties.target.row.value(rule.health))
        {
            pass_health(rule, state.storage.read(health))?;
        }
        let Some(places) = places else {
            return Err(first_missing(rule, parties, captured.is_some()));
        };
        let assessment = work_out(&state.storage, rule, &hit.inputs, &places, captured)?;

        let struck = |landing| Struck {
            assessment,
            landing,
            stages: None,
            death_tag_added: false,
            death: (DeathResult::None, None),
        };
        if !rule.stages.is_empty() {
            let mut struck = struck(Landing::default());
            self.run_stages(strike, &places, &mut struck)?;
            self.conclude(strike, &mut struck)?;
            return Ok(result(self.state, &struck));
        }
        let landing = self.land(strike, &places, assessment.final_damage)?;
        if landing.killed() {
            let mut struck = struck(landing);
            self.conclude(strike, &mut struck)?;
            return Ok(result(self.state, &struck));
        }
        // Most hits end here, and never need their numbers in memory.
        let struck = struck(landing);
        let is_plain =
            context.is_none() && strike.damage_type.is_none() && self.state.actors.is_empty();
        if is_plain && self.logs_at_once(EventKind::DamageApplied) {
            let BareHit { target, source, definition, .. } = *hit;
            self.publisher.log.push_lone_hit(self.publisher.stamp(self.state), || LoneHit {
                assessed: AssessedHit { target, source, definition, assessment },
                landing,
                cause: strike.cause.clone(),
            });
            self.journal.logged += 1;
        } else if self.wanted.contains(EventKind::DamageApplied) {
            self.emit_hit(strike, &struck.clone());
        }
        Ok(result(self.state, &struck))
    }

    #[inline(never)]
    fn emit_hit(&mut self, strike: &Strike, struck: &Struck) {
        self.emit(
            EventKind::DamageApplied,
            #[inline(always)]
            |state| EventData::DamageApplied(struck.outcome(state, strike)),
        );
    }

    /// Lands `damage` on the shield, if the definition has one, and on health.
    #[inline(always)]
    pub(super) fn land(
        &mut self,
        strike: &Strike,
        places: &Places,
        damage: f32,
    ) -> Result<Landing, Fault> {
        let (Strike { rule, hit, .. }, state) = (strike, &*self.state);
        let (row, attributes) = (state.target_row(hit.target)?, &self.rules.attributes);
        let shield = match rule.shield {
            Some(shield) => {
                (state.storage.read(places.shield), state.bounds(row, &attributes[shield.index()]))
            }
            None => (0.0, Bounds::NONE),
        };
        let health_rule = &attributes[rule.health.index()];
        let health_bounds = |shield_after| match health_rule.ceiling {
            Some(ceiling) if Some(ceiling) == rule.shield => {
                Bounds { max: shield_after, ..health_rule.bounds }
            }
            _ => state.bounds(row, health_rule),
        };
        let landing = land(
            damage,
            hit.inputs.shield_bypass,
            shield,
            (state.storage.read(places.health), health_bounds),
        )?;
        if let Some(shield) = rule.shield {
            self.write_value(hit.target, shield, places.shield, landing.shield_after);
        }
        self.write_value(hit.target, rule.health, places.health, landing.health_after);
        Ok(landing)
    }

    /// Ends a hit that has stages or that kills.
    #[inline(never)]
    fn conclude(&mut self, strike: &Strike, struck: &mut Struck) -> Result<(), Fault> {
        let BareHit { target, source, .. } = strike.hit;
        if struck.landing.killed() {
            struck.death_tag_added = self.add_death_tag(strike.rule, target)?;
            struck.death = self.follow_death_policy(strike.rule, target);
        }
        self.emit_hit(strike, struck);
        if !struck.landing.killed() {
            return Ok(());
        }
        let (definition, cause, context) =
            (strike.hit.definition(), strike.full_cause(), strike.context.cloned());
        self.emit_death(
            EntityKilled::internal_new(target, source, definition, cause, context),
            struck.death,
        );
        Ok(())
    }
}
