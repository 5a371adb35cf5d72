//! Commit whole, or leave no trace but the rolls.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Simulation,
    death::Kill,
    declared,
    event::Event,
    fault::Outcome,
    follow_ups::FollowUp,
    magnitudes::Rolls,
    reviews::Stir,
    rules::Rules,
    tags::declared_tag,
    triggers::Removal,
    world::{Handle, World},
};
use crate::scenario::Name;

#[derive(Clone)]
pub struct Transaction<'a> {
    pub rules: &'a Rules<'a>,
    /// A clone, which is dropped if the transaction fails.
    pub world: World,
    /// They stay spent if it fails.
    pub rolls: Rolls,
    /// In the order in which each first changed.
    pub changed_attributes: Vec<(Handle, Name)>,
    pub changed_tags: Vec<(Handle, Name)>,
    /// The changes of attributes that live modifiers have yet to see.
    pub unfollowed_changes: Vec<(Handle, Name)>,
    /// The changes that the next round of reviews is for.
    pub stirs: BTreeMap<Handle, BTreeSet<Stir>>,
    pub kills: Vec<Kill>,
    pub removals: Vec<Removal>,
    /// Who gets the credit for a death that is no hit's.
    pub last_body_source: Option<Handle>,
    pub follow_ups: Vec<FollowUp>,
    /// Whether it is a follow-up in a loop, in a line that has dropped one.
    pub is_cut: bool,
    /// Whether a trigger on `entity_spawned` asked for it.
    pub is_birth: bool,
    /// Whether a death or a destruction set it off, so that its area waits to select.
    pub is_mourning: bool,
    pub is_restore: bool,
    /// In the order in which they arose. An operation pushes its own last.
    pub events: Vec<Event>,
}

pub fn note_change(changes: &mut Vec<(Handle, Name)>, entity: Handle, name: &Name) {
    let change = (entity, name.clone());
    if !changes.contains(&change) {
        changes.push(change);
    }
}

impl<'a> Simulation<'a> {
    /// Runs `body` as one transaction and, if it succeeds, publishes what it did.
    pub fn transact(&mut self, body: impl FnOnce(&mut Transaction<'a>) -> Outcome) -> Outcome {
        let mut transaction = Transaction {
            rules: self.rules,
            world: self.world.clone(),
            rolls: std::mem::take(&mut self.rolls),
            changed_attributes: Vec::new(),
            changed_tags: Vec::new(),
            unfollowed_changes: Vec::new(),
            stirs: BTreeMap::new(),
            kills: Vec::new(),
            removals: Vec::new(),
            last_body_source: None,
            follow_ups: Vec::new(),
            is_cut: false,
            is_birth: false,
            is_mourning: false,
            is_restore: false,
            events: Vec::new(),
        };
        let outcome = body(&mut transaction);
        self.rolls = std::mem::take(&mut transaction.rolls);
        outcome?;
        transaction.settle();
        let mut events = transaction.changes_since(&self.world);
        self.world = transaction.world;
        events.extend(transaction.events);
        self.conclude(events, transaction.follow_ups, &transaction.removals);
        Ok(())
    }
}

impl Transaction<'_> {
    fn changes_since(&self, before: &World) -> Vec<Event> {
        let mut events = Vec::new();
        for (entity, name) in &self.changed_attributes {
            let [old, new] =
                [before, &self.world].map(|world| world[*entity].attributes[name].value);
            if old != new {
                let event = Event::about(*entity, "attribute_changed")
                    .with("attribute", declared(&self.rules.attributes, name));
                events.push(event.with_float("old", old).with_float("new", new));
            }
        }
        for (entity, name) in &self.changed_tags {
            let [old, new] =
                [before, &self.world].map(|world| world[*entity].tag_count(name).total());
            if old != new {
                let event = Event::about(*entity, "tag_changed")
                    .with("tag", declared_tag(self.rules, name));
                events.push(event.with("old", old).with("new", new));
            }
        }
        events
    }
}
