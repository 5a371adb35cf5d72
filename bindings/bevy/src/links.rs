//! Which Bevy entity stands for which unit, and keeping the two alike.
//!
//! Units come, go and move in ways that publish no event: a pass, a patch, a restored checkpoint, a
//! server's update. So [`Links::show`] does not listen, but compares the whole state with what it last
//! showed. That is one walk in handle order, which touches Bevy only where something differs.
//!
//! The links are kept here and not as actor bindings, which are state: Bevy's ids would reach the hash.

use std::collections::HashMap;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use maniple::{EntityRef, TemplateId, View};

use crate::places::Places;
use crate::unit::{Unit, UnitId};

struct Link {
    unit: maniple::Entity,
    entity: Entity,
    template: TemplateId,
    /// Where the engine had the unit when the two last agreed. `None` has it shown again.
    position: Option<[f32; 3]>,
    /// Where Bevy had it then. `None` until the unit has a position, which it then takes from Bevy.
    shown: Option<[f32; 3]>,
}

#[derive(Default)]
pub(crate) struct Links {
    /// By the unit's index.
    slots: Vec<Option<Link>>,
    /// The links that have ended since [`forget_ended`](Self::forget_ended).
    ended: HashMap<maniple::Entity, Entity>,
    /// That of the rules at the last [`show`](Self::show), if there was one.
    fingerprint: Option<u64>,
}

/// The units that Bevy has moved, in handle order, as `set_positions` takes them.
#[derive(Default)]
pub(crate) struct Moves {
    pub units: Vec<maniple::Entity>,
    pub positions: Vec<[f32; 3]>,
    /// Those that are left out, because their position is not finite.
    pub refused: Vec<(maniple::Entity, [f32; 3])>,
}

impl Links {
    /// Whether nothing has been shown yet, so that any [`UnitId`] is of an earlier world.
    pub fn is_new(&self) -> bool {
        self.fingerprint.is_none()
    }

    /// The entity of a unit that is linked.
    pub fn entity(&self, unit: maniple::Entity) -> Option<Entity> {
        let link = self.slots.get(unit.index() as usize)?.as_ref()?;
        (link.unit == unit).then_some(link.entity)
    }

    /// The entity of a unit that is linked, or lately was.
    pub fn last_entity(&self, unit: maniple::Entity) -> Option<Entity> {
        self.entity(unit).or_else(|| self.ended.get(&unit).copied())
    }

    pub fn forget_ended(&mut self) {
        self.ended.clear();
    }

    /// Links `unit` to `entity`, which is at `place`. The entity of the slot's last unit is despawned.
    pub fn link(
        &mut self,
        unit: EntityRef,
        entity: Entity,
        place: [f32; 3],
        commands: &mut Commands,
    ) {
        let index = unit.entity().index() as usize;
        self.despawn(index, commands);
        if self.slots.len() <= index {
            self.slots.resize_with(index + 1, || None);
        }
        let (template, shown) = (unit.template(), unit.position().and(Some(place)));
        self.slots[index] =
            Some(Link { unit: unit.entity(), entity, template, position: shown, shown });
    }

    /// Ends the link between these two, and says whether there was one.
    pub fn unlink(&mut self, unit: maniple::Entity, entity: Entity) -> bool {
        self.entity(unit) == Some(entity) && self.end(unit.index() as usize).is_some()
    }

    fn end(&mut self, index: usize) -> Option<Entity> {
        let Link { unit, entity, .. } = self.slots.get_mut(index)?.take()?;
        self.ended.insert(unit, entity);
        Some(entity)
    }

    fn despawn(&mut self, index: usize, commands: &mut Commands) {
        if let Some(entity) = self.end(index) {
            commands.entity(entity).try_despawn();
        }
    }

    /// Gives each unit of `view` an entity at its position, and despawns the entities of those that have gone.
    pub fn show(&mut self, view: &View, places: &mut Places, commands: &mut Commands) {
        let rules = view.definitions();
        let is_patched = self.fingerprint.replace(rules.fingerprint()) != self.fingerprint;
        let mut names = HashMap::<_, Arc<str>>::new();
        let (mut next, mut children) = (0, Vec::new());
        for unit in view.entities(&maniple::Query::new()) {
            let (index, template) = (unit.entity().index() as usize, unit.template());
            (next..index).for_each(|empty| self.despawn(empty, commands));
            next = index + 1;
            // After a rollback, a handle can be that of another kind of unit.
            let is_same = |link: &&mut Link| {
                link.unit == unit.entity() && (is_patched || link.template == template)
            };
            let position = unit.position();
            let Some(link) = self.slots.get_mut(index).and_then(Option::as_mut).filter(is_same)
            else {
                let name = names.entry(template).or_insert_with(|| rules.name(template).into());
                let transform = Transform::from_translation(position.unwrap_or_default().into());
                let entity = commands.spawn_empty().id();
                self.link(unit, entity, transform.translation.into(), commands);
                commands.entity(entity).insert((
                    Unit::new(name.clone()),
                    UnitId(unit.entity()),
                    transform,
                ));
                continue;
            };
            link.template = template;
            if link.position != position {
                link.position = position;
                match link.shown.and(position) {
                    None => link.shown = None,
                    Some(position) => match places.depth(link.entity) {
                        0 => link.shown = places.set(link.entity, position).or(link.shown),
                        depth => children.push((depth, index, position)),
                    },
                }
            }
        }
        (next..self.slots.len()).for_each(|empty| self.despawn(empty, commands));
        self.slots.truncate(next);

        // A child's place in its parent can be known only once the parent has moved.
        children.sort_by_key(|&(depth, ..)| depth);
        for (_, index, position) in children {
            let link = self.slots[index].as_mut().expect("it was linked in the walk");
            link.shown = places.set(link.entity, position).or(link.shown);
        }
    }

    /// Fills `moves` with the units that Bevy has moved since the two last agreed, and takes them as made.
    ///
    /// It compares values. Bevy's change ticks would miss a child whose parent has moved.
    pub fn gather(&mut self, view: &View, places: &Places, moves: &mut Moves) {
        moves.units.clear();
        moves.positions.clear();
        for link in self.slots.iter_mut().flatten() {
            let Some(now) = places.get(link.entity).filter(|&now| link.shown != Some(now)) else {
                continue;
            };
            if view.get(link.unit).and_then(EntityRef::position).is_none() {
                continue;
            }
            if now.iter().all(|part| part.is_finite()) {
                (link.position, link.shown) = (Some(now), Some(now));
                moves.units.push(link.unit);
                moves.positions.push(now);
            } else {
                (link.position, link.shown) = (None, Some(now));
                moves.refused.push((link.unit, now));
            }
        }
    }
}
