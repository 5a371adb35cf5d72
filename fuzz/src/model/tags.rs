//! Counted, dotted tags.

use super::{
    fault::{Fault, Outcome, require},
    reviews::Stir,
    transaction::{Transaction, note_change},
    world::{Entity, Handle},
};
use crate::scenario::{Name, Scenario};

const MAXIMUM_COUNT: i64 = 65_535;

#[derive(Clone, Copy, Default)]
pub struct TagCount {
    pub loose: i64,
    pub granted: i64,
}

impl TagCount {
    pub fn total(self) -> i64 {
        self.loose + self.granted
    }
}

/// A tag as its first declaration spells it, which may be a child's.
pub fn declared_tag<'a>(rules: &'a Scenario, tag: &Name) -> &'a str {
    let declaration = rules.tags.iter().find(|other| other.is_within(tag)).expect("a declared tag");
    &declaration.as_str()[..tag.as_str().len()]
}

impl Entity {
    pub fn tag_count(&self, tag: &Name) -> TagCount {
        self.tags.get(tag).copied().unwrap_or_default()
    }

    pub fn matches(&self, query: &Name) -> bool {
        self.tags.keys().any(|held| held.is_within(query))
    }

    pub fn matches_any(&self, queries: &[Name]) -> bool {
        queries.iter().any(|query| self.matches(query))
    }

    pub fn check_blocks(&self, blocks: &[Name]) -> Outcome {
        require(!self.matches_any(blocks), Fault::BlockedTag)
    }

    pub fn check_tags(&self, requires: &[Name], any: &[Name], blocks: &[Name]) -> Outcome {
        require(requires.iter().all(|tag| self.matches(tag)), Fault::MissingTag)?;
        require(any.is_empty() || self.matches_any(any), Fault::MissingTag)?;
        self.check_blocks(blocks)
    }
}

impl Transaction<'_> {
    pub fn change_loose_tag(&mut self, target: Handle, tag: &Name, change: i64) -> Outcome {
        let count = self.world.target(target)?.tag_count(tag);
        self.write_tag(target, tag, TagCount { loose: (count.loose + change).max(0), ..count })
    }

    pub fn change_granted_tag(&mut self, target: Handle, tag: &Name, change: i64) -> Outcome {
        let count = self.world[target].tag_count(tag);
        self.write_tag(target, tag, TagCount { granted: count.granted + change, ..count })
    }

    fn write_tag(&mut self, target: Handle, tag: &Name, count: TagCount) -> Outcome {
        let entity = &mut self.world[target];
        if count.total() != entity.tag_count(tag).total() {
            note_change(&mut self.changed_tags, target, tag);
            self.stirs.entry(target).or_default().insert(Stir::Tags);
        }
        entity.tags.insert(tag.clone(), count);
        entity.tags.retain(|_, count| count.total() > 0);
        require(entity.tags.len() <= entity.tag_capacity, Fault::TagCapacity)?;
        require(count.total() <= MAXIMUM_COUNT, Fault::TagOverflow)
    }
}
