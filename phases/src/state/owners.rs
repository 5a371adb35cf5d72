//! Finds an instance's entity by its id alone. A world that never asks pays for one test.

use maniple_archetypes::Storage;
use maniple_core::{Entity, InstanceId};

use super::effects::Effects;

/// Every instance's id and entity, in order of id, and some that have ended.
#[derive(Debug, Default)]
pub(crate) struct Owners {
    entries: Vec<(u64, Entity)>,
    /// At this length it is dropped, and the next search builds it again. It is 0 until then.
    most: usize,
}

/// It is derived, so a copy starts without one.
impl Clone for Owners {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Owners {
    #[inline(always)]
    pub fn note(&mut self, id: u64, entity: Entity) {
        if self.most > 0 {
            self.push(id, entity);
        }
    }

    #[cold]
    fn push(&mut self, id: u64, entity: Entity) {
        // A transaction that failed gave its ids back.
        while self.entries.pop_if(|last| last.0 >= id).is_some() {}
        self.entries.push((id, entity));
        if self.entries.len() >= self.most {
            *self = Self::default();
        }
    }

    /// The entity that has the instance `id`, if any has.
    pub fn find(&mut self, storage: &Storage, effects: &Effects, id: InstanceId) -> Option<Entity> {
        if self.most == 0 {
            let living = (0..storage.slot_count()).filter_map(|index| storage.occupant(index));
            let mut entries = Vec::from_iter(living.flat_map(|(entity, _)| {
                effects
                    .instances
                    .iter(entity.index())
                    .map(move |(_, instance)| ({ instance.id }.get(), entity))
            }));
            entries.sort_unstable();
            *self = Self { most: 2 * entries.len() + storage.living() + 1, entries };
        }
        Some(self.entries[self.entries.binary_search_by_key(&id.get(), |entry| entry.0).ok()?].1)
    }
}
