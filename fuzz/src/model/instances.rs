//! Making, stacking and removing the instances of persistent effects.

use super::{
    effects::{Captured, Instance},
    event::Event,
    fault::{Fault, Outcome, require},
    follow_ups::Errand,
    transaction::Transaction,
    triggers::Removal,
    world::{Entity, Handle, World},
};
use crate::scenario::{AtLimit, Effect, Name, Stacking};

impl Instance {
    pub fn event(&self, target: Handle, kind: &'static str) -> Event {
        Event::about(target, kind).with("effect", &self.effect).with("handle", self.handle)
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
    /// `renewed` is the match that expires in this phase.
    pub fn create_instance(
        &mut self,
        name: Name,
        target: Handle,
        captured: Captured,
        renewed: Option<Instance>,
    ) -> Outcome {
        let effect = &self.rules.effects[&name];
        let capacity = self.rules.limits.effects_per_entity.unwrap_or(65_536);
        require(self.world[target].effects.len() < capacity, Fault::EffectCapacity)?;
        let now = self.world.effect_clock;
        let mut instance = Instance {
            handle: self.world.effect_handles.take(),
            effect: name,
            stacks: 1,
            end: now.saturating_add(captured.duration),
            next_pulse: now.saturating_add(captured.period),
            captured: captured.into(),
            backlog: 0,
            pulses_captured: 0,
            expiring: false,
            suspended: false,
            renewed: false,
            is_posthumous: self.world[target].is_dead(self.rules),
        };
        if let Some(old) = renewed {
            self.change_grants(target, &old, -1)?;
            self.world[target].instance(old.handle).renewed = true;
        }
        instance.suspended = self.world[target].matches_any(&effect.suspended_by);
        self.world[target].effects.push(instance.clone());
        self.change_grants(target, &instance, 1)?;
        self.recompute_modified(effect, target);
        self.events.push(
            instance.event(target, "effect_applied").caused_by(instance.captured.context.source),
        );
        self.events.push(instance.stacked_event(target, "new"));
        if effect.pulse_on_apply == Some(true) {
            self.pulse(target, &instance, 0)?;
        }
        Ok(())
    }

    pub fn stack(
        &mut self,
        stacking: &Stacking,
        target: Handle,
        instance: &Instance,
        captured: Captured,
    ) -> Outcome {
        let full = instance.stacks >= stacking.limit.unwrap_or(1);
        if full {
            self.ask_for(&stacking.overflow, target, &captured.context, &Errand::WHOLE);
            match stacking.at_limit.unwrap_or(AtLimit::Refresh) {
                AtLimit::Refresh => {}
                AtLimit::Reject => return Err(Fault::StackLimit),
                AtLimit::Remove => return self.drop_instance(target, instance, "overflowed"),
            }
        }
        let (now, effect) = (self.world.effect_clock, &self.rules.effects[&instance.effect]);
        let is_dead = self.world[target].is_dead(self.rules);
        let instance = self.world[target].instance(instance.handle);
        instance.is_posthumous = is_dead;
        instance.stacks += u32::from(!full);
        let left = instance.end.saturating_sub(now);
        let lasts = match &stacking.extend {
            Some(_) => Some(left.saturating_add(captured.duration).min(captured.extend)),
            None => stacking.refresh_duration.unwrap_or(true).then_some(captured.duration),
        };
        if let Some(lasts) = lasts {
            instance.end = instance.end.max(now.saturating_add(lasts));
        }
        if stacking.reset_period == Some(true) || instance.next_pulse <= now {
            instance.next_pulse = instance.next_pulse.max(now.saturating_add(captured.period));
        }
        instance.captured = captured.into();
        self.events.push(instance.stacked_event(target, if full { "refreshed" } else { "added" }));
        self.recompute_modified(effect, target);
        Ok(())
    }

    pub fn decay(&mut self, target: Handle, instance: &Instance) -> Outcome {
        let effect = &self.rules.effects[&instance.effect];
        let instance = self.world[target].instance(instance.handle);
        instance.stacks -= 1;
        self.events.push(instance.stacked_event(target, "decayed"));
        self.recompute_modified(effect, target);
        Ok(())
    }

    pub fn remove_effect(&mut self, handle: u64) -> Outcome {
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
        self.world[target].effects.retain(|other| other.handle != instance.handle);
        self.change_grants(target, instance, -1)?;
        self.recompute_modified(effect, target);
        self.events.push(instance.event(target, "effect_removed").with("reason", reason));
        Ok(())
    }

    fn change_grants(&mut self, target: Handle, instance: &Instance, change: i64) -> Outcome {
        let mut grants =
            self.rules.effects[&instance.effect].grants.iter().filter(|_| instance.is_active());
        grants.try_for_each(|tag| self.change_granted_tag(target, tag, change))
    }

    pub fn recompute_modified(&mut self, effect: &Effect, target: Handle) {
        for modifier in &effect.modifiers {
            self.recompute(target, &modifier.attribute);
        }
    }
}
