//! Spawning, moving and destroying.

use super::{
    Simulation,
    abilities::Grant,
    attributes::{AttributeState, in_write_order},
    declared,
    event::Event,
    fault::{Fault, Outcome},
    numbers::finite,
    transaction::Transaction,
    world::{Entity, Handle, Slot},
};
use crate::scenario::{Name, Scenario, Table, Template, Trigger};

fn finite_position([x, y, z]: [f64; 3]) -> Outcome<[f32; 3]> {
    Ok([finite(x as f32)?, finite(y as f32)?, finite(z as f32)?])
}

/// A template with all that it inherits.
fn flatten(rules: &Scenario, name: &Name) -> Template {
    let own = rules.templates[name].clone();
    let Some(parent) = &own.extends else { return own };
    let mut whole = flatten(rules, parent);
    whole.attributes.extend(own.attributes);
    for (ability, params) in own.params {
        whole.params.entry(ability).or_default().extend(params);
    }
    whole.tags.extend(own.tags);
    whole.abilities.extend(own.abilities);
    whole.triggers.extend(own.triggers);
    whole.effects.extend(own.effects);
    whole.position = whole.position.max(own.position);
    whole.tag_capacity = own.tag_capacity.or(whole.tag_capacity);
    whole
}

impl Simulation<'_> {
    /// Not a transaction: the entity is built aside, and has its name before anyone hears of it.
    pub fn spawn(
        &mut self,
        name: Name,
        template: &Name,
        overrides: &Table<f64>,
        position: [f64; 3],
    ) -> Outcome {
        let entity = self.build(template, overrides, position)?;
        let slots = &mut self.world.slots;
        let index = slots.iter().position(|slot| slot.entity.is_none()).unwrap_or(slots.len());
        if index == slots.len() {
            slots.push(Slot::default());
        }
        let serial = slots[index].serial + 1;
        slots[index] = Slot { serial, entity: Some(entity.into()) };
        let handle = Handle { index, serial };
        self.names.insert(name, handle);
        let template = declared(&self.rules.templates, template);
        let spawned = Event::about(handle, "entity_spawned").with("template", template);
        self.conclude(vec![spawned], Vec::new());
        Ok(())
    }

    fn build(
        &self,
        template: &Name,
        overrides: &Table<f64>,
        position: [f64; 3],
    ) -> Outcome<Entity> {
        let rules = self.rules;
        let template = flatten(rules, template);
        let on_spawn =
            |effect| Trigger { on: "entity_spawned".into(), effect, ..Trigger::default() };
        let on_spawn = template.effects.into_iter().map(on_spawn);
        let mut entity = Entity {
            tag_capacity: template.tag_capacity.unwrap_or(16),
            triggers: template.triggers.into_iter().chain(on_spawn).collect(),
            ..Entity::default()
        };
        let mut values = Table::new();
        for (name, value) in template.attributes.iter().chain(overrides) {
            values.insert(declared(&rules.attributes, name), finite(*value as f32)?);
        }
        for (name, value) in in_write_order(rules, &values) {
            let value = entity.clamp(rules, name, value);
            entity.attributes.insert(name.clone(), AttributeState { base: value, value });
        }
        for tag in &template.tags {
            entity.tags.entry(tag.clone()).or_default().loose += 1;
        }
        for ability in &template.abilities {
            entity.abilities.insert(
                declared(&rules.abilities, ability),
                Grant::ready(
                    &rules.abilities[ability],
                    template.params.get(ability).cloned().unwrap_or_default(),
                ),
            );
        }
        if template.position == Some(true) {
            entity.position = Some(finite_position(position)?);
        }
        Ok(entity)
    }
}

impl Transaction<'_> {
    pub fn move_entity(&mut self, target: Handle, position: [f64; 3]) -> Outcome {
        self.world.target(target)?;
        let position = finite_position(position)?;
        *self.world[target].position.as_mut().ok_or(Fault::MissingPosition)? = position;
        Ok(())
    }

    pub fn destroy(&mut self, target: Handle) -> Outcome {
        for instance in &self.world.target(target)?.effects {
            let reason = if instance.expiring { "expired" } else { "entity_destroyed" };
            self.events.push(instance.event(target, "effect_removed").with("reason", reason));
        }
        self.end_lifecycle(target, "entity_destroyed");
        self.world.slots[target.index].entity = None;
        self.events.push(Event::about(target, "entity_destroyed"));
        Ok(())
    }
}
