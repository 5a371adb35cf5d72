//! What an `inspected` line says.

use serde_json::{Value, json};

use super::{Simulation, event::Event, fault::Outcome, tags::declared_tag, world::Handle};
use crate::scenario::Table;

impl Simulation<'_> {
    pub fn inspect(&self, target: Handle, full: bool) -> Outcome<Event> {
        let entity = self.world.target(target)?;
        let attributes: Table<f32> =
            entity.attributes.iter().map(|(name, state)| (name.clone(), state.value)).collect();
        let tags =
            entity.tags.iter().map(|(tag, count)| (declared_tag(self.rules, tag), count.total()));
        let effects = entity.effects.iter().map(|instance| {
            let mut line =
                Event::new("").with("handle", instance.handle).with("effect", &instance.effect);
            if full {
                let effect = &self.rules.effects[&instance.effect];
                line = (line.with("source", instance.captured.context.source))
                    .with("time_left_ns", self.world.time_left(instance.end))
                    .with("shield", effect.shield.as_ref().map(|_| instance.shield(effect)))
                    .with("suspended", instance.suspended || instance.renewed);
            }
            Value::from(line.with("stacks", instance.stacks).fields)
        });
        let loaded =
            entity.abilities.iter().filter(|(name, _)| self.rules.abilities.is_loaded(name));
        let abilities = loaded.map(|(name, grant)| {
            let cooldown = entity.cooldown_left(self.rules, name, self.world.ability_clock);
            (name.as_str(), json!({ "cooldown_ns": cooldown, "charges": grant.charges }))
        });
        let line = Event::about(target, "inspected")
            .with("attributes", attributes)
            .with("tags", tags.collect::<Value>())
            .with("effects", effects.collect::<Value>())
            .with("abilities", abilities.collect::<Value>())
            .with("lifecycle", entity.lifecycle.as_ref().map(|lifecycle| lifecycle.id));
        if !full {
            return Ok(line);
        }
        Ok((entity.position.into_iter().fold(line, Event::with_point))
            .with("owner", entity.owner)
            .with("time_left_ns", entity.end_of_life.and_then(|end| self.world.time_left(end)))
            .with("zones", self.world.zones_from(target)))
    }
}
