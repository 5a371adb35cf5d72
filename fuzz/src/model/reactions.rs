//! Publishing events, and the listeners that hear them.

use serde_json::{Value, json};

use super::{Simulation, event::Event};
use crate::scenario::Reaction;

impl Simulation<'_> {
    /// Writes a line that no reaction hears.
    pub fn write(&mut self, event: Event) {
        let event = event.with("tick", self.tick).with("phase", self.phase);
        let kind = event.kind;
        self.trace.push(Value::Object(event.with("event", kind).fields));
    }

    pub fn publish(&mut self, event: Event) {
        let (kind, entity, line) = (event.kind, event.entity, self.trace.len());
        let source = event.source;
        self.write(event);
        for (index, reaction) in self.rules.scenario.reactions.iter().enumerate() {
            if reaction.on == kind
                && self.reaction_uses_left[index] > 0
                && self.passes(reaction, &self.trace[line])
            {
                self.reaction_uses_left[index] -= 1;
                self.listener_depth += 1;
                for step in &reaction.steps {
                    self.run_step(step, entity);
                }
                self.listener_depth -= 1;
            }
        }
        if kind == "entity_killed" && self.rules.has_calls {
            self.crown(source);
        }
    }

    fn passes(&self, reaction: &Reaction, line: &Value) -> bool {
        reaction.filter.iter().all(|(field, wanted)| match (wanted, line.get(field)) {
            (Value::String(name), Some(found))
                if ["entity", "source", "owner"].contains(&field.as_str()) =>
            {
                self.names.get(&name.as_str().into()).is_some_and(|handle| json!(handle) == *found)
            }
            (Value::String(wanted), Some(Value::String(found))) => {
                wanted.eq_ignore_ascii_case(found)
            }
            (Value::Number(wanted), Some(Value::Number(found))) => {
                wanted.as_f64().map(|number| number as f32)
                    == found.as_f64().map(|number| number as f32)
            }
            (wanted, found) => Some(wanted) == found,
        })
    }
}
