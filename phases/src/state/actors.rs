use std::collections::HashMap;

use maniple_core::{ActorId, Entity};

use super::bits::Bits;

/// Which actor is bound to which entity. No rule can tell the order of the maps.
#[derive(Debug, Default)]
pub(crate) struct Actors {
    entities: HashMap<ActorId, Entity, maniple_core::LookupHasher>,
    actors: HashMap<Entity, ActorId, maniple_core::LookupHasher>,
    /// By entity index, so that the many without an actor cost no hashing.
    bound: Bits,
}

maniple_archetypes::clone_in_place!(Actors { entities, actors, bound });

impl Actors {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.actors.is_empty()
    }

    pub fn entity(&self, actor: ActorId) -> Option<Entity> {
        self.entities.get(&actor).copied()
    }

    #[inline(always)]
    pub fn is_bound(&self, entity: Entity) -> bool {
        self.bound.contains(entity.index())
    }

    #[inline(always)]
    pub fn actor(&self, entity: Entity) -> Option<ActorId> {
        if !self.is_empty() && self.is_bound(entity) {
            self.actors.get(&entity).copied()
        } else {
            None
        }
    }

    /// Every binding, in no stated order.
    pub fn bindings(&self) -> impl Iterator<Item = (Entity, ActorId)> {
        self.actors.iter().map(|(&entity, &actor)| (entity, actor))
    }

    pub fn bind(&mut self, actor: ActorId, entity: Entity) {
        self.entities.insert(actor, entity);
        self.actors.insert(entity, actor);
        self.bound.insert(entity.index());
    }

    pub fn unbind(&mut self, entity: Entity) -> Option<ActorId> {
        let actor = self.actor(entity)?;
        self.entities.remove(&actor);
        self.actors.remove(&entity);
        self.bound.remove(entity.index());
        Some(actor)
    }
}
