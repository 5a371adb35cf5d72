//! Applying effects.

use std::rc::Rc;

use super::{
    event::Event,
    fault::{Fault, Outcome, require},
    numbers::{finite, finite_point, fraction},
    places::Aiming,
    samples::Captured,
    transaction::Transaction,
    world::{GROUND, Handle},
};
use crate::scenario::{Effect, Name, Table};

/// What a request or an activation hands to an effect.
#[derive(Clone, Default)]
pub struct Context {
    pub source: Option<Handle>,
    pub actor: Option<u64>,
    pub params: Table<f64>,
    pub crit_roll: Option<f32>,
    pub aiming: Aiming,
}

impl Context {
    /// A source, with no roll and no parameters.
    pub fn of(source: Option<Handle>) -> Self {
        Self { source, ..Self::default() }
    }

    /// The same, with each value as the parameter `owner.NAME`.
    pub fn with_values<'n>(
        &self,
        owner: &str,
        values: impl IntoIterator<Item = (&'n str, f32)>,
    ) -> Self {
        let mut context = self.clone();
        let named = |(name, value): (&str, f32)| (format!("{owner}.{name}").into(), value.into());
        context.params.extend(values.into_iter().map(named));
        context
    }

    pub fn with_point(&self, point: [f32; 3]) -> Self {
        Self { aiming: Aiming { point: Some(point), direction: None }, ..self.clone() }
    }

    /// The event which says that `target` refused an effect, and that other work goes on. The source stands in for the ground.
    pub fn failure(&self, effect: &Name, target: Handle, fault: Fault) -> Event {
        let event = Event::about(target.entity().or(self.source), "effect_failed")
            .with("source", self.source);
        event.with("effect", effect).with("result", fault)
    }

    pub fn check_numbers(&self) -> Outcome {
        for value in self.params.values() {
            finite(*value as f32)?;
        }
        for parts in self.aiming.point.into_iter().chain(self.aiming.direction) {
            finite_point(parts)?;
        }
        self.crit_roll.map_or(Ok(()), fraction)
    }
}

/// How much of an instant effect an application asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Delivery {
    Whole,
    /// From a projectile: its area lands even if the target refuses its hit.
    Impact,
    /// Only its area and its spawn, so the target need not exist.
    Burst,
}

#[derive(Clone)]
pub struct Instance {
    pub handle: u64,
    pub effect: Name,
    pub captured: Rc<Captured>,
    pub stacks: u32,
    pub end: u64,
    /// Unused without a period.
    pub next_pulse: u64,
    pub backlog: u64,
    pub pulses_captured: u64,
    pub expiring: bool,
    pub suspended: bool,
    /// Whether it is expiring, and a new instance has taken its place.
    pub renewed: bool,
    /// Whether it was applied or stacked while its target was dead, and since the last kill.
    pub is_posthumous: bool,
}

impl Transaction<'_> {
    /// A request's parties must exist, unlike those of a follow-up.
    pub fn check_parties(&self, target: Handle, context: &Context) -> Outcome {
        target.entity().map(|target| self.world.target(target)).transpose()?;
        context.source.map(|source| self.world.source(source)).transpose()?;
        context.check_numbers()
    }

    pub fn apply_effect(
        &mut self,
        name: &Name,
        target: Handle,
        context: &Context,
        delivery: Delivery,
    ) -> Outcome {
        let name = self.rules.effects.pin(name)?;
        let effect = &self.rules.effects[&name];
        if target == GROUND {
            self.world.point(context.source, context.aiming).ok_or(Fault::StaleTarget)?;
            require(effect.suits_ground(), Fault::TargetRequired)?;
        }
        let wait = effect.shared_cooldown.as_ref().filter(|_| self.world.get(target).is_some());
        if wait.is_some_and(|wait| self.world.group_wait(target, &wait.group) > 0) {
            return Ok(());
        }
        let context = &self.with_params(effect, target, context)?;
        if let Some(entity) = self.world.get(target) {
            entity.check_tags(&effect.requires, &effect.requires_any, &effect.blocks)?;
            self.check_immunity(effect, target)?;
        }
        if !self.holds(effect.when.as_ref(), context.scope(target))? {
            return Ok(());
        }
        let captured = self.capture_effect(effect, target, context)?;
        if let Some(wait) = wait {
            self.world.set_group_wait(
                target,
                &wait.group,
                captured.samples.time(&wait.duration, 0),
            );
        }
        if effect.is_zone() {
            return self.open_zone(name, target, captured);
        }
        if effect.duration.is_some() {
            return self.apply_persistent(name, target, captured);
        }
        if target == GROUND {
            return self.land(&name, &captured, None);
        }
        if delivery != Delivery::Burst {
            self.cancel_classes(effect, target, None)?;
        }
        let executed = Event::about(target, "effect_executed").with("effect", &name);
        self.events.push(executed.caused_by(context.source));
        self.run_body(&name, target, &captured, 1.0, delivery)
    }

    fn with_params(
        &mut self,
        effect: &Effect,
        target: Handle,
        given: &Context,
    ) -> Outcome<Context> {
        let mut context = given.clone();
        for (name, magnitude) in &effect.params {
            context
                .params
                .insert(name.clone(), self.sample(magnitude, given.scope(target))?.into());
        }
        Ok(context)
    }

    pub fn cancel_classes(
        &mut self,
        effect: &Effect,
        target: Handle,
        spared: Option<u64>,
    ) -> Outcome {
        for instance in self.world[target].effects.clone() {
            let classes = &self.rules.effects[&instance.effect].classes;
            let cancelled = classes
                .iter()
                .any(|class| effect.cancels.iter().any(|query| class.is_within(query)));
            if cancelled && !instance.expiring && Some(instance.handle) != spared {
                self.drop_instance(target, &instance, "cancelled")?;
            }
        }
        Ok(())
    }

    fn check_immunity(&self, effect: &Effect, target: Handle) -> Outcome {
        let instances = self.world[target].active_effects();
        let mut immunities = instances.flat_map(|it| &self.rules.effects[&it.effect].immune_to);
        let immune = immunities.any(|tag| effect.classes.iter().any(|class| class.is_within(tag)));
        require(!immune, Fault::Immune)
    }
}
