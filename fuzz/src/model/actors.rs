//! Actors, and the entities that they are bound to.

use super::{
    Simulation,
    fault::{Fault, Outcome, require},
    world::{Handle, World},
};
use crate::scenario::CHAMPION;

impl Simulation<'_> {
    /// The host's reactor. Past the limit on nesting, both of its calls are refused.
    pub fn crown(&mut self, killer: Option<Handle>) {
        self.listener_depth += 1;
        if let Some(killer) = killer.filter(|_| self.check_depth().is_ok()) {
            _ = self.world.unbind(CHAMPION);
            _ = self.world.bind(CHAMPION, killer);
        }
        self.listener_depth -= 1;
    }
}

impl World {
    pub fn bound_entity(&self, actor: u64) -> Option<Handle> {
        self.handles().into_iter().find(|&entity| self[entity].actor == Some(actor))
    }

    /// An entity that has gone has none.
    pub fn actor_of(&self, entity: Option<Handle>) -> Option<u64> {
        self.get(entity?)?.actor
    }

    /// The source of a request, or else the entity of its actor.
    pub fn source_for(&self, source: Option<Handle>, actor: Option<u64>) -> Option<Handle> {
        source.or_else(|| self.bound_entity(actor?))
    }

    pub fn bind(&mut self, actor: u64, target: Handle) -> Outcome {
        let is_free = self.target(target)?.actor.is_none() && self.bound_entity(actor).is_none();
        require(is_free, Fault::AlreadyBound)?;
        self[target].actor = Some(actor);
        Ok(())
    }

    pub fn unbind(&mut self, actor: u64) -> Outcome {
        let entity = self.bound_entity(actor).ok_or(Fault::NotFound)?;
        self[entity].actor = None;
        Ok(())
    }
}
