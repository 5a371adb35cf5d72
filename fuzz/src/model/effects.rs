//! Applying effects, and running their bodies.

use super::{
    areas::{Extent, Team},
    damage::Strike,
    declared,
    event::Event,
    fault::{Fault, Outcome, require},
    formula::Formula,
    numbers::{finite, fraction},
    transaction::Transaction,
    world::Handle,
};
use crate::scenario::{ChangeOp, Effect, Modifier, Name, Party, StackBy, Table};

/// What a request or an activation hands to an effect.
#[derive(Clone)]
pub struct Context {
    pub source: Option<Handle>,
    pub params: Table<f64>,
    pub crit_roll: f32,
}

impl Context {
    /// A source, with no roll and no parameters.
    pub fn of(source: Option<Handle>) -> Self {
        Self { source, params: Table::new(), crit_roll: 1.0 }
    }

    pub fn check_numbers(&self) -> Outcome {
        for value in self.params.values() {
            finite(*value as f32)?;
        }
        fraction(self.crit_roll)
    }
}

/// What an application fixes. The magnitudes are in authored order.
#[derive(Clone, Default)]
pub struct Captured {
    pub source: Option<Handle>,
    /// `None` for a live one.
    pub modifiers: Vec<Option<f32>>,
    changes: Vec<f32>,
    strike: Option<Strike>,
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
    pub captured: Captured,
    pub stacks: u32,
    pub end: u64,
    /// Unused without a period.
    pub next_pulse: u64,
    pub backlog: u64,
    pub pulses_captured: u64,
    pub expiring: bool,
    pub suspended: bool,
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
        entity.check_tags(&effect.requires, &effect.requires_any, &effect.blocks)?;
        self.check_immunity(effect, target)?;
        if !self.holds(effect.when.as_ref(), context.scope(target))? {
            return Ok(());
        }
        let captured = self.capture_effect(effect, target, context)?;

        let live: Vec<Instance> = self.world[target]
            .effects
            .iter()
            .filter(|instance| !instance.expiring)
            .cloned()
            .collect();
        let matched = effect.stacking.as_ref().and_then(|stacking| {
            let any_source = stacking.by != Some(StackBy::Source);
            let instance = live.iter().find(|instance| {
                instance.effect == name
                    && (any_source || instance.captured.source == context.source)
            })?;
            Some((instance, stacking))
        });
        for instance in &live {
            let classes = &self.rules.effects[&instance.effect].classes;
            let cancelled = classes
                .iter()
                .any(|class| effect.cancels.iter().any(|query| class.is_within(query)));
            if cancelled && matched.is_none_or(|(matched, _)| matched.handle != instance.handle) {
                self.drop_instance(target, instance, "cancelled")?;
            }
        }

        if let Some((instance, stacking)) = matched {
            return self.stack(stacking, target, instance, captured, context);
        }
        if effect.duration.is_some() {
            return self.create_instance(name, target, captured);
        }
        let executed = Event::about(target, "effect_executed").with("effect", name);
        self.events.push(executed.caused_by(context.source));
        self.run_body(effect, target, &captured, 1, context)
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
        let mut captured = Captured { source: context.source, ..Captured::default() };
        for modifier in &effect.modifiers {
            captured.modifiers.push(self.capture_modifier(modifier, target, context)?);
        }
        for change in &effect.changes {
            self.world[target].value(&change.attribute)?;
            captured.changes.push(self.sample(&change.magnitude, scope)?);
        }
        let strike = effect.damage.as_ref().map(|hit| self.sample_hit(hit, target, context));
        let strike = strike.transpose()?;
        captured.duration = self.sample_time(effect.duration.as_ref(), 1, scope)?;
        captured.period = self.sample_time(effect.period.as_ref(), 1, scope)?;
        let extend = effect.stacking.as_ref().and_then(|stacking| stacking.extend.as_ref());
        captured.extend = self.sample_time(extend, 1, scope)?;
        if let Some(area) = &effect.area {
            captured.extent = Extent::of(area, |magnitude| self.sample(magnitude, scope))?;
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

    /// `context` is what a projectile or an area passes on.
    pub fn run_body(
        &mut self,
        effect: &Effect,
        target: Handle,
        captured: &Captured,
        stacks: u32,
        context: &Context,
    ) -> Outcome {
        self.last_body_source = captured.source;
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
        if let Some(strike) = &captured.strike {
            self.damage(
                target,
                &Strike { amount: strike.amount * stacks as f32, ..strike.clone() },
            )?;
        }
        if let Some(projectile) = &effect.projectile {
            self.launch(projectile, target, context)?;
        }
        effect.area.as_ref().map_or(Ok(()), |area| self.run_area(area, target, captured, context))
    }
}
