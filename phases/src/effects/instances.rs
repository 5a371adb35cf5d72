//! Making, stacking, pulsing and removing the instances of persistent effects.

use maniple_core::rules::{EffectRule, Rules, StackingRule};
use maniple_core::time::NEVER;
use maniple_core::{
    AtLimit, Cause, Disposition, EffectApplied, EffectHandle, EffectId, EffectOutcome,
    EffectPulsed, EffectRemoved, EffectStacked, Entity, EventData, EventKind, Fault, InstanceId,
    RemovalReason, StackBy, StackExpiry,
};

use super::apply::{Application, Arrival, Body};
use crate::View;
use crate::state::captures::{Block, CapturedHit};
use crate::state::effects::Instance;
use crate::transaction::{Transaction, Write, require};

impl View {
    /// Links in a new instance that has captured nothing and has no entry. A fault changes nothing.
    #[inline(always)]
    pub(super) fn begin_instance(
        &mut self,
        rules: &Rules,
        (effect, rule): (EffectId, &EffectRule),
        (source, target): (Option<Entity>, Entity),
        values: &[f32],
    ) -> Result<u32, Fault> {
        if rules.has_circles {
            require(!self.closes_circle(rules, rule, target), Fault::DefinitionChanged)?;
        }
        let (effects, index) = (&mut self.effects, target.index());
        require(effects.has_room(index, rules.limits.effects_per_entity), Fault::EffectCapacity)?;
        let instance = Instance {
            id: InstanceId::issue(&mut self.counters.instances),
            end: effects.clock.saturating_add(rule.persistence.duration_of(values)),
            next: rule.persistence.period_of(values).map_or(NEVER, |period| effects.clock + period),
            pulses: 0,
            source,
            backlog: 0,
            captured: Block::EMPTY,
            effect: effect.to_bits() as u16,
            stacks: 1,
        };
        let node = effects.add(index, instance);
        self.owners.note(self.counters.instances, target);
        Ok(node)
    }
}

