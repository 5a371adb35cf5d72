//! Applying an effect, and running its body.

use std::sync::Arc;

use maniple_core::formula::attribute::Bounds;
use maniple_core::formula::{finite, is_fraction};
use maniple_core::rules::{EffectRule, HitRule, Rules};
use maniple_core::{
    AbilityId, Cause, ChangeOp, Context, EffectExecuted, EffectId, EffectOutcome, Entity,
    EventData, EventKind, Fault,
};

use crate::attributes::locate;
use crate::damage::Strike;
use crate::magnitudes::Scope;
use crate::state::captures::CapturedHit;
use crate::transaction::{Transaction, require};
use crate::{EntityRef, View};

/// What a request or an activation hands to the effects and projectiles that it leads to.
#[derive(Clone, Copy)]
pub(crate) struct Application<'a> {
    pub source: Option<Entity>,
    pub crit_roll: f32,
    pub context: Option<&'a Arc<Context>>,
    pub ability: Option<AbilityId>,
}

impl Application<'_> {
    /// Refuses a stale source, then bad numbers.
    #[inline(always)]
    pub fn check(&self, state: &View) -> Result<(), Fault> {
        self.source.map(|source| state.source_row(source)).transpose()?;
        require(self.context.is_none_or(|context| context.is_finite()), Fault::NonFinite)?;
        require(is_fraction(finite(self.crit_roll)?), Fault::OutOfRange)
    }

    #[inline(always)]
    pub fn scope(&self, target: Option<Entity>) -> Scope<'_> {
        Scope {
            source: self.source,
            target,
            context: self.context.map(|context| &**context),
            stage: None,
        }
    }
}

impl Transaction<'_> {
    /// Samples a hit's numbers into `values`, and returns its critical roll.
    #[inline(always)]
    pub fn sample_hit(
        &mut self,
        hit: &HitRule,
        application: &Application,
        scope: &Scope,
        values: &mut Vec<f32>,
    ) -> Result<f32, Fault> {
        self.sample_into(&hit.amount, scope, values)?;
        self.sample_into(&hit.penetration, scope, values)?;
        self.sample_into(&hit.shield_bypass, scope, values)?;
        match &hit.crit_roll {
            Some(roll) => Ok(Bounds::FRACTION.clamp(self.sample(roll, scope)?)),
            None => Ok(application.crit_roll),
        }
    }

    #[inline(always)]
    pub fn capture_hit(
        &self,
        hit: &HitRule,
        application: &Application,
        crit_roll: f32,
    ) -> Result<CapturedHit, Fault> {
        let source = self.state.capture(
            self.rules,
            self.rules.resolve(hit.definition)?,
            application.source,
        )?;
        Ok(CapturedHit {
            source,
            crit_roll,
            ability: application.ability,
            context: application.context.cloned(),
        })
    }

    /// Samples an effect's magnitudes into `values`, and captures its hit. The target is `None` for
    /// an actor that has no entity.
    #[inline(always)]
    pub(super) fn capture_effect(
        &mut self,
        rule: &EffectRule,
        (target, application): (Option<Entity>, &Application),
        values: &mut Vec<f32>,
        captured: &mut Option<CapturedHit>,
    ) -> Result<(), Fault> {
        values.clear();
        let scope = application.scope(target);
        let has = |state: &View, attribute| {
            target.map_or(Ok(()), |target| locate(state.target_row(target)?, attribute).map(drop))
        };
        for modifier in &rule.persistence.modifiers {
            has(self.state, modifier.attribute)?;
            match modifier.live {
                true => {
                    modifier.follows.iter().try_for_each(|&followed| has(self.state, followed))?
                }
                false => self.sample_into(&modifier.magnitude, &scope, values)?,
            }
        }
        for change in &rule.changes {
            has(self.state, change.attribute)?;
            self.sample_into(&change.magnitude, &scope, values)?;
        }
        let crit_roll = rule
            .damage
            .as_ref()
            .map_or(Ok(1.0), |hit| self.sample_hit(hit, application, &scope, values))?;
        if values.len() < usize::from(rule.captured) {
            let times = [&rule.persistence.sampled_duration, &rule.persistence.sampled_period]
                .into_iter()
                .flatten();
            let area = rule.area.iter().flat_map(|area| area.magnitudes());
            times
                .chain(rule.persistence.sampled_extend())
                .chain(area)
                .try_for_each(|magnitude| self.sample_into(magnitude, &scope, values))?;
        }
        if let Some(hit) = &rule.damage {
            *captured = Some(self.capture_hit(hit, application, crit_roll)?);
        }
        Ok(())
    }
}

