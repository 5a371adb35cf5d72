//! Tells whether an ability or an attack was aimed at a unit that was dead already.
//!
//! At such a target a miss still commits, while a hit is refused. To count those misses would put
//! every hit rate below what its dice give.

use std::collections::BTreeSet;

use maniple_core::Entity;
use maniple_phases::LoggedHit;

use crate::Fight;

/// The kills of one fight, in the order of its events.
#[derive(Default)]
pub(super) struct Fallen {
    dead: BTreeSet<Entity>,
    /// By entity index: whether one of the dead had it. It spares most uses a look in the set.
    has_death: Vec<bool>,
    /// Those that were killed in this tick.
    latest: Vec<Entity>,
    /// Killers and victims since the last use, whose event follows those of its own hits.
    recent: Vec<(Entity, Entity)>,
}

impl Fallen {
    /// `is_direct` says that the hit came from neither an effect's instance nor a projectile.
    #[inline]
    pub(super) fn note(&mut self, hit: &LoggedHit, is_direct: bool) {
        if !hit.killed() {
            return;
        }
        let index = hit.target().index() as usize;
        self.has_death.resize(self.has_death.len().max(index + 1), false);
        self.has_death[index] = true;
        self.dead.insert(hit.target());
        self.latest.push(hit.target());
        if is_direct {
            self.recent.extend(hit.source().map(|source| (source, hit.target())));
        }
    }

    /// Forgets the deaths of those who live again as a tick ends.
    pub(super) fn end_tick(&mut self, fight: &Fight) {
        let units = self.latest.drain(..).chain(fight.risen().iter().copied());
        units.filter(|&unit| !fight.has_fallen(unit)).for_each(|unit| _ = self.dead.remove(&unit));
    }

    /// Whether `target` was dead before the use that `source` has just made.
    #[inline]
    pub(super) fn came_late(&mut self, source: Entity, target: Option<Entity>) -> bool {
        let is_late = target.is_some_and(|target| {
            self.has_death.get(target.index() as usize) == Some(&true)
                && self.dead.contains(&target)
                && !self.recent.contains(&(source, target))
        });
        self.recent.clear();
        is_late
    }
}
