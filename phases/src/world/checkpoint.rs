use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use maniple_core::{Error, Fault};

use super::World;
use crate::codec::entry::Entry;
use crate::host::recorder::CopyId;
use crate::state::view::View;

/// A copy of all of a world's state and definitions, in memory, for rollback.
///
/// Fill the same few again and again: once their buffers are large enough, neither
/// [`World::checkpoint`] nor [`World::restore`] allocates for entities, effects, casts, projectiles or
/// queued hits. They do allocate for zones, summons, timed moves, grants with parameters of their own,
/// instances that follow their source, entities with dozens of instances, and shots that have pierced a body.
#[derive(Clone, Debug, Default)]
pub struct Checkpoint {
    state: Option<View>,
    /// Which filling of a checkpoint this is, in this process. A recording knows it by that.
    number: u64,
}

impl Checkpoint {
    /// A checkpoint that holds nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The state that it holds, to read, hash or compare.
    pub fn view(&self) -> Option<&View> {
        self.state.as_ref()
    }
}

impl World {
    /// Copies the state into `checkpoint`, in place of what that held.
    ///
    /// # Errors
    /// `host_failed`, because a tick may then be half done.
    pub fn checkpoint(&self, checkpoint: &mut Checkpoint) -> Result<(), Error> {
        static FILLED: AtomicU64 = AtomicU64::new(0);
        self.require_sound()?;
        checkpoint.number = FILLED.fetch_add(1, Ordering::Relaxed);
        self.parts
            .host
            .recorder
            .copied(CopyId::Checkpoint(checkpoint.number), || Entry::Checkpoint);
        match &mut checkpoint.state {
            Some(state) => state.clone_from(&self.parts.state),
            empty => *empty = Some(self.parts.state.clone()),
        }
        Ok(())
    }

    /// Takes on the state, definitions, host columns and resources in `checkpoint`, which may be
    /// another world's, and forgets a failure of host code. No rule runs and no event is published.
    ///
    /// Listeners, policies, the receiver, the log and the parallelism stay as they are.
    ///
    /// # Errors
    /// `not_found` if the checkpoint was never filled.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), Error> {
        let state = checkpoint.view().ok_or(Error::from(Fault::NotFound))?;
        self.replace_state(|own| own.clone_from(state));
        self.record_restore(CopyId::Checkpoint(checkpoint.number));
        Ok(())
    }

    pub(super) fn require_sound(&self) -> Result<(), Error> {
        self.parts.host.failure.check().map_err(|fault| self.parts.error(fault))
    }

    pub(super) fn replace_state(&mut self, replace: impl FnOnce(&mut View)) {
        let state = &mut self.parts.state;
        // The host may hold denial ids.
        let denials = std::mem::take(&mut state.denials);
        replace(state);
        state.denials = denials;
        state.host_data.adopt(self.id);
        if !Arc::ptr_eq(&self.definitions, &state.definitions) {
            self.definitions = state.definitions.clone();
        }
        self.parts.host.failure.0 = None;
    }
}