impl EntityRef<'_> {
    /// Checks an effect's gate, then immunities. Returns whether there is no more to check or sample.
    #[inline(always)]
    pub(super) fn admit_effect(self, rules: &Rules, rule: &EffectRule) -> Result<bool, Fault> {
        self.pass_gate(&rule.gate)?;
        if rules.has_immunities {
            self.state.pass_immunities(rules, rule, self.entity)?;
        }
        let is_met = |needs: &Vec<_>| needs.iter().all(|&need| self.row.lane(need).is_some());
        Ok(rule.constant_needs.as_ref().is_some_and(is_met))
    }
}

impl View {
    /// Refuses an effect with a class that one of the target's instances makes it immune to.
    #[inline(never)]
    fn pass_immunities(
        &self,
        rules: &Rules,
        rule: &EffectRule,
        target: Entity,
    ) -> Result<(), Fault> {
        let in_action = self
            .effects
            .instances
            .iter(target.index())
            .filter(|&(node, _)| !self.suspended.contains(node));
        let immunities =
            in_action.flat_map(|(_, instance)| &rules.of(instance.effect()).persistence.immune_to);
        let is_barred =
            |&&class: &&_| immunities.clone().any(|&query| rules.tags.matches(query, class));
        rule.persistence
            .classes
            .iter()
            .find(is_barred)
            .map_or(Ok(()), |&tag| Err(Fault::immune(tag)))
    }
}

/// The operand of a change in a body that runs with this many stacks.
#[inline(always)]
pub(super) fn stacked(op: ChangeOp, magnitude: f32, stacks: u16) -> f32 {
    if op == ChangeOp::Add { magnitude * f32::from(stacks) } else { magnitude }
}

/// An effect at its target, with what it has captured.
#[derive(Clone, Copy)]
pub(super) struct Arrival<'a> {
    pub effect: EffectId,
    pub rule: &'a EffectRule,
    pub target: Entity,
    pub application: &'a Application<'a>,
    pub values: &'a [f32],
    pub hit: Option<&'a CapturedHit>,
}

/// What a body runs with.
pub(super) struct Body<'a> {
    pub values: &'a [f32],
    pub hit: Option<&'a CapturedHit>,
    pub stacks: u16,
    pub source: Option<Entity>,
    pub cause: Cause,
}

