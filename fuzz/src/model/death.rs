//! Who is dead, and what a kill and a revival do.

use super::{
    attributes::Written,
    event::Event,
    fault::{Fault, Outcome, require},
    queues::Queue,
    rules::Rules,
    transaction::Transaction,
    world::{Entity, Handle, World},
};
use crate::scenario::{Damage, Name, OnDeath};

/// A life that a transaction has taken.
#[derive(Clone)]
pub struct Kill {
    victim: Handle,
    definition: Name,
    is_hit: bool,
}

/// The `death` and `death_id` of a kill.
pub type Death = (&'static str, Option<u64>);

impl Entity {
    fn empty_lives(&self) -> impl Iterator<Item = &Name> {
        self.lives.iter().filter(|life| self.attributes[life].value <= 0.0)
    }

    pub fn has_no_life_left(&self) -> bool {
        self.empty_lives().next().is_some()
    }

    pub fn is_dead(&self, rules: &Rules) -> bool {
        self.has_no_life_left() || self.tags.keys().any(|tag| rules.mortality().is_death_tag(tag))
    }

    pub fn is_corpse(&self, rules: &Rules) -> bool {
        self.died_as_corpse && self.is_dead(rules)
    }

    /// Whether a hit under `definition` takes its life.
    pub fn lives_under(&self, rules: &Rules, definition: &Damage) -> bool {
        rules.mortality().is_for_life(definition, &self.lives)
    }

    /// Whether a write emptied the life `name` while no other was empty.
    pub fn fell_to(&self, name: &Name, written: Written) -> bool {
        written.old > 0.0 && written.new <= 0.0 && self.empty_lives().all(|life| life == name)
    }

    /// Whether it has the death tag of a definition that rejects the dead.
    pub fn is_tagged_dead_to(&self, definition: &Damage) -> bool {
        definition.reject_dead != Some(false) && self.matches_any(definition.death_tag.as_slice())
    }

    fn policy(&self, definition: &Damage) -> OnDeath {
        self.on_death.unwrap_or(definition.policy())
    }
}

impl World {
    /// After an edit. An entity that is dead or alive by the new definitions is so with no event.
    pub fn update_lives(&mut self, rules: &Rules) {
        for handle in self.handles() {
            self[handle].lives = rules.mortality().lives(self[handle].attributes.keys()).into();
        }
    }
}

impl Transaction<'_> {
    pub fn has_killed(&self, entity: Handle) -> bool {
        self.kills.iter().any(|kill| kill.victim == entity)
    }

    /// Notes the kill, if there is one, of a write that is no hit.
    pub fn note_drain(&mut self, victim: Handle, name: &Name, written: Written) {
        if self.world[victim].lives.contains(name)
            && self.world[victim].fell_to(name, written)
            && !self.is_restore
            && !self.has_killed(victim)
            && let Some(definition) = self.rules.mortality().claimant(name)
            && !self.world[victim].is_tagged_dead_to(&self.rules.damage[&definition])
        {
            self.kills.push(Kill { victim, definition, is_hit: false });
        }
    }

    pub fn kill_by_hit(&mut self, definition: &Name, victim: Handle) -> Outcome<Death> {
        self.kills.retain(|kill| kill.victim != victim);
        self.kills.push(Kill { victim, definition: definition.clone(), is_hit: true });
        let definition = &self.rules.damage[definition];
        self.add_death_tag(definition, victim)?;
        Ok(self.follow_policy(definition, victim))
    }

    fn add_death_tag(&mut self, definition: &Damage, victim: Handle) -> Outcome {
        match &definition.death_tag {
            Some(tag) if !self.world[victim].matches(tag) => self.change_loose_tag(victim, tag, 1),
            _ => Ok(()),
        }
    }

    fn follow_policy(&mut self, definition: &Damage, victim: Handle) -> Death {
        match self.world[victim].policy(definition) {
            OnDeath::Keep | OnDeath::Corpse => ("none", None),
            OnDeath::Deactivate => ("deactivation_requested", Some(self.world.death_ids.take())),
            OnDeath::Destroy => self
                .doom(victim)
                .map_or(("queue_full", None), |id| ("destruction_queued", Some(id))),
        }
    }

    /// Puts an entity in the death queue.
    pub fn doom(&mut self, victim: Handle) -> Outcome<u64> {
        require(self.world.deaths.len() < Queue::Death.pending(self.rules), Fault::QueueFull)?;
        let id = self.world.death_ids.take();
        self.world.deaths.push_back((id, victim));
        Ok(id)
    }

    pub fn announce_kill(
        &mut self,
        definition: &Name,
        victim: Handle,
        killer: Option<Handle>,
        (death, id): Death,
    ) {
        let killed = Event::about(victim, "entity_killed").with("source", killer).caused_by(killer);
        let killed = killed.with_some("owner", self.world.owner_of(killer));
        self.events.push(Event { definition: Some(definition.clone()), ..killed });
        if death == "deactivation_requested" {
            self.events.push(Event::about(victim, "deactivation_requested").with("id", id));
        }
    }

    /// Returns whether it declared the kill or made a corpse.
    pub fn finish_kill(&mut self, Kill { victim, definition: name, is_hit }: Kill) -> bool {
        let definition = &self.rules.damage[&name];
        if !is_hit {
            if !self.world[victim].has_no_life_left() {
                return false;
            }
            self.attempt(|transaction| transaction.add_death_tag(definition, victim));
            let death = self.follow_policy(definition, victim);
            self.announce_kill(&name, victim, self.last_body_source, death);
        }
        let entity = &mut self.world[victim];
        entity.effects.iter_mut().for_each(|instance| instance.is_posthumous = false);
        entity.died_as_corpse = entity.policy(definition) == OnDeath::Corpse;
        if !entity.died_as_corpse {
            return !is_hit;
        }
        for instance in entity.effects.clone() {
            let outlasts = self.rules.effects[&instance.effect].outlasts_death == Some(true);
            if !instance.expiring && !outlasts {
                self.drop_instance(victim, &instance, "died").expect("a removal cannot fail");
            }
        }
        self.end_lifecycle(victim, "died");
        true
    }

    pub fn clear_death_tags(&mut self, target: Handle) -> Outcome {
        for (tag, count) in self.world[target].tags.clone() {
            if self.rules.mortality().is_death_tag(&tag) {
                self.change_loose_tag(target, &tag, -count.loose)?;
            }
        }
        Ok(())
    }
}
