//! Destruction, direct or in Death Handling.

use maniple_archetypes::Group;
use maniple_core::{
    EffectHandle, EffectRemoved, EndReason, Entity, EntityDestroyed, EventData, EventKind, Fault,
    Queue, RemovalReason, RequestId,
};

use crate::Request;
use crate::ahead::{Ahead, each_ahead};
use crate::engine::Engine;
use crate::request::Execute;
use crate::transaction::Transaction;

/// Destroys an entity at once.
///
/// It publishes `effect_removed` for each of its instances in handle order, `ability_ended` if a
/// lifecycle was active, and `entity_destroyed`. Effects and projectiles that it put on others go on.
///
/// Fault: `stale_target`.
#[derive(Clone, Debug, PartialEq)]
pub struct Destroy {
    pub(crate) target: Entity,
}

impl Destroy {
    /// Destroys `target`.
    pub fn new(target: Entity) -> Self {
        Self { target }
    }
}

impl Request for Destroy {
    type Output = ();
}

impl Execute<()> for Destroy {
    fn execute(&self, engine: &mut Engine) -> Result<(), Fault> {
        engine.transact(|transaction| transaction.destroy(self.target))
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [None, Some(self.target)]
    }
}

impl Transaction<'_> {
    /// It cannot be undone, so it is a whole transaction.
    fn destroy(&mut self, entity: Entity) -> Result<(), Fault> {
        self.state.target_row(entity)?;
        let index = entity.index();
        let mut next = self.state.effects.detach(index);
        while let Some(node) = next {
            next = self.state.effects.instances.after(node);
            let instance = self.state.effects.instances[node];
            let reason = if instance.is_expiring() {
                RemovalReason::Expired
            } else {
                RemovalReason::EntityDestroyed
            };
            self.emit(EventKind::EffectRemoved, |_| {
                let handle = EffectHandle::new(entity, instance.id);
                EventData::EffectRemoved(EffectRemoved::internal_new(
                    handle,
                    instance.effect(),
                    reason,
                ))
            });
            self.state.captures.release(instance.captured);
            self.state.effects.abandon(node);
        }
        self.end_lifecycle(entity, EndReason::EntityDestroyed);

        let state = &mut *self.state;
        let actor = state.actors.unbind(entity);
        state.tags.clear(index);
        state.timers.0.reset(index);
        state.positions.clear(index);
        state.doomed.remove(index);
        state.count_rolls(index, 0);
        state.forget_grant_params(index);
        state.depletion.note(entity);
        self.touched.mark(index);
        self.touched.mark(state.storage.destroy(entity));
        self.emit(EventKind::EntityDestroyed, |_| {
            EventData::EntityDestroyed(EntityDestroyed::internal_new(entity, actor))
        });
        Ok(())
    }
}

impl Engine<'_> {
    pub(crate) fn run_deaths(&mut self) -> usize {
        let count = self.budget(Queue::Death);
        for turn in 0..count {
            let state = &self.parts.state;
            each_ahead(
                turn,
                |distance| state.queues.death.get(distance).map(|(_, entity)| entity.index()),
                #[inline(always)]
                |index, ahead| {
                    state.prefetch_instances(index, ahead);
                    match ahead {
                        Ahead::Far => state.storage.prefetch_slot(index),
                        Ahead::Midway => state.storage.prefetch_group(index, Group::Target),
                        _ => {}
                    }
                },
            );
            let Some((death, target)) = self.parts.state.queues.death.pop_front() else { break };
            let id = RequestId::new(Queue::Death, death.get());
            self.parts.publisher.request = Some(id);
            let result = Destroy { target }.execute(self).or(Err(Fault::EntityAlreadyInvalid));
            self.complete(id, [None, Some(target)], result);
        }
        count
    }
}