impl Transaction<'_> {
    /// Lends out the journal's space for magnitudes.
    #[inline(always)]
    pub fn with_magnitudes<T>(&mut self, work: impl FnOnce(&mut Self, &mut Vec<f32>) -> T) -> T {
        let mut values = std::mem::take(&mut self.journal.magnitudes);
        let result = work(self, &mut values);
        self.journal.magnitudes = values;
        result
    }

    /// The caller has checked the application.
    #[inline(always)]
    pub fn apply_effect(
        &mut self,
        effect: EffectId,
        target: Entity,
        application: &Application,
    ) -> Result<EffectOutcome, Fault> {
        let rule = self.rules.of(effect);
        if !self.state.get(target).ok_or(Fault::StaleTarget)?.admit_effect(self.rules, rule)? {
            return self.sample_and_take_effect(effect, target, application);
        }
        let mut arrival = Arrival { effect, rule, target, application, values: &[], hit: None };
        let Some(hit) = &rule.damage else { return self.take_effect(&arrival) };
        let hit = self.capture_hit(hit, application, application.crit_roll)?;
        arrival.hit = Some(&hit);
        self.take_effect(&arrival)
    }

    #[inline(never)]
    fn sample_and_take_effect(
        &mut self,
        effect: EffectId,
        target: Entity,
        application: &Application,
    ) -> Result<EffectOutcome, Fault> {
        self.with_magnitudes(|this, values| {
            let (rule, mut hit) = (this.rules.of(effect), None);
            if !this.holds(&rule.when, &application.scope(Some(target)))? {
                return Ok(EffectOutcome::internal_new(effect, false, None, None, 0));
            }
            this.capture_effect(rule, (Some(target), application), values, &mut hit)?;
            this.take_effect(&Arrival {
                effect,
                rule,
                target,
                application,
                values,
                hit: hit.as_ref(),
            })
        })
    }

    #[inline(always)]
    fn take_effect(&mut self, arrival: &Arrival) -> Result<EffectOutcome, Fault> {
        let Arrival { effect, rule, target, .. } = *arrival;
        if rule.is_persistent() {
            return self.apply_persistent(arrival);
        }
        if rule.only_hits {
            let body = self.announce(arrival)?;
            self.hit_with(rule, target, body)?;
        } else {
            self.apply_instant(arrival)?;
        }
        Ok(EffectOutcome::internal_new(effect, true, None, None, 0))
    }

    /// All that comes before an instant effect's body.
    #[inline(always)]
    fn announce<'a>(&mut self, arrival: &Arrival<'a>) -> Result<Body<'a>, Fault> {
        let Arrival { effect, rule, target, application, values, hit } = *arrival;
        self.cancel_classes(rule, target, None)?;
        let (source, mut cause) = (application.source, Cause::default());
        self.emit(EventKind::EffectExecuted, |_| {
            EventData::EffectExecuted(EffectExecuted::internal_new(target, source, effect))
        });
        cause.effect = Some(effect);
        Ok(Body { values, hit, stacks: 1, source, cause })
    }

    #[inline(never)]
    fn apply_instant(&mut self, arrival: &Arrival) -> Result<(), Fault> {
        let body = self.announce(arrival)?;
        let Arrival { effect, rule, target, application, values, .. } = *arrival;
        self.run_body(rule, target, body)?;
        if let Some(projectile) = rule.projectile {
            self.launch(self.rules.resolve(projectile)?, target, application, Some(effect))?;
        }
        if let Some(area) = &rule.area {
            self.spread(area, target, application, values)?;
        }
        Ok(())
    }

    /// All of a body but its projectile and its area.
    #[inline(always)]
    pub(super) fn run_body(
        &mut self,
        rule: &EffectRule,
        target: Entity,
        body: Body,
    ) -> Result<(), Fault> {
        for change in &rule.changes {
            let operand = stacked(change.op, change.magnitude.value(body.values), body.stacks);
            self.change_attribute(target, change.attribute, change.op, operand)?;
        }
        for &tag in &rule.remove_tags {
            self.change_tag(target, tag, -1, 0)?;
        }
        for &tag in &rule.add_tags {
            self.change_tag(target, tag, 1, 0)?;
        }
        self.hit_with(rule, target, body)
    }

    /// Ends a body: notes its source as the author of its writes, and deals its hit if it has one.
    #[inline(always)]
    fn hit_with(&mut self, rule: &EffectRule, target: Entity, body: Body) -> Result<(), Fault> {
        self.journal.author = body.source;
        let Some((authored, captured)) = rule.damage.as_ref().zip(body.hit) else { return Ok(()) };
        let mut numbers = authored.numbers(body.values);
        numbers[0] *= f32::from(body.stacks);
        let strike =
            Strike::captured(self.rules, (authored, numbers), captured, target, body.cause);
        self.strike_captured(&strike)
    }
}
