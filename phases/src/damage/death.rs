//! What a death does: its tag, its policy and its events.

use maniple_core::rules::DamageRule;
use maniple_core::{
    AttributeId, Cause, DamageId, DeactivationRequested, DeathId, DeathPolicy, DeathResult, Entity,
    EntityKilled, EventData, EventKind, Fault, Queue, compare_names,
};

use crate::EntityRef;
use crate::transaction::{Transaction, Write};

pub(super) type Death = (DeathResult, Option<DeathId>);

impl Transaction<'_> {
    /// Returns whether there was a tag to add.
    pub(super) fn add_death_tag(
        &mut self,
        rule: &DamageRule,
        entity: Entity,
    ) -> Result<bool, Fault> {
        let is_missing = |&&tag: &&_| !self.state.get(entity).is_some_and(|unit| unit.has_tag(tag));
        let Some(&tag) = rule.death_tag.tags.first().filter(is_missing) else { return Ok(false) };
        self.change_tag(entity, tag, 1, 0).and(Ok(true))
    }

    pub(super) fn follow_death_policy(&mut self, rule: &DamageRule, entity: Entity) -> Death {
        self.journal.killed.push(entity);
        let (state, index) = (&mut *self.state, entity.index());
        let is_full =
            state.queues.death.len() >= self.rules.limits.queue(Queue::Death).pending as usize;
        match rule.on_death {
            DeathPolicy::Deactivate => (
                DeathResult::DeactivationRequested,
                Some(DeathId::issue(&mut state.counters.deaths)),
            ),
            DeathPolicy::Destroy if is_full => (DeathResult::QueueFull, None),
            DeathPolicy::Destroy => {
                let id = DeathId::issue(&mut state.counters.deaths);
                self.journal
                    .writes
                    .push(Write::Doomed { index, already: state.doomed.contains(index) });
                state.queues.death.push_back((id, entity));
                state.doomed.insert(index);
                (DeathResult::DestructionQueued, Some(id))
            }
            _ => (DeathResult::None, None),
        }
    }

    pub(super) fn emit_death(&mut self, killed: EntityKilled, death: Death) {
        let entity = killed.entity;
        self.emit(EventKind::EntityKilled, |_| EventData::EntityKilled(killed));
        if let (DeathResult::DeactivationRequested, Some(id)) = death {
            self.emit(EventKind::DeactivationRequested, |_| {
                EventData::DeactivationRequested(DeactivationRequested::internal_new(entity, id))
            });
        }
    }

    /// Kills an entity whose `health` no hit took to 0, if a loaded definition asks for that.
    pub fn die_of_write(&mut self, entity: Entity, health: AttributeId) {
        let (rules, names) = (self.rules, &self.state.definitions);
        let claims = |&id: &DamageId| {
            rules.current(id).is_ok_and(|rule| rule.kills_on_any_write && rule.health == health)
        };
        let claimants =
            (0..rules.damage.rules().len() as u32).map(DamageId::from_bits).filter(claims);
        let Some(definition) =
            claimants.min_by(|&left, &right| compare_names(names.name(left), names.name(right)))
        else {
            return;
        };
        let rule = rules.of(definition);
        let has_tag = |unit: EntityRef| unit.first_match(&rule.death_tag).is_some();
        if rule.reject_dead && self.state.get(entity).is_some_and(has_tag) {
            return;
        }
        // The write stands, so a tag that does not fit is left out.
        _ = self.add_death_tag(rule, entity);
        let death = self.follow_death_policy(rule, entity);
        self.emit_death(
            EntityKilled::internal_new(
                entity,
                self.journal.author,
                definition,
                Cause::default(),
                None,
            ),
            death,
        );
    }
}
