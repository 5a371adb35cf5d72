//! Comparing the states of two worlds, and requests.

use maniple_archetypes::FloatMode;
use maniple_core::Entity;

use super::World;
use crate::persist::diff::{Difference, diff};
use crate::persist::hash::{request_digester, state_hash};
use crate::requests::command::Command;
use crate::run::request::Execute;
use crate::state::view::View;

const LEAST_HASHED_IN_PARALLEL: usize = 16_384;

impl View {
    /// A hash of all the state that a save holds and of the rules'
    /// [fingerprint](maniple_core::Definitions::fingerprint), for finding out that two worlds have
    /// drifted apart.
    ///
    /// It does not depend on storage layout, the order of definitions, the thread count or the CPU.
    /// It can change with the format of saves, and it is no defence against cheating. Compare
    /// hashes that were taken between ticks.
    pub fn state_hash(&self) -> u64 {
        let _mode = FloatMode::standard();
        state_hash(self, false)
    }

    /// The first entity and field in which this world differs from `other`, or `None` if their
    /// states are the same. Clocks, resources, queues and projectiles come after all entities.
    /// It does not compare the current definitions, for which there is the fingerprint.
    pub fn diff(&self, other: &View) -> Option<Difference> {
        let _mode = FloatMode::standard();
        diff(self, other)
    }

    /// Gives requests a key to sort by, for a host that gathers them in no fixed order: the source and
    /// the target, and then a digest of the whole request. Worlds with one state hash give the same keys.
    #[doc(hidden)]
    pub fn request_ranker(&self) -> impl Fn(&Command) -> ([Option<Entity>; 2], u64) {
        let digest = request_digester(self);
        move |request| (request.parties(), digest(request))
    }
}

impl World {
    /// The [hash of its view](View::state_hash). The pool shares the work for a large world.
    pub fn state_hash(&self) -> u64 {
        let view: &View = self;
        let shared = || {
            let _mode = FloatMode::standard();
            state_hash(view, true)
        };
        let workers = self.workers(self.len(), LEAST_HASHED_IN_PARALLEL);
        workers.map_or_else(|| view.state_hash(), |workers| workers.run(shared))
    }
}
