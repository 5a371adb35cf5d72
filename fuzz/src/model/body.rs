//! The steps of an effect's body, on an entity and on the ground.

use super::{
    effects::{Context, Delivery},
    event::Event,
    fault::{Fault, Outcome},
    follow_ups::Errand,
    reviews::Stir,
    samples::Captured,
    transaction::Transaction,
    world::{GROUND, Handle},
};
use crate::scenario::{ChangeOp, Effect, Name, Place};

/// The faults by which a target refuses a hit.
const REFUSALS: [Fault; 5] = [
    Fault::SelfDamage,
    Fault::PolicyDenied,
    Fault::MissingTag,
    Fault::BlockedTag,
    Fault::TargetDead,
];

impl Transaction<'_> {
    /// `weight` multiplies its `add` changes and its damage.
    pub fn run_body(
        &mut self,
        name: &Name,
        target: Handle,
        captured: &Captured,
        weight: f32,
        delivery: Delivery,
    ) -> Outcome {
        let (effect, context) = (&self.rules.effects[name], &captured.context);
        if delivery == Delivery::Burst {
            self.spread(name, target, captured, None)?;
            if self.is_mourning {
                self.ask_for_source(effect, captured, None);
            }
            return Ok(());
        }
        let destroys = effect.destroys == Some(true);
        if destroys {
            self.check_not_awaiting_destruction(target)?;
        }
        let first_event = self.events.len();
        if let Err(fault) = self.run_to_hit(effect, target, captured, weight) {
            if !(REFUSALS.contains(&fault) && delivery == Delivery::Impact && effect.bursts()) {
                return Err(fault);
            }
            self.events.push(context.failure(name, target, fault));
            self.launch_for(effect, target, captured)?;
            return self.spread(name, target, captured, None);
        }
        let hit = self.events[first_event..].iter().find(|it| it.kind == "damage_applied").cloned();
        for change in &effect.ability_changes {
            self.change_abilities(change, target, captured)?;
        }
        if effect.interrupts == Some(true) {
            self.stir(target, Stir::Interruption);
        }
        self.run_move(name, target, captured)?;
        self.launch_for(effect, target, captured)?;
        self.spread(name, target, captured, None)?;
        self.hand_on(name, target, captured, hit);
        if destroys && self.check_not_awaiting_destruction(target).is_ok() {
            self.doom(target)?;
        }
        Ok(())
    }

    /// Runs the body of an instant effect, or of the pulse of a `zone`, on the ground.
    pub fn land(&mut self, name: &Name, captured: &Captured, zone: Option<u64>) -> Outcome {
        let (effect, context) = (&self.rules.effects[name], &captured.context);
        let landed = Event::about(context.source, "effect_landed").with("effect", name);
        self.events.push(landed.with_point(self.world.place(Place::Point, GROUND, context)?));
        if effect.moves_source() {
            self.run_move(name, GROUND, captured)?;
        }
        self.launch_for(effect, GROUND, captured)?;
        self.spread(name, GROUND, captured, zone)?;
        self.hand_on(name, GROUND, captured, None);
        Ok(())
    }

    /// The steps up to and including the hit.
    pub fn run_to_hit(
        &mut self,
        effect: &Effect,
        target: Handle,
        captured: &Captured,
        weight: f32,
    ) -> Outcome {
        self.last_body_source = captured.context.source;
        for dispel in &effect.dispels {
            self.dispel(dispel, target, captured)?;
        }
        let revives = self.is_birth || self.rules.mortality().revives(effect);
        let had_no_life = revives && self.world[target].has_no_life_left();
        for change in &effect.changes {
            let entity = &self.world[target];
            if !revives && entity.lives.contains(&change.attribute) && entity.is_dead(self.rules) {
                continue;
            }
            let (op, magnitude) =
                (change.op.unwrap_or(ChangeOp::Add), captured.samples.get(&change.magnitude));
            let operand = if op == ChangeOp::Add { magnitude * weight } else { magnitude };
            self.change_attribute(target, &change.attribute, op, operand)?;
        }
        for tag in &effect.remove_tags {
            self.change_loose_tag(target, tag, -1)?;
        }
        if (had_no_life || effect.revives == Some(true)) && !self.world[target].has_no_life_left() {
            self.clear_death_tags(target)?;
        }
        for tag in &effect.add_tags {
            self.change_loose_tag(target, tag, 1)?;
        }
        match &effect.damage {
            Some(hit) if !self.has_killed(target) => {
                self.damage(target, &captured.strike(hit, weight))
            }
            _ => Ok(()),
        }
    }

    fn launch_for(&mut self, effect: &Effect, target: Handle, captured: &Captured) -> Outcome {
        effect.projectile.iter().try_for_each(|name| self.launch(name, target, &captured.context))
    }

    /// The spawn and the area.
    fn spread(
        &mut self,
        name: &Name,
        target: Handle,
        captured: &Captured,
        zone: Option<u64>,
    ) -> Outcome {
        self.ask_for_summons(name, target, captured)?;
        self.run_area(name, target, captured, zone)
    }

    /// The activation, and the effects for the two parties.
    fn hand_on(&mut self, name: &Name, target: Handle, captured: &Captured, hit: Option<Event>) {
        let (effect, context) = (&self.rules.effects[name], &captured.context);
        if effect.activates.is_some() && context.source.is_some() {
            self.ask_for_step(name, context, Errand::Activate(target.entity()));
        }
        self.ask_for_survivor(
            &effect.target_effects,
            target,
            &after_hit(effect, captured, hit.clone()),
        );
        self.ask_for_source(effect, captured, hit);
    }

    fn ask_for_source(&mut self, effect: &Effect, captured: &Captured, hit: Option<Event>) {
        if let Some(source) = captured.context.source {
            let context = after_hit(effect, captured, hit);
            self.ask_for(&effect.source_effects, source, &context, &Errand::WHOLE);
        }
    }
}

/// What the effects that follow a body are given. The values of a hit that was left out are 0.
fn after_hit(effect: &Effect, captured: &Captured, hit: Option<Event>) -> Context {
    let hit = hit.unwrap_or(Event::new("damage_applied"));
    captured.context.with_values("event", hit.values().filter(|_| effect.damage.is_some()))
}
