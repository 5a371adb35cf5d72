//! How a transaction ends: suspension, interruption, live modifiers, maxima and kills.

use std::collections::BTreeSet;

use super::{
    effects::Instance, fault::Outcome, formula::Formula, transaction::Transaction, world::Handle,
};
use crate::scenario::{Name, Party};

const SUSPENSION_ROUNDS: usize = 8;

impl Transaction<'_> {
    pub fn settle(&mut self) {
        let (mut finished, mut again) = (0, true);
        while std::mem::take(&mut again) {
            self.settle_tags();
            self.settle_attributes();
            for kill in self.kills.clone().into_iter().skip(finished) {
                again |= self.finish_kill(kill);
                finished += 1;
            }
        }
    }

    fn settle_tags(&mut self) {
        let mut seen = BTreeSet::new();
        for (entity, _) in self.changed_tags.clone() {
            if !seen.insert(entity) {
                continue;
            }
            for _ in 0..SUSPENSION_ROUNDS {
                for instance in self.world[entity].effects.clone() {
                    self.suspend_or_resume(entity, &instance);
                }
            }
            if let Some(lifecycle) = &self.world[entity].lifecycle
                && self.world[entity]
                    .matches_any(&self.rules.abilities[&lifecycle.ability].interrupted_by)
            {
                self.end_lifecycle(entity, "interrupted");
            }
        }
    }

    fn suspend_or_resume(&mut self, target: Handle, instance: &Instance) {
        let effect = &self.rules.effects[&instance.effect];
        let suspended = self.world[target].matches_any(&effect.suspended_by);
        if suspended == instance.suspended || instance.renewed {
            return;
        }
        let (change, kind) =
            if suspended { (-1, "effect_suspended") } else { (1, "effect_resumed") };
        self.attempt(|transaction| {
            for tag in &effect.grants {
                transaction.change_granted_tag(target, tag, change)?;
            }
            transaction.world[target].instance(instance.handle).suspended = suspended;
            transaction.recompute_modified(effect, target);
            transaction.events.push(instance.event(target, kind));
            Ok(())
        });
    }

    /// Does all of `step`, or none of it.
    pub fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Outcome) {
        let mut trial = self.clone();
        if step(&mut trial).is_ok() {
            *self = trial;
        }
    }

    fn settle_attributes(&mut self) {
        while !self.unfollowed_changes.is_empty() {
            while !self.unfollowed_changes.is_empty() {
                let (target, changed) = self.unfollowed_changes.remove(0);
                for follower in self.followers(target, &changed) {
                    self.recompute(target, &follower);
                }
            }
            self.clamp_bounded_attributes();
        }
    }

    fn followers(&self, target: Handle, followed: &Name) -> BTreeSet<Name> {
        let instances = self.world[target].effects.iter();
        let modifiers = instances.flat_map(|it| &self.rules.effects[&it.effect].modifiers);
        modifiers
            .filter(|modifier| modifier.live == Some(true))
            .filter(|modifier| {
                Formula::of(&modifier.magnitude).attributes(Party::Target).contains(followed)
            })
            .map(|modifier| modifier.attribute.clone())
            .collect()
    }
}
