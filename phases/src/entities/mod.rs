//! Spawning, moving, reshaping and destroying entities, and binding actors to them.

mod actors;
mod destroy;
mod schema;
mod spawn;

use maniple_core::formula::{all_finite, unsigned_zero};
use maniple_core::{Entity, Fault};

pub use actors::{BindActor, UnbindActor};
pub use destroy::Destroy;
pub use schema::{AddAttribute, RemoveAttribute};
pub use spawn::Spawn;

use crate::Request;
use crate::engine::Engine;
use crate::request::Execute;
use crate::transaction::require;

/// Moves an entity. It publishes no event.
///
/// Faults: `stale_target`, `non_finite`, `missing_position`.
#[derive(Clone, Debug, PartialEq)]
pub struct SetPosition {
    pub(crate) target: Entity,
    pub(crate) position: [f32; 3],
}

impl SetPosition {
    /// Puts `target` at `position`.
    #[inline]
    pub fn new(target: Entity, position: [f32; 3]) -> Self {
        Self { target, position }
    }
}

impl Request for SetPosition {
    type Output = ();
}

impl Execute<()> for SetPosition {
    #[inline(always)]
    fn execute(&self, engine: &mut Engine) -> Result<(), Fault> {
        let state = &mut engine.parts.state;
        let is_finite = all_finite(self.position);
        if is_finite && state.positions.shift(self.target, self.position.map(unsigned_zero)) {
            return Ok(());
        }
        require(state.contains(self.target), Fault::StaleTarget)?;
        Err(if is_finite { Fault::MissingPosition } else { Fault::NonFinite })
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [None, Some(self.target)]
    }
}
