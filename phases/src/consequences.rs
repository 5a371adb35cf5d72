//! How a transaction ends: what its changes to tags and attributes lead to. None of it can fail.

use maniple_core::{
    AttributeChanged, AttributeId, ChangeOp, EffectHandle, EffectSuspension, EndReason, Entity,
    EventData, EventKind, TagId,
};

use crate::transaction::Transaction;

/// Instances that suspend each other in a circle would never come to rest.
const MOST_ROUNDS: usize = 8;

impl Transaction<'_> {
    pub fn draw_consequences(&mut self) {
        self.settle();
        if self.declare_deaths() {
            self.settle();
        }
    }

    fn settle(&mut self) {
        for place in 0..if self.rules.heeds_tags { self.journal.tags.len() } else { 0 } {
            let entity = self.journal.tags[place].entity;
            if self.journal.tags[..place].iter().all(|earlier| earlier.entity != entity) {
                self.heed_tags(entity);
            }
        }
        loop {
            while let Some((entity, attribute)) = self.journal.followed.pop_front() {
                for &dependent in &self.rules.attributes[attribute.index()].dependents {
                    if self.derives(entity, dependent, attribute) {
                        self.recompute(entity, dependent);
                    }
                }
            }
            self.clamp_followers();
            if self.journal.followed.is_empty() {
                return;
            }
        }
    }

    /// Only the entity's own instances count, so that the order does not depend on what else is loaded.
    fn derives(&self, entity: Entity, dependent: AttributeId, from: AttributeId) -> bool {
        let effects = self.state.effect_rules(self.rules, entity);
        let mut modifiers = effects.flat_map(|effect| &effect.persistence.modifiers);
        modifiers
            .any(|modifier| modifier.attribute == dependent && modifier.follows.contains(&from))
    }

    /// A ceiling has none of its own, so one round is enough.
    fn clamp_followers(&mut self) {
        for place in 0..self.journal.attributes.len() {
            let AttributeChanged { entity, attribute, .. } = self.journal.attributes[place];
            for &follower in &self.rules.attributes[attribute.index()].followers {
                // The only possible fault is that the entity lacks this follower.
                _ = self.change_attribute(entity, follower, ChangeOp::Add, 0.0);
            }
        }
    }

    fn heed_tags(&mut self, entity: Entity) {
        for _ in 0..MOST_ROUNDS {
            let (mut next, mut changed) =
                (self.state.effects.instances.first(entity.index()), false);
            while let Some(node) = next {
                changed |= self.suspend_or_resume(entity, node);
                next = self.state.effects.instances.after(node);
            }
            if !changed {
                break;
            }
        }
        if let Some((unit, run)) =
            self.state.get(entity).zip(self.state.lifecycles.active(entity.index()))
            && unit.first_match(&self.rules.of(run.ability).interrupted_by).is_some()
        {
            self.end_lifecycle(entity, EndReason::Interrupted);
        }
    }

    /// Returns whether the instance changed.
    fn suspend_or_resume(&mut self, entity: Entity, node: u32) -> bool {
        let instance = &self.state.effects.instances[node];
        let (handle, effect) = (EffectHandle::new(entity, instance.id), instance.effect());
        let rule = self.rules.of(effect);
        let suspend = self
            .state
            .get(entity)
            .is_some_and(|unit| unit.first_match(&rule.persistence.suspended_by).is_some());
        let grants = &rule.persistence.grants;
        if suspend == self.state.suspended.contains(node)
            || !(suspend || self.has_room_for(entity, grants))
        {
            return false;
        }
        self.state.suspended.set(node, suspend);
        self.touched.mark(entity.index());
        grants
            .iter()
            .for_each(|&tag| _ = self.change_tag(entity, tag, 0, if suspend { -1 } else { 1 }));
        self.recompute_modified(rule, entity);
        let change = EffectSuspension::internal_new(handle, effect);
        match suspend {
            true => self.emit(EventKind::EffectSuspended, |_| EventData::EffectSuspended(change)),
            false => self.emit(EventKind::EffectResumed, |_| EventData::EffectResumed(change)),
        }
        true
    }

    /// Whether one more count of each of `tags` would fit.
    fn has_room_for(&self, entity: Entity, tags: &[TagId]) -> bool {
        let Some(unit) = self.state.get(entity) else { return false };
        let count = |place: usize| {
            unit.tag_count(tags[place]) as usize
                + tags[..=place].iter().filter(|&&tag| tag == tags[place]).count()
        };
        let new = (0..tags.len()).filter(|&place| count(place) == 1).count();
        (0..tags.len()).all(|place| count(place) <= u16::MAX.into())
            && (new == 0 || unit.tags().count() + new <= unit.template_rule().tag_capacity as usize)
    }

    /// Makes deaths of the other writes that took health to 0, and returns whether there were any.
    fn declare_deaths(&mut self) -> bool {
        let killed = self.journal.killed.len();
        for place in 0..self.journal.attributes.len() {
            let AttributeChanged { entity, attribute, old, new, .. } =
                self.journal.attributes[place];
            if self.rules.attributes[attribute.index()].lethal
                && old > 0.0
                && new <= 0.0
                && !self.journal.killed.contains(&entity)
            {
                self.die_of_write(entity, attribute);
            }
        }
        self.journal.killed.len() > killed
    }
}
