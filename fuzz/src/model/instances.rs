//! Making, stacking and removing the instances of persistent effects.

use super::{
    effects::Instance,
    event::Event,
    fault::{Fault, Outcome, require},
    follow_ups::Errand,
    reviews::Stir,
    samples::Captured,
    transaction::Transaction,
    triggers::Removal,
    world::{Entity, Handle, World},
};
use crate::scenario::{AtLimit, Dispel, Effect, Expiry, Name, StackBy, Stacking};

impl Instance {
    pub fn event(&self, target: Handle, kind: &'static str) -> Event {
        Event::about(target, kind).with("effect", &self.effect).with("handle", self.handle)
    }

    /// What is left of its shield, or 0 if it has none.
    pub fn shield(&self, effect: &Effect) -> f32 {
        self.captured.samples.given(&effect.shield).unwrap_or(0.0).max(0.0)
    }

    /// Whether its modifiers, grants, immunity and triggers count.
    fn is_active(&self) -> bool {
        !self.suspended && !self.renewed
    }

    fn stacked_event(&self, target: Handle, disposition: &str) -> Event {
        self.event(target, "effect_stacked")
            .with("disposition", disposition)
            .with("stacks", self.stacks)
    }
}

impl World {
    /// An instance, expiring or not, and the entity that it is on.
    pub fn find_instance(&self, handle: u64) -> Option<(Handle, Instance)> {
        self.handles().into_iter().find_map(|target| {
            let instance =
                self[target].effects.iter().find(|instance| instance.handle == handle)?;
            Some((target, instance.clone()))
        })
    }
}

impl Entity {
    pub fn active_effects(&self) -> impl Iterator<Item = &Instance> {
        self.effects.iter().filter(|instance| instance.is_active())
    }

    /// A renewed instance is never suspended or resumed, so the tags speak for it.
    pub fn suspends(&self, effect: &Effect, instance: &Instance) -> bool {
        if instance.renewed { self.matches_any(&effect.suspended_by) } else { instance.suspended }
    }

    pub fn instance(&mut self, handle: u64) -> &mut Instance {
        let instance = self.effects.iter_mut().find(|instance| instance.handle == handle);
        instance.expect("the handle was checked")
    }
}

