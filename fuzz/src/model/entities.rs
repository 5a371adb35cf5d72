//! Spawning, moving and destroying.

use std::rc::Rc;

use super::{
    Simulation,
    abilities::Grant,
    attributes::{AttributeState, Base, bounding_attribute, in_write_order},
    declared,
    event::Event,
    fault::{Fault, Outcome, require},
    follow_ups::FollowUp,
    numbers::{finite, finite_point, number_or, vector},
    reviews::Stir,
    transaction::Transaction,
    world::{Entity, Handle, Slot, World},
};
use crate::scenario::{ChangeOp, Name, Scenario, Table};

impl Entity {
    /// How much of each start value that was cut would fit now.
    pub fn fitting_starts(&self, rules: &Scenario) -> Vec<f32> {
        self.cut_starts.iter().map(|(name, given)| self.clamp(rules, name, *given)).collect()
    }
}

impl World {
    /// It takes the first free slot.
    pub fn insert(&mut self, entity: Entity) -> Handle {
        let slots = &mut self.slots;
        let index = slots.iter().position(|slot| slot.entity.is_none()).unwrap_or(slots.len());
        if index == slots.len() {
            slots.push(Slot::default());
        }
        let serial = slots[index].serial + 1;
        slots[index] = Slot { serial, entity: Some(entity.into()) };
        Handle { index, serial }
    }
}

impl Simulation<'_> {
    /// Not a transaction: the entity is built aside, and has its name before anyone hears of it.
    pub fn spawn(
        &mut self,
        name: Option<Name>,
        template: &Name,
        overrides: &Table<f64>,
        position: [f64; 3],
        speed: Option<f32>,
    ) -> Outcome {
        self.rules.templates.check_current(template)?;
        let entity = self.build(template, overrides, vector(position))?;
        self.line.note_spawn();
        let handle = self.world.insert(Entity { speed, ..entity });
        self.names.extend(name.map(|name| (name, handle)));
        self.announce_spawn(handle, template, Vec::new());
        Ok(())
    }

    pub fn announce_spawn(&mut self, handle: Handle, template: &Name, asked: Vec<FollowUp>) {
        let template = self.rules.templates.declared(template);
        let spawned = Event::about(handle, "entity_spawned").with("template", template);
        self.conclude(vec![spawned], asked, &[]);
    }

    pub fn build(
        &self,
        template: &Name,
        overrides: &Table<f64>,
        position: [f32; 3],
    ) -> Outcome<Entity> {
        let rules = self.rules;
        let (name, template) = (rules.templates.pin(template)?, rules.flat_template(template));
        let mut entity = Entity {
            template: name,
            tag_capacity: template.tag_capacity.unwrap_or(1024),
            triggers: template.all_triggers().collect(),
            radius: number_or(template.radius, 0.0),
            on_death: template.on_death,
            lives: rules.mortality().lives(template.attributes.keys()).into(),
            ..Entity::default()
        };
        let mut values = Table::new();
        for (name, value) in template.attributes.iter().chain(overrides) {
            values.insert(declared(&rules.attributes, name), finite(*value as f32)?);
        }
        let mut cut_starts = Vec::new();
        for (name, given) in in_write_order(rules, &values) {
            let value = entity.clamp(rules, name, given);
            let state = AttributeState { base: Base::exactly(value), value };
            entity.attributes.insert(name.clone(), state);
            if value < given && bounding_attribute(rules, name).is_some() {
                cut_starts.push((name.clone(), given));
            }
        }
        entity.cut_starts = cut_starts.into();
        for tag in &template.tags {
            entity.tags.entry(tag.clone()).or_default().loose += 1;
        }
        for ability in &template.abilities {
            entity.abilities.insert(
                rules.abilities.declared(ability),
                Grant::ready(
                    &rules.abilities[ability],
                    template.params.get(ability).cloned().unwrap_or_default(),
                ),
            );
        }
        if template.position == Some(true) {
            entity.position = Some(finite_point(position)?);
        }
        let capacity = rules.limits.entities.unwrap_or(16_777_216);
        require(self.world.handles().len() < capacity, Fault::EntityCapacity)?;
        Ok(entity)
    }
}

impl Transaction<'_> {
    /// Gives a newborn as much more of its start values as fits now, beyond what `fitted`.
    pub fn top_up(&mut self, target: Handle, fitted: &[f32]) -> Outcome {
        let entity = self.world.target(target)?.clone();
        let fits = fitted.iter().copied().zip(entity.fitting_starts(self.rules));
        for ((name, _), (old, new)) in entity.cut_starts.iter().zip(fits) {
            let (op, operand) = match entity.value(name)? == old {
                true => (ChangeOp::Set, new),
                false => (ChangeOp::Add, new - old),
            };
            if new > old {
                self.attempt(|it| it.change_attribute(target, name, op, operand));
            }
        }
        Ok(())
    }

    pub fn destroy(&mut self, target: Handle) -> Outcome {
        for instance in self.world.target(target)?.effects.clone() {
            let reason = if instance.expiring { "expired" } else { "entity_destroyed" };
            self.events.push(instance.event(target, "effect_removed").with("reason", reason));
            self.follow_loss(target, &instance);
        }
        // The tags that it holds stay with what it leaves.
        let lifecycle = self.world[target].lifecycle.take();
        self.events.extend(lifecycle.map(|it| it.ended("entity_destroyed")));
        self.stir(target, Stir::Instances);
        self.stir(target, Stir::Destruction);
        let last = self.world.slots[target.index].entity.take().expect("the handle was checked");
        let actors = self.rules.has_calls.then_some([last.actor]);
        Rc::make_mut(&mut self.world.destroyed).insert(target, last);
        self.events.push(Event::about(target, "entity_destroyed").with_some("actors", actors));
        Ok(())
    }
}
