//! Tells whether an ability or an attack was aimed at a unit that was dead already.
//!
//! At such a target a miss still commits, while a hit is refused. To count those misses would put
//! every hit rate below what its dice give.

use std::collections::BTreeSet;

use maniple_core::{DamageOutcome, Entity};

/// The kills of one fight, in the order of its events.
#[derive(Default)]
pub(super) struct Fallen {
    dead: BTreeSet<Entity>,
    /// Killers and victims since the last use, whose event follows those of its own hits.
    recent: Vec<(Entity, Entity)>,
}

impl Fallen {
    pub(super) fn note(&mut self, hit: &DamageOutcome) {
        if !hit.killed {
            return;
        }
        self.dead.insert(hit.target);
        let cause = &hit.cause;
        if cause.instance.is_none() && cause.flight.is_none() {
            self.recent.extend(hit.source.map(|source| (source, hit.target)));
        }
    }

    /// Whether `target` was dead before the use that `source` has just made.
    pub(super) fn came_late(&mut self, source: Entity, target: Option<Entity>) -> bool {
        let is_late = target.is_some_and(|target| {
            self.dead.contains(&target) && !self.recent.contains(&(source, target))
        });
        self.recent.clear();
        is_late
    }
}