impl Transaction<'_> {
    pub fn apply_persistent(&mut self, name: Name, target: Handle, captured: Captured) -> Outcome {
        let effect = &self.rules.effects[&name];
        let Some(stacking) = &effect.stacking else {
            self.cancel_classes(effect, target, None)?;
            return self.create_instance(name, target, captured, 1, None);
        };
        let matches = |transaction: &Self, expiring: bool| {
            let is_match = |instance: &&Instance| {
                let is_own = instance.captured.context.source == captured.context.source;
                instance.effect.is_version(&name)
                    && instance.expiring == expiring
                    && (is_own || stacking.by != Some(StackBy::Source))
            };
            Vec::from_iter(transaction.world[target].effects.iter().filter(is_match).cloned())
        };
        let (live, mut renewed) = (matches(self, false), matches(self, true).pop());
        let held: u32 = live.iter().map(|instance| instance.stacks).sum();
        let room = stacking.limit.unwrap_or(1).saturating_sub(held);
        let mut joined = live.last();
        if stacking.expiry == Some(Expiry::Each) {
            (joined, renewed) = (live.iter().min_by_key(|it| it.end).filter(|_| room == 0), None);
        }
        let brought = captured.samples.given(&stacking.stacks).map_or(1, |stacks| stacks as u32);
        let strength = |captured: &Captured| captured.samples.given(&effect.strength);
        if brought == 0 || joined.is_some_and(|it| strength(&captured) < strength(&it.captured)) {
            return Ok(());
        }
        self.cancel_classes(effect, target, joined.map(|instance| instance.handle))?;
        let Some(joined) = joined else {
            return self.create_instance(name, target, captured, brought.min(room), renewed);
        };
        if room == 0 {
            self.ask_for(&stacking.overflow, target, &captured.context, &Errand::WHOLE);
            require(stacking.at_limit != Some(AtLimit::Reject), Fault::StackLimit)?;
            if stacking.at_limit == Some(AtLimit::Remove) {
                let all = matches(self, false);
                return all.iter().try_for_each(|it| self.drop_instance(target, it, "overflowed"));
            }
        }
        self.stack(stacking, target, joined, captured, brought.min(room));
        Ok(())
    }

    /// `renewed` is the match that expires in this phase.
    fn create_instance(
        &mut self,
        name: Name,
        target: Handle,
        captured: Captured,
        stacks: u32,
        renewed: Option<Instance>,
    ) -> Outcome {
        let effect = &self.rules.effects[&name];
        let capacity = self.rules.limits.effects_per_entity.unwrap_or(65_536);
        require(self.world[target].effects.len() < capacity, Fault::EffectCapacity)?;
        let now = self.world.effect_clock;
        let mut instance = Instance {
            handle: self.world.effect_handles.take(),
            effect: name,
            stacks,
            end: now.saturating_add(captured.span(&effect.duration)),
            next_pulse: now.saturating_add(captured.span(&effect.period)),
            captured: captured.into(),
            backlog: 0,
            pulses_captured: 0,
            expiring: false,
            suspended: false,
            renewed: false,
            is_posthumous: self.world[target].is_dead(self.rules),
        };
        self.world[target].effects.push(instance.clone());
        if let Some(old) = renewed {
            self.change_grants(target, &old, -1)?;
            self.world[target].instance(old.handle).renewed = true;
        }
        instance.suspended = !self.belongs_in_action(target, &instance);
        self.world[target].instance(instance.handle).suspended = instance.suspended;
        self.change_grants(target, &instance, 1)?;
        self.note_instances(effect, target);
        let context = &instance.captured.context;
        self.events.push(instance.event(target, "effect_applied").caused_by(context.source));
        self.events.push(instance.stacked_event(target, "new"));
        self.ask_for(&effect.on_start, target, context, &Errand::WHOLE);
        if effect.pulse_on_apply == Some(true) {
            self.pulse(target, &instance, 0, 1.0)?;
        }
        Ok(())
    }

    fn stack(
        &mut self,
        stacking: &Stacking,
        target: Handle,
        instance: &Instance,
        captured: Captured,
        added: u32,
    ) {
        let (now, effect) = (self.world.effect_clock, &self.rules.effects[&instance.effect]);
        let is_dead = self.world[target].is_dead(self.rules);
        let instance = self.world[target].instance(instance.handle);
        instance.is_posthumous = is_dead;
        instance.stacks += added;
        let (left, duration) = (instance.end.saturating_sub(now), captured.span(&effect.duration));
        let lasts = match &stacking.extend {
            Some(_) => Some(left.saturating_add(duration).min(captured.span(&stacking.extend))),
            None => stacking.refresh_duration.unwrap_or(true).then_some(duration),
        };
        if let Some(lasts) = lasts {
            instance.end = instance.end.max(now.saturating_add(lasts));
        }
        if stacking.reset_period == Some(true) || instance.next_pulse <= now {
            let next = now.saturating_add(captured.span(&effect.period));
            instance.next_pulse = instance.next_pulse.max(next);
        }
        instance.captured = captured.into();
        self.events
            .push(instance.stacked_event(target, if added == 0 { "refreshed" } else { "added" }));
        self.note_instances(effect, target);
    }

    /// With its last stack an instance ends, for `reason`.
    pub fn take_stacks(
        &mut self,
        target: Handle,
        handle: u64,
        count: u32,
        reason: &str,
    ) -> Outcome {
        let instance = self.world[target].instance(handle);
        if count >= instance.stacks {
            let instance = instance.clone();
            return self.drop_instance(target, &instance, reason);
        }
        instance.stacks -= count;
        let disposition = if reason == "expired" { "decayed" } else { "reduced" };
        self.events.push(instance.stacked_event(target, disposition));
        let effect = &self.rules.effects[&instance.effect];
        self.note_instances(effect, target);
        Ok(())
    }

    pub fn dispel(&mut self, dispel: &Dispel, target: Handle, captured: &Captured) -> Outcome {
        let mut instances = self.world[target].effects.clone();
        instances.retain(|instance| {
            let mut classes = self.rules.effects[&instance.effect].classes.iter();
            let is_named = match &dispel.class {
                Some(query) => classes.any(|class| class.is_within(query)),
                None => dispel.effect.as_ref() == Some(&instance.effect),
            };
            let is_own = instance.captured.context.source == captured.context.source;
            is_named && !instance.expiring && (is_own || dispel.own != Some(true))
        });
        if dispel.oldest_first != Some(true) {
            instances.reverse();
        }
        let most = |number| captured.samples.given(number).map_or(u32::MAX, |most| most as u32);
        let mut left = most(&dispel.stacks);
        for instance in instances.iter().take(most(&dispel.count) as usize) {
            let count = left.min(instance.stacks);
            if count > 0 {
                self.take_stacks(target, instance.handle, count, "cancelled")?;
            }
            left -= count;
        }
        Ok(())
    }

    pub fn remove_effect(&mut self, handle: u64) -> Outcome {
        if self.close_zone(handle, "removed") {
            return Ok(());
        }
        let (target, instance) = self.world.find_instance(handle).ok_or(Fault::NotFound)?;
        require(!instance.expiring, Fault::NotFound)?;
        self.drop_instance(target, &instance, "removed")
    }

    pub fn drop_instance(&mut self, target: Handle, instance: &Instance, reason: &str) -> Outcome {
        let effect = &self.rules.effects[&instance.effect];
        if !self.world[target].suspends(effect, instance) {
            let (instance, died) = (instance.clone(), reason == "died");
            self.removals.push(Removal { bearer: target, instance, died });
        }
        self.follow_end(target, instance, reason);
        self.world[target].effects.retain(|other| other.handle != instance.handle);
        self.change_grants(target, instance, -1)?;
        self.note_instances(effect, target);
        self.events.push(instance.event(target, "effect_removed").with("reason", reason));
        Ok(())
    }

    fn change_grants(&mut self, target: Handle, instance: &Instance, change: i64) -> Outcome {
        let mut grants =
            self.rules.effects[&instance.effect].grants.iter().filter(|_| instance.is_active());
        grants.try_for_each(|tag| self.change_granted_tag(target, tag, change))
    }

    /// What follows any change to the instances of `effect`.
    pub fn note_instances(&mut self, effect: &Effect, target: Handle) {
        self.stir(target, Stir::Instances);
        self.recompute_modified(effect, target);
    }

    pub fn recompute_modified(&mut self, effect: &Effect, target: Handle) {
        for modifier in &effect.modifiers {
            self.recompute(target, &modifier.attribute);
        }
    }
}
