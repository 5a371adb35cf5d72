//! The raw writes to zones, summons and moves, which keep the agenda in step.

use maniple_core::{Entity, InstanceId};

use super::agenda::Turn;
use super::glides::Glide;
use super::summons::Tenure;
use super::view::View;
use super::zones::Zone;

impl View {
    pub(crate) fn add_zone(&mut self, zone: Zone) {
        let rule = self.definitions.rules().of(zone.effect);
        let reach =
            rule.area.as_ref().filter(|_| rule.persistence.strength.is_some()).map(|area| {
                let extent =
                    area.radius.iter().chain(area.size.iter().flat_map(|size| size.first()));
                extent.map(|extent| extent.value(&zone.values)).fold(0.0, f32::max)
            });
        self.agenda.add(zone.turn());
        self.zones.insert(zone, reach);
    }

    pub(crate) fn remove_zone(&mut self, id: InstanceId) -> Option<Zone> {
        let zone = self.zones.remove(id)?;
        self.agenda.remove(zone.turn());
        Some(zone)
    }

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

    /// Sets or ends an entity's move, and returns the old one.
    pub(crate) fn store_glide(&mut self, entity: Entity, glide: Option<Glide>) -> Option<Glide> {
        let Some(glide) = glide else { return self.glides.remove(&entity) };
        self.agenda.add((0, Turn::Moves));
        self.glides.insert(entity, glide)
    }
}
