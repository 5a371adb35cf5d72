//! How a transaction ends: suspension, interruption, live modifiers, maxima, kills and reviews.

use std::collections::BTreeSet;

use super::{
    effects::Instance,
    fault::Outcome,
    formula::Formula,
    reviews::{has_review, is_derived},
    transaction::Transaction,
    world::Handle,
};
use crate::scenario::{Name, Party};

const SUSPENSION_ROUNDS: usize = 8;

impl Transaction<'_> {
    pub fn settle(&mut self) {
        let (mut finished, mut rounds, mut again) = (0, 0, true);
        while again || !self.stirs.is_empty() {
            if !std::mem::take(&mut again) {
                again = self.review_round(&mut rounds);
                continue;
            }
            let mut seen = BTreeSet::new();
            for (entity, _) in self.changed_tags.clone() {
                if seen.insert(entity) {
                    self.settle_tags(entity);
                }
            }
            self.settle_attributes();
            while let Some(kill) = self.kills.get(finished).cloned() {
                again |= self.finish_kill(kill);
                finished += 1;
            }
        }
    }

    fn settle_tags(&mut self, entity: Handle) {
        for _ in 0..SUSPENSION_ROUNDS {
            for instance in self.world[entity].effects.clone() {
                let effect = &self.rules.effects[&instance.effect];
                let suspended = self.world[entity].matches_any(&effect.suspended_by);
                if suspended != instance.suspended && !has_review(effect) {
                    self.set_suspended(entity, &instance, suspended);
                }
            }
        }
        let Some(lifecycle) = &self.world[entity].lifecycle else { return };
        let ability = &self.rules.abilities[&lifecycle.ability];
        if self.world[entity].matches_any(&ability.interrupted_by) {
            self.end_lifecycle(entity, "interrupted");
            if !ability.holds.is_empty() {
                self.settle_tags(entity);
            }
        }
    }

    /// Returns whether that changed the instance.
    pub fn set_suspended(&mut self, target: Handle, instance: &Instance, suspended: bool) -> bool {
        if suspended == instance.suspended || instance.renewed {
            return false;
        }
        let effect = &self.rules.effects[&instance.effect];
        let (change, kind) =
            if suspended { (-1, "effect_suspended") } else { (1, "effect_resumed") };
        self.attempt(|transaction| {
            for tag in &effect.grants {
                transaction.change_granted_tag(target, tag, change)?;
            }
            transaction.world[target].instance(instance.handle).suspended = suspended;
            transaction.note_instances(effect, target);
            transaction.events.push(instance.event(target, kind));
            Ok(())
        });
        self.world[target].instance(instance.handle).suspended == suspended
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
            .filter(|modifier| is_derived(modifier))
            .filter(|modifier| {
                Formula::of(&modifier.magnitude).attributes(Party::Target).contains(followed)
            })
            .map(|modifier| modifier.attribute.clone())
            .collect()
    }
}