impl Transaction<'_> {
    #[inline(never)]
    pub(super) fn apply_persistent(&mut self, arrival: &Arrival) -> Result<EffectOutcome, Fault> {
        let Arrival { effect, rule, target, application, values, hit } = *arrival;
        let source = application.source;
        self.journal.defers = true;
        self.touched.mark(target.index());
        let matched = rule.persistence.stacking.as_ref().and_then(|stacking| {
            let (node, _) =
                self.state.effects.instances.iter(target.index()).find(|(_, instance)| {
                    let same_source = stacking.by == StackBy::Target || instance.source == source;
                    instance.effect() == effect && same_source && !instance.is_expiring()
                })?;
            Some((node, stacking))
        });
        self.cancel_classes(rule, target, matched.map(|(node, _)| node))?;

        if let Some((node, stacking)) = matched
            .filter(|&(node, stacking)| self.state.effects.instances[node].stacks >= stacking.limit)
        {
            self.ask_for(&stacking.overflow, target, application);
            if stacking.at_limit == AtLimit::Remove {
                let handle = EffectHandle::new(target, self.state.effects.instances[node].id);
                self.remove_instance(target, node, RemovalReason::Overflowed)?;
                return Ok(EffectOutcome::internal_new(
                    effect,
                    true,
                    Some(handle),
                    Some(Disposition::Overflowed),
                    0,
                ));
            }
        }
        let pulses_now = matched.is_none() && rule.persistence.pulse_on_apply;

        let (node, disposition) = match matched {
            Some((node, stacking)) => (node, self.restack(rule, stacking, node, values)?),
            None => (self.create_instance(rule, effect, target, values)?, Disposition::New),
        };
        let captured = self.state.captures.store(values, hit);
        let instance = &mut self.state.effects.instances[node];
        (instance.source, instance.captured) = (source, captured);
        let (handle, stacks) = (EffectHandle::new(target, instance.id), instance.stacks.into());

        if disposition == Disposition::New {
            if self.rules.heeds_tags {
                let unit = self.state.get(target).ok_or(Fault::StaleTarget)?;
                self.state
                    .suspended
                    .set(node, unit.first_match(&rule.persistence.suspended_by).is_some());
            }
            self.change_grants(rule, target, node, 1)?;
            self.emit(EventKind::EffectApplied, |_| {
                EventData::EffectApplied(EffectApplied::internal_new(handle, source, effect))
            });
        }
        self.recompute_modified(rule, target);
        self.emit(EventKind::EffectStacked, |_| {
            EventData::EffectStacked(EffectStacked::internal_new(
                handle,
                effect,
                disposition,
                stacks,
            ))
        });
        if pulses_now {
            self.pulse_with(target, node, 0, values, hit)?;
        }
        Ok(EffectOutcome::internal_new(effect, true, Some(handle), Some(disposition), stacks))
    }

    /// Links in a new instance, which has captured nothing yet.
    #[inline]
    fn create_instance(
        &mut self,
        rule: &EffectRule,
        effect: EffectId,
        target: Entity,
        values: &[f32],
    ) -> Result<u32, Fault> {
        let node = self.state.begin_instance(self.rules, (effect, rule), (None, target), values)?;
        self.journal.writes.push(Write::InstanceCreated { index: target.index(), node });
        Ok(node)
    }

    /// Adds a stack or refreshes. The caller replaces what the instance captured.
    #[inline]
    fn restack(
        &mut self,
        rule: &EffectRule,
        stacking: &StackingRule,
        node: u32,
        values: &[f32],
    ) -> Result<Disposition, Fault> {
        let effects = &mut self.state.effects;
        let (instance, now) = (&mut effects.instances[node], effects.clock);
        let has_room = instance.stacks < stacking.limit;
        require(has_room || stacking.at_limit != AtLimit::Reject, Fault::StackLimit)?;
        self.journal.restacked.push(*instance);
        self.journal.writes.push(Write::InstanceRestacked { node });
        effects.disturbed.insert(node);
        instance.settle(rule, now);
        instance.stacks += u16::from(has_room);
        // A deadline never moves earlier, so the instance's entry is never too late.
        let duration = rule.persistence.duration_of(values);
        let end = match &stacking.extend {
            Some(most) => {
                now.max(instance.end).saturating_add(duration).min(now + most.value(values))
            }
            None if stacking.refresh_duration => now.saturating_add(duration),
            None => 0,
        };
        instance.end = end.max(instance.end);
        if let Some(period) = rule.persistence.period_of(values)
            && (stacking.reset_period || instance.next <= now)
        {
            instance.next = (now + period).max(instance.next);
        }
        Ok(if has_room { Disposition::Added } else { Disposition::Refreshed })
    }

    /// Removes the live instances whose class `rule` cancels, but for the one at `spared`.
    #[inline(always)]
    pub(super) fn cancel_classes(
        &mut self,
        rule: &EffectRule,
        target: Entity,
        spared: Option<u32>,
    ) -> Result<(), Fault> {
        if rule.cancels.is_empty() { Ok(()) } else { self.cancel_matching(rule, target, spared) }
    }

    #[inline(never)]
    fn cancel_matching(
        &mut self,
        rule: &EffectRule,
        target: Entity,
        spared: Option<u32>,
    ) -> Result<(), Fault> {
        let mut next = self.state.effects.instances.first(target.index());
        while let Some(node) = next {
            next = self.state.effects.instances.after(node);
            let instance = &self.state.effects.instances[node];
            let classes = &self.rules.of(instance.effect()).persistence.classes;
            let matches =
                |&class| rule.cancels.iter().any(|&query| self.rules.tags.matches(query, class));
            if Some(node) != spared && !instance.is_expiring() && classes.iter().any(matches) {
                self.remove_instance(target, node, RemovalReason::Cancelled)?;
            }
        }
        Ok(())
    }

    /// It never fails: a count can always fall, and modifiers saturate.
    pub(super) fn remove_instance(
        &mut self,
        target: Entity,
        node: u32,
        reason: RemovalReason,
    ) -> Result<(), Fault> {
        let (instances, index) = (&self.state.effects.instances, target.index());
        let (handle, effect) =
            (EffectHandle::new(target, instances[node].id), instances[node].effect());
        let previous = self.state.effects.unlink(index, node);
        self.touched.mark(index);
        self.journal.defers = true;
        self.journal.writes.push(Write::InstanceRemoved { index, node, previous });
        let rule = self.rules.of(effect);
        self.change_grants(rule, target, node, -1)?;
        self.recompute_modified(rule, target);
        self.emit(EventKind::EffectRemoved, |_| {
            EventData::EffectRemoved(EffectRemoved::internal_new(handle, effect, reason))
        });
        Ok(())
    }

    /// Adds or takes an instance's grants, which a suspended one does not have.
    #[inline(always)]
    fn change_grants(
        &mut self,
        rule: &EffectRule,
        target: Entity,
        node: u32,
        change: i64,
    ) -> Result<(), Fault> {
        for &tag in &rule.persistence.grants {
            if !self.state.suspended.contains(node) {
                self.change_tag(target, tag, 0, change)?;
            }
        }
        Ok(())
    }

    /// Ends an expiring instance, or one of its stacks. Returns whether it goes on, with a new entry.
    #[inline(always)]
    pub(super) fn expire_instance(&mut self, target: Entity, node: u32) -> Result<bool, Fault> {
        let instance = &self.state.effects.instances[node];
        let one_by_one = |stacking: &StackingRule| stacking.expiry == StackExpiry::One;
        let goes_on = instance.stacks > 1
            && self
                .rules
                .of(instance.effect())
                .persistence
                .stacking
                .as_ref()
                .is_some_and(one_by_one);
        match goes_on {
            true => self.decay(target, node),
            false => self.remove_instance(target, node, RemovalReason::Expired)?,
        }
        Ok(goes_on)
    }

    #[inline(never)]
    fn decay(&mut self, target: Entity, node: u32) {
        let View { effects, captures, .. } = &mut *self.state;
        let (instance, now) = (&mut effects.instances[node], effects.clock);
        let (effect, values) = (instance.effect(), captures.values(instance.captured));
        let rule = self.rules.of(effect);
        (instance.stacks, instance.backlog) = (instance.stacks - 1, 0);
        instance.end = now + rule.persistence.duration_of(values);
        if let Some(period) = rule.persistence.period_of(values).filter(|_| instance.next <= now) {
            instance.next = now + period;
        }
        let (handle, stacks) = (EffectHandle::new(target, instance.id), instance.stacks.into());
        effects.schedule(target.index(), node, rule);
        self.recompute_modified(rule, target);
        self.emit(EventKind::EffectStacked, |_| {
            EventData::EffectStacked(EffectStacked::internal_new(
                handle,
                effect,
                Disposition::Decayed,
                stacks,
            ))
        });
    }

    #[inline(always)]
    pub fn recompute_modified(&mut self, rule: &EffectRule, target: Entity) {
        for modifier in &rule.persistence.modifiers {
            self.recompute(target, modifier.attribute);
        }
    }

    /// Runs one pulse with what the instance has captured.
    pub(super) fn pulse(&mut self, target: Entity, node: u32, number: u64) -> Result<(), Fault> {
        self.with_magnitudes(|this, values| {
            let Instance { captured, source, .. } = this.state.effects.instances[node];
            values.clear();
            values.extend_from_slice(this.state.captures.values(captured));
            let hit = this.state.captures.hit(captured, source);
            this.pulse_with(target, node, number, values, hit.as_ref())
        })
    }

    /// Suspension or a blocking tag is reported in the event, and is no failure.
    fn pulse_with(
        &mut self,
        target: Entity,
        node: u32,
        number: u64,
        values: &[f32],
        hit: Option<&CapturedHit>,
    ) -> Result<(), Fault> {
        let instance = &self.state.effects.instances[node];
        let (id, effect, stacks, source) =
            (instance.id, instance.effect(), instance.stacks, instance.source);
        let rule = self.rules.of(effect);
        let allowed = self
            .state
            .get(target)
            .ok_or(Fault::StaleTarget)?
            .pass_blocks(&rule.persistence.pulse_blocks);
        let allowed = require(!self.state.suspended.contains(node), Fault::Suspended).and(allowed);
        if allowed.is_ok() {
            let mut cause = Cause::default();
            (cause.effect, cause.instance) = (Some(effect), Some(id));
            self.run_body(rule, target, Body { values, hit, stacks, source, cause })?;
            if let Some(area) = &rule.area {
                self.spread(
                    area,
                    target,
                    &Application { source, crit_roll: 1.0, context: None, ability: None },
                    values,
                )?;
            }
        }
        self.emit(EventKind::EffectPulsed, |_| {
            EventData::EffectPulsed(EffectPulsed::internal_new(
                EffectHandle::new(target, id),
                effect,
                number,
                allowed,
            ))
        });
        Ok(())
    }
}
