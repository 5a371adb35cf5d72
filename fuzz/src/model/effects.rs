//! Applying, stacking and removing effects.

use super::{
    damage::Strike,
    declared,
    event::Event,
    fault::{Fault, Outcome, require},
    numbers::{finite, fraction, nanoseconds_or_zero, number_or},
    transaction::Transaction,
    world::{Handle, World},
};
use crate::scenario::{AtLimit, ChangeOp, Effect, Magnitude, Name, StackBy, Stacking, Table};

/// What a request or an activation hands to an effect.
#[derive(Clone)]
pub struct Context {
    pub source: Option<Handle>,
    pub params: Table<f64>,
    pub crit_roll: f32,
}

impl Context {
    pub fn check_numbers(&self) -> Outcome {
        for value in self.params.values() {
            finite(*value as f32)?;
        }
        fraction(self.crit_roll)
    }
}

/// What an application fixes. The magnitudes are in authored order.
#[derive(Clone)]
pub struct Captured {
    pub source: Option<Handle>,
    pub modifiers: Vec<f32>,
    changes: Vec<f32>,
    strike: Option<Strike>,
}

#[derive(Clone)]
pub struct Instance {
    pub handle: u64,
    pub effect: Name,
    pub captured: Captured,
    pub stacks: u32,
    pub end: u64,
    /// Unused without a period.
    pub next_pulse: u64,
    pub backlog: u64,
    pub pulses_captured: u64,
    pub expiring: bool,
}

