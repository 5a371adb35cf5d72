use std::sync::Arc;

use maniple_core::{ActorId, Context, Entity, Fault};

use crate::engine::Engine;
use crate::request::Execute;
use crate::transaction::require;
use crate::{Request, View};

/// Binds an actor to an entity, one to one, until either is unbound or the entity is destroyed.
///
/// Faults: `stale_target`, `already_bound`.
#[derive(Clone, Debug, PartialEq)]
pub struct BindActor {
    pub(crate) actor: ActorId,
    pub(crate) target: Entity,
}

impl BindActor {
    /// Binds `actor` to `target`.
    pub fn new(actor: ActorId, target: Entity) -> Self {
        Self { actor, target }
    }
}

impl Request for BindActor {
    type Output = ();
}

impl Execute<()> for BindActor {
    fn execute(&self, engine: &mut Engine) -> Result<(), Fault> {
        let state = &mut engine.parts.state;
        state.target_row(self.target)?;
        require(
            state.actors.entity(self.actor).is_none() && !state.actors.is_bound(self.target),
            Fault::AlreadyBound,
        )?;
        state.actors.bind(self.actor, self.target);
        engine.parts.scratch.touched.mark(self.target.index());
        Ok(())
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [None, Some(self.target)]
    }
}

/// Parts an actor from its entity.
///
/// Fault: `not_found` if it is not bound.
#[derive(Clone, Debug, PartialEq)]
pub struct UnbindActor {
    pub(crate) actor: ActorId,
}

impl UnbindActor {
    /// Unbinds `actor`.
    pub fn new(actor: ActorId) -> Self {
        Self { actor }
    }
}

impl Request for UnbindActor {
    type Output = ();
}

impl Execute<()> for UnbindActor {
    fn execute(&self, engine: &mut Engine) -> Result<(), Fault> {
        let actors = &mut engine.parts.state.actors;
        actors.unbind(actors.entity(self.actor).ok_or(Fault::NotFound)?);
        Ok(())
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [None, None]
    }
}

impl View {
    /// The source that a request names, or else the entity that its source actor is bound to.
    #[inline(always)]
    pub(crate) fn resolve_source(
        &self,
        named: Option<Entity>,
        context: Option<&Arc<Context>>,
    ) -> Option<Entity> {
        named.or_else(|| self.actors.entity(context?.source_actor?))
    }
}
