//! The end of a patch or a load, and its report.

use std::fmt;

use maniple_core::archive::Named;

use super::World;
use crate::codec::error::list;
use crate::persist::migrate::Migrated;
use crate::requests::effects::ApplyEffect;

/// What a [patch](World::patch) or a [load](World::load_with) did.
///
/// Each name comes after its kind, as in `("effect", "burning")`. A load lists only those that the save uses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PatchReport {
    /// What only the new rules have.
    pub added: Vec<(&'static str, String)>,
    /// What was edited or renamed, by its new name. The limits are `("limits", "")`.
    pub changed: Vec<(&'static str, String)>,
    /// What only the old rules have.
    pub removed: Vec<(&'static str, String)>,
    /// How many entities followed their template.
    pub entities_updated: usize,
    /// How many endless instances took their new numbers.
    pub effects_updated: usize,
    /// How many could not, and keep the numbers that they had.
    pub effects_left: usize,
    /// How many entities, instances, casts and projectiles went with a name that was dropped.
    pub dropped: usize,
}

impl fmt::Display for PatchReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names =
            [("added", &self.added), ("changed", &self.changed), ("removed", &self.removed)];
        let names = names.into_iter().filter(|(_, names)| !names.is_empty());
        let mut parts =
            Vec::from_iter(names.map(|(verb, names)| format!("{verb} {}", list(names))));
        let counts = [
            ("entities updated", self.entities_updated),
            ("effects updated", self.effects_updated),
            ("effects left as they were", self.effects_left),
            ("dropped", self.dropped),
        ];
        let counts = counts.into_iter().filter(|&(_, count)| count > 0);
        parts.extend(counts.map(|(what, count)| format!("{what}: {count}")));
        formatter.write_str(&if parts.is_empty() { "no change".into() } else { parts.join("; ") })
    }
}

impl World {
    /// Gives the living the effects that their templates have gained. As at a spawn, one may be refused.
    pub(super) fn finish_migration(
        &mut self,
        names: [Vec<Named>; 3],
        done: Migrated,
    ) -> PatchReport {
        for &(entity, effect) in &done.due_effects {
            _ = self.apply(ApplyEffect::new(effect, entity).with_source(entity));
        }
        let [added, changed, removed] = names;
        PatchReport {
            added,
            changed,
            removed,
            entities_updated: done.entities,
            effects_updated: done.effects,
            effects_left: done.effects_left,
            dropped: done.dropped,
        }
    }
}
