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
        readiness: &Readiness,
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
            let mut left = self.state.read(self.row, attribute)?;
            for (other, amount) in &rule.costs[..place + 1] {
                if *other == attribute {
                    left -= peek(amount)?;
                }
            }
            let min = self.rules().attributes[attribute.index()].bounds.min;
            let least = if min == f32::NEG_INFINITY { 0.0 } else { min };
            require(left >= least, Fault::insufficient(attribute))?;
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

    /// Samples a recharge, and keeps the sample if this charge must wait for another's return.
    #[inline(never)]
    fn sample_recharge(
        &mut self,
        (source, scope): (Entity, &Scope),
        name: NameSlot,
        recharge: &TimeRule,
        readiness: &Readiness,
    ) -> Result<u64, Fault> {
        let interval = recharge.nanoseconds(self.sample_time(recharge, scope)?);
        if readiness.recharge.is_some() {
            self.set_timer(source, Timer::sample(name, interval));
        }
        Ok(interval)
    }

    /// Spends a charge, starts both cooldowns and pays the costs.
    #[inline(always)]
    pub(super) fn pay(
        &mut self,
        (source, scope): (Entity, &Scope),
        name: NameSlot,
        rule: &AbilityRule,
        readiness: &Readiness,
    ) -> Result<(), Fault> {
        self.journal.magnitudes.clear();
        for (_, amount) in rule.costs.iter().filter(|cost| cost.1.formula.is_some()) {
            let amount = self.sample(amount, scope)?;
            self.journal.magnitudes.push(amount);
        }
        let now = self.state.lifecycles.clock;
        let own = rule.cooldown.nanoseconds(self.sample_time(&rule.cooldown, scope)?);
        if let Some((group, time)) = &rule.shared_cooldown
            && let duration @ 1.. = time.nanoseconds(self.sample_time(time, scope)?)
        {
            self.set_timer(source, Timer::group(*group, now + duration));
        }
        if own > 0 {
            match readiness.grant_node {
                Some(node) => self.restart_timer(node, now + own),
                None => self.set_timer(source, Timer::grant(name, now + own)),
            }
        }
        if let Some(charges) = &rule.charges {
            let interval = match charges.recharge.sampled {
                Some(_) => {
                    self.sample_recharge((source, scope), name, &charges.recharge, readiness)?
                }
                None => charges.recharge.least,
            };
            let (deadline, spent) = readiness
                .recharge
                .map_or((now + interval, 0), |timer| (timer.deadline, timer.spent));
            self.set_timer(source, Timer::recharge(name, deadline, spent + 1));
        }
        let mut sampled = 0;
        for (attribute, rule) in &rule.costs {
            let mut amount = rule.constant;
            if rule.formula.is_some() {
                amount = self.journal.magnitudes[sampled];
                sampled += 1;
            }
            self.change_attribute(source, *attribute, ChangeOp::Add, -max(amount, 0.0))?;
        }
        Ok(())
    }
}