impl Instance {
    pub fn event(&self, target: Handle, kind: &'static str) -> Event {
        Event::about(target, kind).with("effect", &self.effect).with("handle", self.handle)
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

impl Transaction<'_> {
    pub fn apply_effect(&mut self, name: &Name, target: Handle, context: &Context) -> Outcome {
        let name = declared(&self.rules.effects, name);
        let effect = &self.rules.effects[&name];
        let entity = self.world.target(target)?;
        if let Some(source) = context.source {
            self.world.source(source)?;
        }
        context.check_numbers()?;
        entity.check_tags(&effect.requires, &effect.blocks)?;
        let captured = self.capture_effect(effect, target, context)?;

        let live: Vec<Instance> =
            entity.effects.iter().filter(|instance| !instance.expiring).cloned().collect();
        let matched = effect.stacking.as_ref().and_then(|stacking| {
            let any_source = stacking.by != Some(StackBy::Source);
            let instance = live.iter().find(|instance| {
                instance.effect == name
                    && (any_source || instance.captured.source == context.source)
            })?;
            Some((instance.handle, stacking))
        });
        for instance in &live {
            let classes = &self.rules.effects[&instance.effect].classes;
            let cancelled = classes
                .iter()
                .any(|class| effect.cancels.iter().any(|query| class.is_within(query)));
            if cancelled && matched.is_none_or(|(handle, _)| handle != instance.handle) {
                self.drop_instance(target, instance, "cancelled")?;
            }
        }

        if let Some((handle, stacking)) = matched {
            return self.stack(effect, stacking, target, handle, captured);
        }
        if effect.duration.is_some() {
            return self.create_instance(name, target, captured);
        }
        self.events.push(Event::about(target, "effect_executed").with("effect", name));
        self.run_body(effect, target, &captured, 1)?;
        match &effect.projectile {
            Some(projectile) => self.launch(projectile, context.source, target, context.crit_roll),
            None => Ok(()),
        }
    }

    fn capture_effect(
        &self,
        effect: &Effect,
        target: Handle,
        context: &Context,
    ) -> Outcome<Captured> {
        let resolve = |attribute, magnitude| {
            self.world[target].value(attribute)?;
            self.resolve(magnitude, target, context)
        };
        let modifiers = effect
            .modifiers
            .iter()
            .map(|modifier| resolve(&modifier.attribute, &modifier.magnitude));
        let modifiers = modifiers.collect::<Outcome<_>>()?;
        let changes =
            effect.changes.iter().map(|change| resolve(&change.attribute, &change.magnitude));
        let changes = changes.collect::<Outcome<_>>()?;
        let strike = effect.damage.as_ref().map(|hit| {
            let amount = self.resolve(&hit.amount, target, context)?;
            self.capture_strike(hit, amount, context.source, context.crit_roll)
        });
        Ok(Captured { source: context.source, modifiers, changes, strike: strike.transpose()? })
    }

    fn resolve(&self, magnitude: &Magnitude, target: Handle, context: &Context) -> Outcome<f32> {
        let (of, base, scale) = match magnitude {
            Magnitude::Constant(value) => return Ok(*value as f32),
            Magnitude::Scaled { of, base, scale } => {
                (of, number_or(*base, 0.0), number_or(*scale, 1.0))
            }
        };
        let value = match of.split_once('.') {
            Some(("source", name)) => {
                self.world[context.source.ok_or(Fault::SourceRequired)?].value(&name.into())?
            }
            Some(("target", name)) => self.world[target].value(&name.into())?,
            Some(("param", name)) => {
                *context.params.get(&name.into()).ok_or(Fault::MissingParam)? as f32
            }
            _ => panic!("`{of}` is not a valid `of`"),
        };
        finite(base + scale * value)
    }

    /// All of a body but the projectile, which only an instant effect has.
    pub fn run_body(
        &mut self,
        effect: &Effect,
        target: Handle,
        captured: &Captured,
        stacks: u32,
    ) -> Outcome {
        for (change, &magnitude) in effect.changes.iter().zip(&captured.changes) {
            let op = change.op.unwrap_or(ChangeOp::Add);
            let operand = if op == ChangeOp::Add { magnitude * stacks as f32 } else { magnitude };
            self.change_attribute(target, &change.attribute, op, operand)?;
        }
        for tag in &effect.remove_tags {
            self.change_loose_tag(target, tag, -1)?;
        }
        for tag in &effect.add_tags {
            self.change_loose_tag(target, tag, 1)?;
        }
        match &captured.strike {
            Some(strike) => self.damage(
                target,
                &Strike { amount: strike.amount * stacks as f32, ..strike.clone() },
            ),
            None => Ok(()),
        }
    }

    fn create_instance(&mut self, name: Name, target: Handle, captured: Captured) -> Outcome {
        let effect = &self.rules.effects[&name];
        let capacity = self.rules.limits.effects_per_entity.unwrap_or(32);
        require(self.world[target].effects.len() < capacity, Fault::EffectCapacity)?;
        let now = self.world.effect_clock;
        let instance = Instance {
            handle: self.world.effect_handles.take(),
            effect: name,
            captured,
            stacks: 1,
            end: now.saturating_add(nanoseconds_or_zero(&effect.duration)),
            next_pulse: now.saturating_add(nanoseconds_or_zero(&effect.period)),
            backlog: 0,
            pulses_captured: 0,
            expiring: false,
        };
        self.world[target].effects.push(instance.clone());
        for tag in &effect.grants {
            self.change_granted_tag(target, tag, 1)?;
        }
        self.recompute_modified(effect, target);
        self.events.push(instance.event(target, "effect_applied"));
        self.events.push(instance.stacked_event(target, "new"));
        if effect.pulse_on_apply == Some(true) {
            self.pulse(target, &instance, 0)?;
        }
        Ok(())
    }

    fn stack(
        &mut self,
        effect: &Effect,
        stacking: &Stacking,
        target: Handle,
        handle: u64,
        captured: Captured,
    ) -> Outcome {
        let now = self.world.effect_clock;
        let instance =
            self.world[target].effects.iter_mut().find(|instance| instance.handle == handle);
        let instance = instance.expect("the match is never cancelled");
        let disposition = if instance.stacks < stacking.limit.unwrap_or(1) {
            instance.stacks += 1;
            "added"
        } else {
            require(stacking.at_limit != Some(AtLimit::Reject), Fault::StackLimit)?;
            "refreshed"
        };
        instance.captured = captured;
        if stacking.refresh_duration.unwrap_or(true) {
            instance.end = now.saturating_add(nanoseconds_or_zero(&effect.duration));
        }
        if stacking.reset_period == Some(true) || instance.next_pulse <= now {
            instance.next_pulse = now.saturating_add(nanoseconds_or_zero(&effect.period));
        }
        self.events.push(instance.stacked_event(target, disposition));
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
        self.world[target].effects.retain(|other| other.handle != instance.handle);
        for tag in &effect.grants {
            self.change_granted_tag(target, tag, -1)?;
        }
        self.recompute_modified(effect, target);
        self.events.push(instance.event(target, "effect_removed").with("reason", reason));
        Ok(())
    }

    fn recompute_modified(&mut self, effect: &Effect, target: Handle) {
        for modifier in &effect.modifiers {
            self.recompute(target, &modifier.attribute);
        }
    }
}
