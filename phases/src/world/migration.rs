//! The end of a patch or a load, and its report.

use std::fmt;

use maniple_core::archive::Named;
use maniple_core::rules::{EffectRule, Stir};

use super::World;
use crate::codec::error::list;
use crate::commit::journal::Chore;
use crate::commit::transaction::Transaction;
use crate::persist::migrate::Migrated;
use crate::requests::effects::ApplyEffect;
use crate::state::timers::{Note, Timer, TimerKey};
use crate::state::view::View;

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
    /// How many endless instances and zones took their new numbers.
    pub effects_updated: usize,
    /// How many could not, and keep the numbers that they had.
    pub effects_left: usize,
    /// How many entities, instances, zones, casts and projectiles went with a name that was dropped.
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

impl PatchReport {
    pub(super) fn new([added, changed, removed]: [Vec<Named>; 3], done: &Migrated) -> Self {
        Self {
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

/// Does what a migration leaves to the rules: it reviews the instances that follow conditions or lend
/// abilities, and gives the living the effects that their templates have gained. As at a spawn, one of
/// those may be refused. It works in a world of its own, so no host code runs and nothing is published.
pub(super) fn settle(state: View, done: &Migrated) -> View {
    let mut world = World::new(state.definitions.clone());
    world.parts.state = state;
    for index in 0..world.storage.slot_count() {
        let Some((entity, _)) = world.storage.occupant(index) else { continue };
        let is_reviewed = |rule: &EffectRule| rule.persistence.review.is_some();
        let is_loan =
            |(_, timer): (_, &Timer)| matches!(timer.key(), TimerKey::Note(Note::Lent, _));
        if world.effect_rules(world.definitions.rules(), entity).any(is_reviewed)
            || world.timers.0.iter(index).any(is_loan)
        {
            let review = |tx: &mut Transaction| {
                tx.journal.chores.push((entity, Chore::Review(Stir::Instances)));
                Ok(())
            };
            world.engine().call(|engine| engine.transact(review)).expect("a review has no fault");
        }
    }
    for &(entity, effect) in &done.due_effects {
        _ = world.apply(ApplyEffect::new(effect, entity).with_source(entity));
    }
    world.parts.state
}
