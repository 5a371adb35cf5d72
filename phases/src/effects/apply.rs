//! Applying an effect, and running its body.

use std::sync::Arc;

use maniple_archetypes::Row;
use maniple_core::formula::{finite, is_fraction};
use maniple_core::rules::{EffectRule, HitRule, MagnitudeRule, OperandRule, Rules};
use maniple_core::{
    AbilityId, Cause, ChangeOp, Context, EffectExecuted, EffectId, EffectOutcome, Entity,
    EventData, EventKind, Fault,
};

use crate::View;
use crate::attributes::locate;
use crate::damage::Strike;
use crate::state::captures::CapturedHit;
use crate::transaction::{Transaction, require};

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
    pub fn capture_hit(
        &self,
        state: &View,
        rules: &Rules,
        hit: &HitRule,
    ) -> Result<CapturedHit, Fault> {
        let source = state.capture(rules, rules.resolve(hit.definition)?, self.source)?;
        Ok(CapturedHit {
            source,
            crit_roll: self.crit_roll,
            ability: self.ability,
            context: self.context.cloned(),
        })
    }

    /// Resolves an effect's magnitudes into `values`, and its hit into `captured`. The target is `None` for
    /// an actor that has no entity.
    #[inline(always)]
    pub(super) fn capture(
        &self,
        (state, rules): (&View, &Rules),
        rule: &EffectRule,
        target: Option<Row>,
        values: &mut Vec<f32>,
        captured: &mut Option<CapturedHit>,
    ) -> Result<(), Fault> {
        values.clear();
        let mut resolve = |attribute, magnitude: &MagnitudeRule| {
            if let (Some(target), Some(attribute)) = (target, attribute) {
                locate(target, attribute)?;
            }
            if let Some(operand) = magnitude.operand {
                values.push(finite(
                    magnitude.base + magnitude.scale * self.operand(state, operand, target)?,
                )?);
            }
            Ok::<_, Fault>(())
        };
        for modifier in &rule.persistence.modifiers {
            resolve(Some(modifier.attribute), &modifier.magnitude)?;
        }
        for change in &rule.changes {
            resolve(Some(change.attribute), &change.magnitude)?;
        }
        if let Some(hit) = &rule.damage {
            resolve(None, &hit.amount)?;
            *captured = Some(self.capture_hit(state, rules, hit)?);
        }
        Ok(())
    }

    fn operand(
        &self,
        state: &View,
        operand: OperandRule,
        target: Option<Row>,
    ) -> Result<f32, Fault> {
        match operand {
            OperandRule::Source(attribute) => {
                state.read(state.source_row(self.source.ok_or(Fault::SourceRequired)?)?, attribute)
            }
            OperandRule::Target(attribute) => {
                state.read(target.ok_or(Fault::TargetRequired)?, attribute)
            }
            OperandRule::Param(param) => self
                .context
                .and_then(|context| context.param(param))
                .ok_or(Fault::MissingParam { param }),
        }
    }
}

/// The operand of a change in a body that runs with this many stacks.
#[inline(always)]
pub(super) fn stacked(op: ChangeOp, magnitude: f32, stacks: u16) -> f32 {
    if op == ChangeOp::Add { magnitude * f32::from(stacks) } else { magnitude }
}

/// What a body runs with.
pub(super) struct Body<'a> {
    pub values: &'a [f32],
    pub hit: Option<&'a CapturedHit>,
    pub stacks: u16,
    pub cause: Cause,
}

impl Transaction<'_> {
    /// Lends out the journal's space for magnitudes.
    #[inline(always)]
    pub(super) fn with_magnitudes<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Vec<f32>) -> T,
    ) -> T {
        let mut values = std::mem::take(&mut self.journal.magnitudes);
        let result = work(self, &mut values);
        self.journal.magnitudes = values;
        result
    }

    /// The caller has checked the application.
    pub fn apply_effect(
        &mut self,
        effect: EffectId,
        target: Entity,
        application: &Application,
    ) -> Result<EffectOutcome, Fault> {
        self.with_magnitudes(|this, values| {
            let rule = this.rules.of(effect);
            let unit = this.state.get(target).ok_or(Fault::StaleTarget)?;
            unit.pass_gate(&rule.gate)?;
            let mut hit = None;
            application.capture(
                (this.state, this.rules),
                rule,
                Some(unit.row),
                values,
                &mut hit,
            )?;
            if rule.is_persistent() {
                return this.apply_persistent(
                    effect,
                    target,
                    application.source,
                    values,
                    hit.as_ref(),
                );
            }
            this.cancel_classes(rule, target, None)?;
            this.emit(EventKind::EffectExecuted, |_| {
                EventData::EffectExecuted(EffectExecuted::internal_new(
                    target,
                    application.source,
                    effect,
                ))
            });
            let mut cause = Cause::default();
            cause.effect = Some(effect);
            this.run_body(rule, target, Body { values, hit: hit.as_ref(), stacks: 1, cause })?;
            if let Some(projectile) = rule.projectile {
                this.launch(this.rules.resolve(projectile)?, target, application, Some(effect))?;
            }
            Ok(EffectOutcome::internal_new(effect, None, None, 0))
        })
    }

    /// All of a body but the projectile, which only an instant effect has.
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
        if let Some((authored, captured)) = rule.damage.as_ref().zip(body.hit) {
            let amount = authored.amount.value(body.values) * f32::from(body.stacks);
            self.strike(
                &Strike::captured(self.rules, (authored, amount), captured, target, body.cause),
                false,
            )?;
        }
        Ok(())
    }
}
