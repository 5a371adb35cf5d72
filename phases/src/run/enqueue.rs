//! Which queue each request waits in.

use maniple_core::rules::Rules;
use maniple_core::{Fault, Queue, RequestId};

use super::request::{Enqueue, Queueable};
use crate::requests::abilities::{Activate, Cancel, ChangeAbility, Grant, Interrupt, Revoke};
use crate::requests::command::Command;
use crate::requests::damage::Damage;
use crate::requests::damage::LightHit;
use crate::requests::effects::{ApplyEffect, RemoveEffect};
use crate::requests::entities::{ChangeAttribute, ChangeTag};
use crate::requests::snapshots::{RestoreAttributes, RestoreState};
use crate::state::queues::Queues;
use crate::state::view::View;

/// Makes requests queueable in one queue each, with no check but for room.
macro_rules! queued_in {
    ($($request:ident: $queue:ident $fifo:ident,)+) => {$(
        impl Queueable for $request {}

        impl Enqueue for $request {
            #[inline]
            fn enqueue(self, state: &mut View, rules: &Rules) -> Result<RequestId, Fault> {
                state.queues.$fifo.push(Queue::$queue, &rules.limits, self.into())
            }

            #[inline]
            fn enqueue_whole<I: Iterator<Item = Self>>(requests: I, state: &mut View, rules: &Rules) -> Result<(RequestId, usize), I> {
                state.queues.$fifo.push_whole((Queue::$queue, &rules.limits), requests, Into::into)
            }
        }
    )+};
}

queued_in! {
    RestoreState: StateRestore state_restore,
    RestoreAttributes: AttributeRestore attribute_restore,
    ChangeAttribute: AttributeChange attribute_change,
    ChangeTag: TagChange tag_change,
    RemoveEffect: PersistentEffect persistent_effect,
    Activate: Ability ability,
    Grant: Ability ability,
    Revoke: Ability ability,
    ChangeAbility: Ability ability,
}

/// These note which lifecycle is active as they are queued.
macro_rules! queued_stops {
    ($($request:ident)+) => {$(
        impl Queueable for $request {}

        impl Enqueue for $request {
            fn enqueue(self, state: &mut View, rules: &Rules) -> Result<RequestId, Fault> {
                let request = Self { expected: Some(state.active_run(self.source)?.id), ..self };
                state.queues.ability.push(Queue::Ability, &rules.limits, request.into())
            }
        }
    )+};
}

queued_stops!(Cancel Interrupt);

impl Queueable for ApplyEffect {}

impl Enqueue for ApplyEffect {
    #[inline(always)]
    fn enqueue(self, state: &mut View, rules: &Rules) -> Result<RequestId, Fault> {
        // An old id is refused when it runs. Until then it waits where its successor would.
        let rule = rules.effects.rule_or_successor(self.effect.to_bits());
        match rule.ok_or(Fault::UnknownId)?.is_persistent() {
            true => state.queues.persistent_effect.push(
                Queue::PersistentEffect,
                &rules.limits,
                self.into(),
            ),
            false => state.queues.instant_effect.push(Queue::InstantEffect, &rules.limits, self),
        }
    }
}

impl Queueable for Damage {}

impl Enqueue for Damage {
    #[inline]
    fn as_light_hit(&self) -> Option<LightHit> {
        LightHit::of(self)
    }

    #[inline(always)]
    fn enqueue(self, state: &mut View, rules: &Rules) -> Result<RequestId, Fault> {
        let Queues { damage, damage_attachments, .. } = &mut state.queues;
        let id = damage.push(Queue::Damage, &rules.limits, self.hit)?;
        damage_attachments.add(id.number(), self.attachments);
        Ok(id)
    }

    #[inline(always)]
    fn enqueue_whole<I: Iterator<Item = Self>>(
        requests: I,
        state: &mut View,
        rules: &Rules,
    ) -> Result<(RequestId, usize), I> {
        let Queues { damage, damage_attachments, .. } = &mut state.queues;
        let mut number = damage.issued;
        damage.push_whole(
            (Queue::Damage, &rules.limits),
            requests,
            #[inline(always)]
            move |request: Self| {
                number += 1;
                damage_attachments.add(number, request.attachments);
                request.hit
            },
        )
    }
}

impl Queueable for Command {}

impl Enqueue for Command {
    #[inline]
    fn enqueue(self, state: &mut View, rules: &Rules) -> Result<RequestId, Fault> {
        match self {
            Self::ChangeAttribute(request) => request.enqueue(state, rules),
            Self::ChangeTag(request) => request.enqueue(state, rules),
            Self::ApplyEffect(request) => request.enqueue(state, rules),
            Self::RemoveEffect(request) => request.enqueue(state, rules),
            Self::Damage(request) => request.enqueue(state, rules),
            Self::Grant(request) => request.enqueue(state, rules),
            Self::Revoke(request) => request.enqueue(state, rules),
            Self::ChangeAbility(request) => request.enqueue(state, rules),
            Self::Activate(request) => request.enqueue(state, rules),
            Self::Cancel(request) => request.enqueue(state, rules),
            Self::Interrupt(request) => request.enqueue(state, rules),
            Self::RestoreState(request) => request.enqueue(state, rules),
            Self::RestoreAttributes(request) => request.enqueue(state, rules),
            _ => Err(Fault::NotQueueable),
        }
    }
}
