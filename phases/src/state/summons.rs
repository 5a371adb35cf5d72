//! The owners and lifetimes of the entities that effects have spawned.

use maniple_core::Entity;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tenure {
    pub owner: Option<Entity>,
    /// When it is destroyed, or `NEVER`.
    pub end: u64,
}
