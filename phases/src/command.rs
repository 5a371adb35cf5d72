use maniple_core::rules::Rules;
use maniple_core::{Fault, RequestId};

use crate::request::Enqueue;
use crate::{Queueable, View};

request_enum! {
    /// Any request, for hosts that keep or pass on requests of several kinds. Make one with `into`.
    ///
    /// Queueing a kind that has no queue fails with `not_queueable`.
    Command {
        Spawn, Destroy, SetPosition, AddAttribute, RemoveAttribute, BindActor, UnbindActor,
        ChangeAttribute, ChangeTag, ApplyEffect, RemoveEffect, Damage,
        Launch, ReportImpact, CancelFlight,
        Grant, Revoke, Activate, Cancel, Interrupt,
        RestoreState, RestoreAttributes, SetSeed,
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
            Self::Activate(request) => request.enqueue(state, rules),
            Self::Cancel(request) => request.enqueue(state, rules),
            Self::Interrupt(request) => request.enqueue(state, rules),
            Self::RestoreState(request) => request.enqueue(state, rules),
            Self::RestoreAttributes(request) => request.enqueue(state, rules),
            _ => Err(Fault::NotQueueable),
        }
    }
}
