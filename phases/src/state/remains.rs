//! Keeping, finding and sweeping the remains of destroyed entities.

use maniple_core::{Entity, ReadSet};

use super::departed::Departed;
use super::flights::Status;
use super::view::View;
use crate::requests::remains::Remains;

/// A sweep visits every slot, instance and flight, so it waits for an eighth as many remains.
const VISITS_FOR_EACH: usize = 8;

impl View {
    /// Overwrites `remains` with an entity that exists.
    pub(crate) fn fill_remains(&self, entity: Entity, remains: &mut Remains) {
        let row = self.storage.row(entity).expect("the caller found the entity");
        let value = |&attribute| Some((attribute, self.storage.read(row.value(attribute)?)));
        let held = self.tags.held(entity.index(), self.definitions.rules().of(row.template()));
        remains.attributes.clear();
        remains.attributes.reserve(row.signature().attributes.len());
        remains.attributes.extend(row.signature().attributes.iter().filter_map(value));
        remains.tags.clear();
        remains.tags.extend(held.map(|(tag, _)| tag));
        remains.position = self.positions.get(entity);
        remains.owner = self.tenures.get(&entity.index()).and_then(|tenure| tenure.owner);
    }

    /// Keeps the remains of an entity that is about to be destroyed.
    pub(crate) fn keep_remains(&mut self, entity: Entity) {
        let place = self.departed.place_for(entity);
        let mut remains = std::mem::take(&mut self.departed.records[place]);
        self.fill_remains(entity, &mut remains);
        self.departed.records[place] = remains;
    }

    /// Where to put the remains that a source which has gone brings from the host, or that a save has.
    #[cold]
    pub(crate) fn place_for_remains(&mut self, entity: Entity) -> &mut Remains {
        self.marks.mark(entity.index(), ReadSet::ROW);
        let place = self.departed.place_for(entity);
        &mut self.departed.records[place]
    }

    /// Where an entity is or, if it has gone, where it last was.
    #[inline]
    pub(crate) fn last_position(&self, entity: Entity) -> Option<[f32; 3]> {
        self.positions.get(entity).or_else(|| self.remains(entity)?.position())
    }

    #[cold]
    pub(crate) fn remains(&self, entity: Entity) -> Option<&Remains> {
        self.departed.get(entity).filter(|_| self.storage.row(entity).is_none())
    }

    /// The source of each instance.
    pub(crate) fn instance_sources(&self) -> impl Iterator<Item = Entity> {
        let slots = 0..self.storage.slot_count();
        let instances = slots.flat_map(|index| self.effects.instances.iter(index));
        instances.filter_map(|(_, instance)| instance.source)
    }

    /// Lists the remains that are state, each with its place, in order of place. `sources` has at least
    /// those of the [instances' sources](Self::instance_sources) that have gone.
    pub(crate) fn list_referred_remains(
        &self,
        sources: impl Iterator<Item = Entity>,
        referred: &mut Vec<(u32, Entity)>,
    ) {
        referred.clear();
        if self.departed.is_empty() {
            return;
        }
        let flights = (self.flights.bodies.iter().zip(&self.flights.origins))
            .filter(|(body, _)| body.status != Status::Gone)
            .flat_map(|(body, origin)| [origin.source, body.target]);
        let named =
            sources.chain(flights).chain(self.zones.by_id.values().filter_map(|zone| zone.source));
        let gone = named.filter(|&entity| self.storage.row(entity).is_none());
        gone.for_each(|entity| {
            referred.extend(self.departed.places.get(&entity).map(|&place| (place, entity)))
        });
        referred.sort_unstable();
        referred.dedup();
    }

    #[inline]
    pub(crate) fn has_remains_to_sweep(&self) -> bool {
        let visits = || {
            self.storage.slot_count() as usize
                + self.effects.count
                + self.flights.count()
                + self.zones.by_id.len()
        };
        let Departed { places, kept, .. } = &self.departed;
        places.len() > 2 * kept && places.len() > visits() / VISITS_FOR_EACH
    }

    /// Forgets the remains that nothing refers to. No follow-up may be waiting.
    #[inline(never)]
    pub(crate) fn sweep_remains(&mut self) {
        let mut list = std::mem::take(&mut self.departed.referred);
        self.list_referred_remains(self.instance_sources(), &mut list);
        let Departed { places, records, kept, referred } = &mut self.departed;
        places.clear();
        for (new, (old, entity)) in (0..).zip(list.drain(..)) {
            records.swap(new as usize, old as usize);
            places.insert(entity, new);
        }
        (*kept, *referred) = (places.len(), list);
    }

    pub(crate) fn shrink_remains(&mut self) {
        self.sweep_remains();
        let Departed { places, records, .. } = &mut self.departed;
        records.truncate(places.len());
        records.shrink_to_fit();
        places.shrink_to_fit();
    }
}
