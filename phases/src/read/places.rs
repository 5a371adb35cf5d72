//! Where things are: the places of an application, and the moves and owners of entities.

use std::time::Duration;

use maniple_core::formula::motion::shifted;
use maniple_core::time::NEVER;
use maniple_core::{Context, Entity, Fault, Place};

use super::entity_ref::EntityRef;
use crate::state::rows::NOBODY;
use crate::state::view::View;

impl View {
    /// Where an application from `source` with this context is aimed, if it has a point or a direction.
    pub(crate) fn point_of(
        &self,
        source: Option<Entity>,
        context: Option<&Context>,
    ) -> Option<[f32; 3]> {
        let context = context?;
        context.point.or_else(|| Some(shifted(self.last_position(source?)?, context.direction?)))
    }

    /// A place of an application. One with no point has its source's position for that.
    #[inline]
    pub(crate) fn place(
        &self,
        place: Place,
        (source, target): (Option<Entity>, Entity),
        context: Option<&Context>,
    ) -> Result<[f32; 3], Fault> {
        if place == Place::Target && target != NOBODY {
            return self.last_position(target).ok_or(Fault::MissingPosition);
        }
        if let Some(point) =
            (place != Place::Source).then(|| self.point_of(source, context)).flatten()
        {
            return Ok(point);
        }
        let source = source.ok_or(Fault::SourceRequired)?;
        self.last_position(source).ok_or(Fault::MissingPosition)
    }

    /// The radius of an entity's body, which is 0 once it has gone.
    #[inline]
    pub(crate) fn body_of(&self, entity: Entity) -> f32 {
        if self.definitions.rules().widest_body == 0.0 {
            0.0
        } else {
            self.get(entity).map_or(0.0, EntityRef::radius)
        }
    }
}

impl EntityRef<'_> {
    /// How far its body reaches from its position.
    #[inline]
    pub fn radius(self) -> f32 {
        self.template_rule().radius
    }

    /// Where an effect is moving it to, and the time until it is there.
    pub fn forced_move(self) -> Option<([f32; 3], Duration)> {
        let glide = self.state.glides.get(&self.entity)?;
        Some((glide.to, Duration::from_nanos(glide.end.saturating_sub(self.state.effects.clock))))
    }

    /// The entity that it was summoned for, which may no longer exist.
    pub fn owner(self) -> Option<Entity> {
        self.state.tenures.get(&self.entity.index())?.owner
    }

    /// The time until it is destroyed, if it was summoned with a lifetime.
    pub fn time_left(self) -> Option<Duration> {
        let end = self.state.tenures.get(&self.entity.index())?.end;
        (end != NEVER).then(|| Duration::from_nanos(end.saturating_sub(self.state.effects.clock)))
    }
}
