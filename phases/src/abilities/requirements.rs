//! What an ability requires, and what it costs.

use maniple_core::formula::motion::{length, offset};
use maniple_core::rules::AbilityRule;
use maniple_core::{ChangeOp, Entity, Fault, NameSlot};

use super::Readiness;
use crate::EntityRef;
use crate::effects::Application;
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
        if let Some(target) = target {
            target.pass_gate(&rule.target_gate)?;
            if let Some(range) = rule.range {
                let (from, to) =
                    self.position().zip(target.position()).ok_or(Fault::MissingPosition)?;
                require(length(offset(from, to)) <= range, Fault::OutOfReach)?;
            }
        }
        require(readiness.ready <= self.state.lifecycles.clock, Fault::OnCooldown)?;
        require(readiness.charges(rule) != Some(0), Fault::NoCharges)?;
        for (place, &(attribute, _)) in rule.costs.iter().enumerate() {
            let so_far = rule.costs[..=place].iter().filter(|cost| cost.0 == attribute);
            let left =
                so_far.fold(self.state.read(self.row, attribute)?, |left, cost| left - cost.1);
            let least = Some(self.rules().attributes[attribute.index()].bounds.min)
                .filter(|min| min.is_finite());
            require(left >= least.unwrap_or(0.0), Fault::Insufficient { attribute })?;
        }
        Ok(())
    }
}

impl Transaction<'_> {
    /// Spends a charge, starts both cooldowns and pays the costs.
    #[inline(always)]
    pub(super) fn pay(
        &mut self,
        source: Entity,
        name: NameSlot,
        rule: &AbilityRule,
        readiness: Readiness,
    ) -> Result<(), Fault> {
        let now = self.state.lifecycles.clock;
        if let Some(charges) = rule.charges {
            let (deadline, spent) = readiness
                .recharge
                .map_or((now + charges.recharge, 0), |timer| (timer.deadline, timer.spent));
            self.set_timer(source, Timer::recharge(name, deadline, spent + 1));
        }
        if rule.cooldown > 0 {
            self.set_timer(source, Timer::grant(name, now + rule.cooldown));
        }
        if let Some((group, duration @ 1..)) = rule.shared_cooldown {
            self.set_timer(source, Timer::group(group, now + duration));
        }
        for &(attribute, amount) in &rule.costs {
            self.change_attribute(source, attribute, ChangeOp::Add, -amount)?;
        }
        Ok(())
    }
}
