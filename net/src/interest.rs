//! What one client may see.

use maniple_core::Entity;
use maniple_core::formula::motion::{length, offset};
use maniple_phases::View;

/// What a client sees besides the entities that it owns: those in a sphere, those in a set, or both.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interest {
    region: Region,
    /// In order, each once.
    entities: Vec<Entity>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Region {
    #[default]
    Nowhere,
    Fixed(Sphere),
    Around(Entity, f32),
    Everywhere,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sphere {
    pub centre: [f32; 3],
    pub radius: f32,
}

impl Sphere {
    #[inline]
    pub fn holds(self, point: [f32; 3]) -> bool {
        length(offset(self.centre, point)) <= self.radius
    }
}

impl Interest {
    /// Nothing more, which is a new client's interest.
    pub fn new() -> Self {
        Self::default()
    }

    /// All within `radius` of `centre`, the edge included. It holds nothing if a number is not a
    /// number, the centre is endlessly far or the radius is negative.
    pub fn sphere(centre: [f32; 3], radius: f32) -> Self {
        Self { region: Region::Fixed(Sphere { centre, radius }), entities: Vec::new() }
    }

    /// All within `radius` of wherever `entity` is, and nothing while it has no position or is gone.
    pub fn around(entity: Entity, radius: f32) -> Self {
        Self { region: Region::Around(entity, radius), entities: Vec::new() }
    }

    /// The whole world, also what has no position.
    pub fn everything() -> Self {
        Self { region: Region::Everywhere, entities: Vec::new() }
    }

    /// Adds these entities, wherever they are.
    #[must_use]
    pub fn with_entities(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.entities.extend(entities);
        self.entities.sort_unstable();
        self.entities.dedup();
        self
    }

    pub(crate) fn is_everything(&self) -> bool {
        self.region == Region::Everywhere
    }

    pub(crate) fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// Its sphere at this moment, unless that holds nothing.
    pub(crate) fn sphere_in(&self, world: &View) -> Option<Sphere> {
        let sphere = match self.region {
            Region::Nowhere | Region::Everywhere => return None,
            Region::Fixed(sphere) => sphere,
            Region::Around(entity, radius) => {
                Sphere { centre: world.get(entity)?.position()?, radius }
            }
        };
        (sphere.radius >= 0.0 && sphere.centre.iter().all(|part| part.is_finite()))
            .then_some(sphere)
    }
}
