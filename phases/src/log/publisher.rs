//! Which events are wanted, and by what.

use maniple_core::{EventKinds, RequestId};

use super::store::{Log, Stamp};
use crate::state::view::View;

#[derive(Default)]
pub(crate) struct Publisher {
    pub log: Log,
    pub logged: EventKinds,
    pub listened: EventKinds,
    /// The queued request that is running.
    pub request: Option<RequestId>,
}

impl Publisher {
    #[inline]
    pub fn wanted(&self) -> EventKinds {
        self.logged | self.listened
    }

    #[inline]
    pub fn stamp(&self, state: &View) -> Stamp {
        Stamp { tick: state.tick, phase: state.phase, request: self.request }
    }
}
