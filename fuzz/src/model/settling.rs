//! How a transaction ends: suspension, interruption, live modifiers, maxima and other deaths.

use std::collections::BTreeSet;

use super::{
    effects::Instance,
    fault::Outcome,
    formula::Formula,
    transaction::Transaction,
    world::{Handle, World},
};
use crate::scenario::{Name, Party};

const SUSPENSION_ROUNDS: usize = 8;

impl Transaction<'_> {
    pub fn settle(&mut self, before: &World) {
        self.settle_tags();
        self.settle_attributes();
        if self.kill_the_drained(before) {
            self.settle_tags();
            self.settle_attributes();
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
        if suspended == instance.suspended {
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
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Outcome) {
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

    /// Returns whether anyone died.
    fn kill_the_drained(&mut self, before: &World) -> bool {
        let killed_by_hits = self.killed.len();
        for (target, name) in self.changed_attributes.clone() {
            let mut definitions = self.rules.damage.iter();
            let claim = definitions
                .find(|(_, it)| it.kills_on_any_write == Some(true) && it.health == name);
            let [old, new] =
                [before, &self.world].map(|world| world[target].attributes[&name].value);
            if let Some((claimant, definition)) = claim
                && old > 0.0
                && new <= 0.0
                && !self.killed.contains(&target)
                && (definition.reject_dead == Some(false)
                    || !self.world[target].matches_any(definition.death_tag.as_slice()))
            {
                self.attempt(|transaction| transaction.add_death_tag(definition, target));
                let death = self.kill(definition, target);
                self.announce_kill(claimant, target, self.last_body_source, death);
            }
        }
        self.killed.len() > killed_by_hits
    }
}
