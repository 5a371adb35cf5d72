use std::sync::Arc;

use maniple_archetypes::Group;
use maniple_core::rules::{EffectRule, Rules};
use maniple_core::{
    ActorId, Context, Disposition, EffectHandle, EffectId, EffectOutcome, Entity, EventKind, Fault,
    InstanceId, Queue, RemovalReason, RequestId,
};

use super::Application;
use crate::ahead::Ahead;
use crate::engine::{Engine, Parts};
use crate::request::{Enqueue, Execute};
use crate::{Queueable, Request, View};

request_enum! {
    /// What the persistent effect queue holds.
    PersistentRequest { ApplyEffect, RemoveEffect }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Recipient {
    Entity(Entity),
    Actor(ActorId),
}

/// Applies an effect: runs an instant one's body, or makes or stacks an instance of a persistent one.
/// Queued, it runs in the phase for its kind.
///
/// Faults: `definition_changed`, `stale_target`, `stale_source`, `non_finite` (the context or the
/// roll), `out_of_range` (the roll), `missing_tag`, `blocked_tag`, `immune`; those of the magnitudes
/// (`missing_attribute`, `source_required`, `missing_param`, `non_finite`); `effect_capacity` or
/// `stack_limit`; and those of its granted tags and its body.
#[derive(Clone, Debug, PartialEq)]
pub struct ApplyEffect {
    pub(crate) effect: EffectId,
    pub(crate) recipient: Recipient,
    pub(crate) source: Option<Entity>,
    pub(crate) crit_roll: f32,
    pub(crate) context: Option<Arc<Context>>,
}

impl ApplyEffect {
    /// Applies `effect` to `target`, with no source.
    #[inline]
    pub fn new(effect: EffectId, target: Entity) -> Self {
        Self {
            effect,
            recipient: Recipient::Entity(target),
            source: None,
            crit_roll: 1.0,
            context: None,
        }
    }

    /// Applies `effect` to the entity that `actor` is bound to when the request runs.
    ///
    /// If it is bound to none, an instant effect goes to the
    /// [receiver](crate::World::set_receiver), and can fail with `no_receiver` or
    /// `receiver_rejected`. An effect that is persistent, launches a projectile, has an area or reads the target's
    /// attributes then fails with `target_required`.
    pub fn to_actor(effect: EffectId, actor: ActorId) -> Self {
        Self {
            effect,
            recipient: Recipient::Actor(actor),
            source: None,
            crit_roll: 1.0,
            context: None,
        }
    }

    /// Sets who applies the effect. It must exist when the request runs.
    #[must_use]
    #[inline]
    pub fn with_source(self, source: Entity) -> Self {
        Self { source: Some(source), ..self }
    }
}

roll_and_context!(ApplyEffect, crit_roll);

impl Request for ApplyEffect {
    type Output = EffectOutcome;
}

impl Execute<EffectOutcome> for ApplyEffect {
    fn execute(&self, engine: &mut Engine) -> Result<EffectOutcome, Fault> {
        let rule = engine.rules.current(self.effect)?;
        let (state, context) = (&engine.parts.state, self.context.as_ref());
        let source = state.resolve_source(self.source, context);
        let application = Application { source, crit_roll: self.crit_roll, context, ability: None };
        let target = match self.recipient {
            Recipient::Entity(target) => target,
            Recipient::Actor(actor) => match state.actors.entity(actor) {
                Some(target) => target,
                None => return engine.deliver(self.effect, actor, &application),
            },
        };
        state.target_row(target)?;
        application.check(state)?;
        if rule.begins_alone
            && let Some(id) = engine.begin_in_place((self.effect, rule), source, target)?
        {
            let (handle, disposition) = (EffectHandle::new(target, id), Disposition::New);
            return Ok(EffectOutcome::internal_new(
                self.effect,
                true,
                Some(handle),
                Some(disposition),
                1,
            ));
        }
        engine.transact(|transaction| transaction.apply_effect(self.effect, target, &application))
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        match self.recipient {
            Recipient::Entity(target) => [self.source, Some(target)],
            Recipient::Actor(_) => [self.source, None],
        }
    }

    #[inline(always)]
    fn prefetch(&self, state: &View, rules: &Rules, ahead: Ahead) {
        // The last step is for a walk along the target's instances, which few instant effects take.
        let walks = || rules.current(self.effect).is_ok_and(EffectRule::is_persistent);
        if let [source, Some(target)] = self.parties()
            && (!matches!(ahead, Ahead::Near) || walks())
        {
            state.prefetch_parties(source.unwrap_or(target).index(), target.index(), ahead);
        }
    }
}

impl Engine<'_> {
    /// Makes an instance of an effect that begins alone: one write, which needs no transaction.
    /// `None` if the effect has something to sample, or an event of it is wanted.
    #[inline(always)]
    fn begin_in_place(
        &mut self,
        (effect, rule): (EffectId, &EffectRule),
        source: Option<Entity>,
        target: Entity,
    ) -> Result<Option<InstanceId>, Fault> {
        let Parts { state, publisher, scratch, .. } = &mut *self.parts;
        let wanted = publisher.wanted() | self.rules.triggered;
        if wanted.intersects(EventKind::EffectApplied | EventKind::EffectStacked)
            || !state.get(target).ok_or(Fault::StaleTarget)?.admit_effect(self.rules, rule)?
        {
            return Ok(None);
        }
        let node = state.begin_instance(self.rules, (effect, rule), (source, target), &[])?;
        scratch.touched.mark(target.index());
        state.suspended.remove(node);
        state.effects.schedule(target.index(), node, rule);
        Ok(Some(state.effects.instances[node].id))
    }

    #[inline(never)]
    fn deliver(
        &mut self,
        effect: EffectId,
        actor: ActorId,
        application: &Application,
    ) -> Result<EffectOutcome, Fault> {
        self.transact(|transaction| transaction.deliver(effect, actor, application))
    }
}

