//! What an ability requires, and what it costs.

use maniple_core::formula::max;
use maniple_core::formula::motion::{length, offset};
use maniple_core::rules::{AbilityRule, TimeRule};
use maniple_core::{ChangeOp, Entity, Fault, NameSlot};

use super::Readiness;
use crate::EntityRef;
use crate::effects::Application;
use crate::magnitudes::Scope;
use crate::state::timers::Timer;
use crate::transaction::{Transaction, require};

impl EntityRef<'_> {
    /// The checks that an activation makes, and its cast makes again.
    #[inline(always)]
    pub(super) fn meet_requirements(
        self,
        rule: &AbilityRule,
        readiness: Readiness,
        target: Option<Entity>,
        application: &Application,
    ) -> Result<(), Fault> {
        require(!self.is_awaiting_destruction(), Fault::AwaitingDestruction)?;
        require(target.is_some() || !rule.needs_target, Fault::TargetRequired)?;
        let target =
            target.map(|target| self.state.get(target).ok_or(Fault::StaleTarget)).transpose()?;
        application.check(self.state)?;
        self.pass_gate(&rule.source_gate)?;
        self.pass_blocks(&rule.interrupted_by)?;
        let scope =
            Scope { source: Some(self.entity), ..application.scope(target.map(EntityRef::entity)) };
        let peek = |magnitude| self.state.peek(magnitude, &scope).map(|value| max(value, 0.0));
        if let Some(target) = target {
            target.pass_gate(&rule.target_gate)?;
            if let Some(range) = &rule.range {
                let (from, to) =
                    self.position().zip(target.position()).ok_or(Fault::MissingPosition)?;
                require(length(offset(from, to)) <= peek(range)?, Fault::OutOfReach)?;
            }
        }
        require(readiness.ready <= self.state.lifecycles.clock, Fault::OnCooldown)?;
        require(readiness.charges(rule) != Some(0), Fault::NoCharges)?;
        for (place, &(attribute, _)) in rule.costs.iter().enumerate() {
            let mut so_far = rule.costs[..=place].iter().filter(|cost| cost.0 == attribute);
            let left = so_far.try_fold(self.state.read(self.row, attribute)?, |left, cost| {
                Ok(left - peek(&cost.1)?)
            })?;
            let least = Some(self.rules().attributes[attribute.index()].bounds.min)
                .filter(|min| min.is_finite());
            require(left >= least.unwrap_or(0.0), Fault::Insufficient { attribute })?;
        }
        Ok(())
    }
}

impl Transaction<'_> {
    /// What a time's magnitude comes to, if it has one.
    #[inline(always)]
    pub(super) fn sample_time(&mut self, time: &TimeRule, scope: &Scope) -> Result<f32, Fault> {
        time.sampled.as_ref().map_or(Ok(0.0), |seconds| self.sample(seconds, scope))
    }

    /// Spends a charge, starts both cooldowns and pays the costs.
    #[inline(always)]
    pub(super) fn pay(
        &mut self,
        (source, scope): (Entity, &Scope),
        name: NameSlot,
        rule: &AbilityRule,
        readiness: Readiness,
    ) -> Result<(), Fault> {
        self.with_magnitudes(|this, costs| {
            costs.clear();
            rule.costs.iter().try_for_each(|(_, amount)| this.sample_into(amount, scope, costs))?;
            let now = this.state.lifecycles.clock;
            let own = rule.cooldown.nanoseconds(this.sample_time(&rule.cooldown, scope)?);
            if let Some((group, time)) = &rule.shared_cooldown
                && let duration @ 1.. = time.nanoseconds(this.sample_time(time, scope)?)
            {
                this.set_timer(source, Timer::group(*group, now + duration));
            }
            if own > 0 {
                this.set_timer(source, Timer::grant(name, now + own));
            }
            if let Some(charges) = rule.charges {
                let (deadline, spent) = readiness
                    .recharge
                    .map_or((now + charges.recharge, 0), |timer| (timer.deadline, timer.spent));
                this.set_timer(source, Timer::recharge(name, deadline, spent + 1));
            }
            let mut sampled = costs.iter();
            for (attribute, amount) in &rule.costs {
                let amount = amount
                    .formula
                    .as_ref()
                    .and_then(|_| sampled.next())
                    .unwrap_or(&amount.constant);
                this.change_attribute(source, *attribute, ChangeOp::Add, -max(*amount, 0.0))?;
            }
            Ok(())
        })
    }
}
