//! Positions in the world, read from and written to `Transform`s.
//!
//! `GlobalTransform` is of no use here: Bevy works it out once in a frame, so the frame rate would reach
//! the result. A child's position is worked out from its ancestors' `Transform`s.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::{GlobalTransform, Transform};

#[derive(SystemParam)]
pub(crate) struct Places<'w, 's> {
    transforms: Query<'w, 's, (&'static mut Transform, Option<&'static ChildOf>), Allow<Disabled>>,
}

impl Places<'_, '_> {
    /// Where `entity` is, if it has a `Transform`.
    pub fn get(&self, entity: Entity) -> Option<[f32; 3]> {
        let (transform, parent) = self.transforms.get(entity).ok()?;
        let local = transform.translation;
        Some(self.space(parent).map_or(local, |space| space.transform_point(local)).to_array())
    }

    /// Moves `entity`, and returns what [`get`](Self::get) now gives. For a child that can be a rounding
    /// away from `position`. A child of what has no size cannot be moved.
    pub fn set(&mut self, entity: Entity, position: [f32; 3]) -> Option<[f32; 3]> {
        let local = match self.space(self.transforms.get(entity).ok()?.1) {
            Some(space) => space.affine().inverse().transform_point3(position.into()),
            None => position.into(),
        };
        let mut transform = self.transforms.get_mut(entity).ok()?.0;
        if local.is_finite() && transform.translation != local {
            transform.translation = local;
        }
        self.get(entity)
    }

    /// How many ancestors move `entity`.
    pub fn depth(&self, entity: Entity) -> usize {
        self.transforms.get(entity).map_or(0, |(_, parent)| self.ancestors(parent).count())
    }

    fn ancestors(&self, parent: Option<&ChildOf>) -> impl Iterator<Item = &Transform> {
        let of = |parent: Option<&ChildOf>| self.transforms.get(parent?.parent()).ok();
        std::iter::successors(of(parent), move |&(_, parent)| of(parent)).map(|(own, _)| own)
    }

    /// What a child's translation is measured in.
    fn space(&self, parent: Option<&ChildOf>) -> Option<GlobalTransform> {
        let spaces = self.ancestors(parent).map(|&own| GlobalTransform::from(own));
        spaces.reduce(|inner, outer| outer * inner)
    }
}