impl View {
    /// Starts to load what an effect usually needs.
    #[inline(always)]
    pub(crate) fn prefetch_parties(&self, source: u32, target: u32, ahead: Ahead) {
        self.prefetch_instances(target, ahead);
        match ahead {
            Ahead::Far => {
                [source, target].into_iter().for_each(|party| self.storage.prefetch_slot(party))
            }
            Ahead::Midway => {
                self.storage.prefetch_group(source, Group::Source);
                self.storage.prefetch_group(target, Group::Target);
            }
            _ => {}
        }
    }
}

impl Queueable for ApplyEffect {}

impl Enqueue for ApplyEffect {
    #[inline]
    fn enqueue(self, state: &mut View, rules: &Rules) -> Result<RequestId, Fault> {
        rules.effects.slot(self.effect.to_bits()).ok_or(Fault::UnknownId)?;
        match rules.of(self.effect).is_persistent() {
            true => state.queues.persistent_effect.push(
                Queue::PersistentEffect,
                &rules.limits,
                self.into(),
            ),
            false => state.queues.instant_effect.push(Queue::InstantEffect, &rules.limits, self),
        }
    }
}

/// Ends an effect instance, with all its stacks.
///
/// Fault: `not_found` if it has ended or is expiring.
#[derive(Clone, Debug, PartialEq)]
pub struct RemoveEffect {
    pub(crate) entity: Option<Entity>,
    pub(crate) id: InstanceId,
}

impl RemoveEffect {
    /// Removes the instance behind `handle`.
    pub fn new(handle: EffectHandle) -> Self {
        Self { entity: Some(handle.entity()), id: handle.id() }
    }

    /// Removes the instance with this id. The first such request builds an index of all instances.
    pub fn by_id(id: InstanceId) -> Self {
        Self { entity: None, id }
    }
}

impl Request for RemoveEffect {
    type Output = ();
}

queued_in!(RemoveEffect, PersistentEffect, persistent_effect);

impl Execute<()> for RemoveEffect {
    fn execute(&self, engine: &mut Engine) -> Result<(), Fault> {
        let state = &mut engine.parts.state;
        let entity = self.entity.or_else(|| state.likely_owner(self.id));
        let entity = entity.filter(|&entity| state.contains(entity)).ok_or(Fault::NotFound)?;
        let found = state
            .effects
            .instances
            .iter(entity.index())
            .find(|(_, instance)| { instance.id } == self.id);
        let (node, _) =
            found.filter(|(_, instance)| !instance.is_expiring()).ok_or(Fault::NotFound)?;
        engine.transact(|transaction| {
            transaction.remove_instance(entity, node, RemovalReason::Removed)
        })
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [None, self.entity]
    }

    #[inline(always)]
    fn prefetch(&self, state: &View, _: &Rules, ahead: Ahead) {
        if let Some(entity) = self.entity {
            state.prefetch_parties(entity.index(), entity.index(), ahead);
        }
    }
}
