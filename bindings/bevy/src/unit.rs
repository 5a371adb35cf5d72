//! The components of a unit, and the notes that their coming and going leave for the next tick.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_transform::components::Transform;
use maniple::{Column, DefinitionError, Definitions};

/// Makes its entity a unit in [`Combat`](crate::Combat), at its [`Transform`].
///
/// The unit is spawned before the next tick, and the entity then gets a [`UnitId`]. Despawning the
/// entity or removing this component destroys the unit, and inserting another replaces it. When the
/// unit is destroyed, the entity is despawned. A unit that the rules or your code spawn, such as a summon,
/// gets a new entity with this component.
#[derive(Component, Clone)]
#[component(immutable, on_insert = note_arrival, on_discard = remove_id)]
#[require(Transform)]
pub struct Unit {
    template: Arc<str>,
    order: u64,
    attributes: Vec<(String, f32)>,
    columns: Vec<Arc<dyn Fn(maniple::Spawn) -> maniple::Spawn + Send + Sync>>,
}

impl Unit {
    /// A unit as the template of this name has it.
    pub fn new(template: impl Into<Arc<str>>) -> Self {
        Self { template: template.into(), order: 0, attributes: Vec::new(), columns: Vec::new() }
    }

    /// Sets a start value in place of the template's.
    #[must_use]
    pub fn with_attribute(mut self, name: impl Into<String>, value: f32) -> Self {
        self.attributes.push((name.into(), value));
        self
    }

    /// Gives the unit a value in a host column.
    #[must_use]
    pub fn with_column<T: bytemuck::Pod + Send + Sync>(
        mut self,
        column: Column<T>,
        value: T,
    ) -> Self {
        self.columns.push(Arc::new(move |spawn| spawn.with_column(column, value)));
        self
    }

    /// Of the units that wait to be spawned together, those with a lower `order` come first. It is 0 at
    /// first. Use it to tell apart units that are alike in position, start values and [`Name`].
    #[must_use]
    pub fn with_order(self, order: u64) -> Self {
        Self { order, ..self }
    }

    /// The name of the template that it was spawned from.
    pub fn template(&self) -> &str {
        &self.template
    }

    pub(crate) fn order(&self) -> u64 {
        self.order
    }

    pub(crate) fn request(&self, rules: &Definitions) -> Result<maniple::Spawn, DefinitionError> {
        let mut spawn = maniple::Spawn::new(rules.id(&self.template)?);
        for (name, value) in &self.attributes {
            spawn = spawn.with_attribute(rules.id(name)?, *value);
        }
        Ok(self.columns.iter().fold(spawn, |spawn, add_column| add_column(spawn)))
    }
}

impl fmt::Debug for Unit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Unit"))
            .field("template", &self.template)
            .field("order", &self.order)
            .field("attributes", &self.attributes)
            .finish_non_exhaustive()
    }
}

/// The engine's handle of a [`Unit`] that has been spawned. The plugin inserts it.
///
/// Unlike Bevy's `Entity`, it is the same on every peer, so it is the number to send, store or sort by.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[component(immutable, on_discard = note_departure, clone_behavior = Ignore)]
pub struct UnitId(pub(crate) maniple::Entity);

impl UnitId {
    /// The handle, as requests and reads take it.
    pub fn get(self) -> maniple::Entity {
        self.0
    }
}

impl Deref for UnitId {
    type Target = maniple::Entity;

    fn deref(&self) -> &maniple::Entity {
        &self.0
    }
}

/// The entities that were given a [`Unit`], in that order. Some may have lost it since, or stand twice.
#[derive(Resource, Default)]
pub(crate) struct Arrivals(pub Vec<Entity>);

/// The entities that lost a [`UnitId`], each after its unit.
#[derive(Resource, Default)]
pub(crate) struct Departures(pub Vec<(maniple::Entity, Entity)>);

fn note_arrival(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut arrivals) = world.get_resource_mut::<Arrivals>() {
        arrivals.0.push(entity);
    }
}

fn remove_id(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.commands().entity(entity).try_remove::<UnitId>();
}

fn note_departure(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let &UnitId(unit) = world.get(entity).expect("the hook runs before the component goes");
    if let Some(mut departures) = world.get_resource_mut::<Departures>() {
        departures.0.push((unit, entity));
    }
}
