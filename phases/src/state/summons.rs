//! The owners and lifetimes of the entities that effects have spawned.

use maniple_core::Entity;

use super::agenda::Turn;
use super::view::View;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tenure {
    pub owner: Option<Entity>,
    /// When it is destroyed, or `NEVER`.
    pub end: u64,
}

impl View {
    pub(crate) fn add_tenure(&mut self, entity: Entity, tenure: Tenure) {
        self.tenures.insert(entity.index(), tenure);
        self.agenda.add((tenure.end, Turn::Lifetime(entity)));
    }

    #[cold]
    pub(super) fn remove_tenure(&mut self, entity: Entity) {
        if let Some(tenure) = self.tenures.remove(&entity.index()) {
            self.agenda.remove((tenure.end, Turn::Lifetime(entity)));
        }
    }

    /// The owner of an entity that exists, or that has left remains.
    #[inline]
    pub(crate) fn owner_of(&self, entity: Entity) -> Option<Entity> {
        match self.storage.row(entity) {
            Some(_) => self.tenures.get(&entity.index())?.owner,
            None => self.departed.get(entity)?.owner,
        }
    }
}
