//! Applying effects.

use std::rc::Rc;

use super::{
    areas::{Extent, Team},
    damage::Strike,
    declared,
    event::Event,
    fault::{Fault, Outcome, require},
    formula::Formula,
    magnitudes::Portraits,
    numbers::{finite, fraction},
    transaction::Transaction,
    world::Handle,
};
use crate::scenario::{Effect, Modifier, Name, Party, StackBy, Table};

/// What a request or an activation hands to an effect.
#[derive(Clone, Default)]
pub struct Context {
    pub source: Option<Handle>,
    pub params: Table<f64>,
    pub crit_roll: Option<f32>,
}

impl Context {
    /// A source, with no roll and no parameters.
    pub fn of(source: Option<Handle>) -> Self {
        Self { source, ..Self::default() }
    }

    /// The event which says that `target` refused an effect, and that other work goes on.
    pub fn failure(&self, effect: &Name, target: Handle, fault: Fault) -> Event {
        let event = Event::about(target, "effect_failed").with("source", self.source);
        event.with("effect", effect).with("result", fault)
    }

    pub fn check_numbers(&self) -> Outcome {
        for value in self.params.values() {
            finite(*value as f32)?;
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
    /// The target need not exist.
    AreaOnly,
}

/// What an application fixes. The magnitudes are in authored order.
#[derive(Clone, Default)]
pub struct Captured {
    pub context: Context,
    /// Only a periodic effect has them.
    pub portraits: Option<Rc<Portraits>>,
    /// `None` for a live one.
    pub modifiers: Vec<Option<f32>>,
    pub changes: Vec<f32>,
    pub strike: Option<Strike>,
    pub duration: u64,
    /// 0 for none.
    pub period: u64,
    /// Unused without `stacking.extend`.
    pub extend: u64,
    pub extent: Extent,
    pub team: Option<Team>,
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
        self.world.target(target)?;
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
        let name = declared(&self.rules.effects, name);
        let effect = &self.rules.effects[&name];
        if let Some(entity) = self.world.get(target) {
            entity.check_tags(&effect.requires, &effect.requires_any, &effect.blocks)?;
            self.check_immunity(effect, target)?;
        }
        if !self.holds(effect.when.as_ref(), context.scope(target))? {
            return Ok(());
        }
        let captured = self.capture_effect(effect, target, context)?;
        if effect.duration.is_some() {
            return self.apply_persistent(name, target, captured);
        }

        let executed = Event::about(target, "effect_executed").with("effect", &name);
        let executed = executed.caused_by(context.source);
        if delivery == Delivery::AreaOnly {
            self.events.push(executed);
            return self.run_area(effect, target, &captured);
        }
        self.cancel_classes(effect, target, None)?;
        self.events.push(executed);
        match self.run_body(effect, target, &captured, 1) {
            Err(
                fault @ (Fault::SelfDamage
                | Fault::PolicyDenied
                | Fault::MissingTag
                | Fault::BlockedTag
                | Fault::TargetDead),
            ) if delivery == Delivery::Impact && effect.area.is_some() => {
                self.events.push(context.failure(&name, target, fault));
            }
            outcome => outcome?,
        }
        if let Some(projectile) = &effect.projectile {
            self.launch(projectile, target, context)?;
        }
        self.run_area(effect, target, &captured)
    }

    fn apply_persistent(&mut self, name: Name, target: Handle, captured: Captured) -> Outcome {
        let effect = &self.rules.effects[&name];
        let Some(stacking) = &effect.stacking else {
            self.cancel_classes(effect, target, None)?;
            return self.create_instance(name, target, captured, None);
        };
        let find_match = |expiring: bool| {
            let is_match = |instance: &&Instance| {
                let is_own = instance.captured.context.source == captured.context.source;
                instance.effect == name
                    && instance.expiring == expiring
                    && (is_own || stacking.by != Some(StackBy::Source))
            };
            self.world[target].effects.iter().rfind(is_match).cloned()
        };
        let (live, expiring) = (find_match(false), find_match(true));
        self.cancel_classes(effect, target, live.as_ref().map(|instance| instance.handle))?;
        match live {
            Some(instance) => self.stack(stacking, target, &instance, captured),
            None => self.create_instance(name, target, captured, expiring),
        }
    }

    fn cancel_classes(&mut self, effect: &Effect, target: Handle, spared: Option<u64>) -> Outcome {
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

    fn capture_effect(
        &mut self,
        effect: &Effect,
        target: Handle,
        context: &Context,
    ) -> Outcome<Captured> {
        let scope = context.scope(target);
        let portraits =
            effect.period.as_ref().map(|_| self.world.portraits(context.source, target));
        let mut captured = Captured {
            context: context.clone(),
            portraits: portraits.map(Rc::new),
            ..Captured::default()
        };
        for modifier in &effect.modifiers {
            captured.modifiers.push(self.capture_modifier(modifier, target, context)?);
        }
        for change in &effect.changes {
            self.world.get(target).map(|entity| entity.value(&change.attribute)).transpose()?;
            captured.changes.push(self.sample(&change.magnitude, scope)?);
        }
        let strike = effect.damage.as_ref().map(|hit| self.sample_hit(hit, target, context));
        let strike = strike.transpose()?;
        captured.duration = self.sample_time(effect.duration.as_ref(), 1, scope)?;
        captured.period = self.sample_time(effect.period.as_ref(), 1, scope)?;
        let extend = effect.stacking.as_ref().and_then(|stacking| stacking.extend.as_ref());
        captured.extend = self.sample_time(extend, 1, scope)?;
        if let Some(area) = &effect.area {
            captured.extent.measure(area, |magnitude, _| self.sample(magnitude, scope))?;
            captured.team = self.read_team(area.team.as_ref(), area.relation, context.source)?;
        }
        captured.strike = strike.map(|strike| self.capture_source(strike)).transpose()?;
        Ok(captured)
    }

    fn capture_modifier(
        &mut self,
        modifier: &Modifier,
        target: Handle,
        context: &Context,
    ) -> Outcome<Option<f32>> {
        self.world[target].value(&modifier.attribute)?;
        if modifier.live != Some(true) {
            return self.sample(&modifier.magnitude, context.scope(target)).map(Some);
        }
        for followed in Formula::of(&modifier.magnitude).attributes(Party::Target) {
            self.world[target].value(&followed)?;
        }
        Ok(None)
    }
}
