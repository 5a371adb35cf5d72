//! The phases that run a queue of requests, but for those of damage and death.

use std::ops::Range;

use maniple_core::{ActivationCompleted, EventData, EventKind, Queue, RequestId};

use crate::plan::activation::{Activation, Extent};
use crate::plan::piece::{EffectJob, Piece, PlanRef, Plans};
use crate::plan::plans::PlanContext;
use crate::read::ahead::{STEP, each_ahead};
use crate::requests::command::{AbilityRequest, PersistentRequest};
use crate::requests::effects::ApplyEffect;
use crate::requests::entities::{ChangeAttribute, ChangeTag};
use crate::requests::snapshots::{RestoreAttributes, RestoreState};
use crate::run::activation::run_activation;
use crate::run::blocks::{Planning, Work};
use crate::run::engine::Engine;
use crate::run::execute::{resolve_effect, run_effect};
use crate::run::request::{Execute, Request};
use crate::state::queues::{Fifo, Queues};
use crate::state::rows::NOBODY;

/// A request as its queue holds it.
pub(super) trait Waiting: Request + Sync + Sized {
    /// Whether it has a plan. The others read little but what they write.
    const IS_PLANNED: bool = false;

    fn fifo(queues: &Queues) -> &Fifo<Self>;

    fn fifo_mut(queues: &mut Queues) -> &mut Fifo<Self>;

    fn plan<'a>(_: PlanContext<'a>, _: &'a [Self], _: &mut Piece) {}

    /// Runs it, up to and including its completion.
    #[inline]
    fn commit(&self, engine: &mut Engine, id: RequestId, _: PlanRef) {
        commit_unplanned(self, engine, id);
    }
}

#[inline]
fn commit_unplanned(request: &impl Request, engine: &mut Engine, id: RequestId) {
    let result = request.execute(engine);
    engine.complete(id, request.parties(), result);
}

macro_rules! fifo {
    ($name:ident) => {
        #[inline]
        fn fifo(queues: &Queues) -> &Fifo<Self> {
            &queues.$name
        }

        #[inline]
        fn fifo_mut(queues: &mut Queues) -> &mut Fifo<Self> {
            &mut queues.$name
        }
    };
}

impl Waiting for RestoreState {
    fifo!(state_restore);
}

impl Waiting for RestoreAttributes {
    fifo!(attribute_restore);
}

impl Waiting for ChangeAttribute {
    fifo!(attribute_change);
}

impl Waiting for ChangeTag {
    fifo!(tag_change);
}

#[inline(always)]
fn effect_job<'a>(context: PlanContext, request: &'a ApplyEffect) -> Option<EffectJob<'a>> {
    context.rules.current(request.effect).ok()?;
    let (application, target) = resolve_effect(context.state, request);
    Some(EffectJob {
        effect: request.effect,
        target: target.ok().filter(|&target| target != NOBODY)?,
        application,
    })
}

impl Waiting for ApplyEffect {
    const IS_PLANNED: bool = true;

    fifo!(instant_effect);

    fn plan<'a>(context: PlanContext<'a>, requests: &'a [Self], piece: &mut Piece) {
        piece.plan_effects(
            context,
            requests.len(),
            #[inline(always)]
            |job| effect_job(context, &requests[job]),
        );
    }

    #[inline(always)]
    fn commit(&self, engine: &mut Engine, id: RequestId, plan: PlanRef) {
        if engine.parts.publisher.wanted().contains(EventKind::RequestCompleted) {
            return commit_reported(engine, self, id, plan);
        }
        let result = run_effect(engine, self, plan, false).map(drop);
        engine.complete(id, self.parties(), result);
    }
}

#[inline(never)]
fn commit_reported(engine: &mut Engine, request: &ApplyEffect, id: RequestId, plan: PlanRef) {
    let result = run_effect(engine, request, plan, true);
    engine.complete(id, request.parties(), result);
}

impl Waiting for PersistentRequest {
    const IS_PLANNED: bool = true;

    fifo!(persistent_effect);

    fn plan<'a>(context: PlanContext<'a>, requests: &'a [Self], piece: &mut Piece) {
        piece.plan_effects(context, requests.len(), |job| match &requests[job] {
            Self::ApplyEffect(request) => effect_job(context, request),
            Self::RemoveEffect(_) => None,
        });
    }

    #[inline]
    fn commit(&self, engine: &mut Engine, id: RequestId, plan: PlanRef) {
        match self {
            Self::ApplyEffect(request) => request.commit(engine, id, plan),
            Self::RemoveEffect(request) => commit_unplanned(request, engine, id),
        }
    }
}

impl Waiting for AbilityRequest {
    const IS_PLANNED: bool = true;

    fifo!(ability);

    fn plan<'a>(context: PlanContext<'a>, requests: &'a [Self], piece: &mut Piece) {
        piece.plan_activations(
            context,
            requests.len(),
            Extent::Start,
            #[inline(always)]
            |job| match &requests[job] {
                Self::Activate(request) if context.rules.current(request.ability).is_ok() => {
                    Some(Activation::requested(request))
                }
                _ => None,
            },
        );
    }

    #[inline(always)]
    fn commit(&self, engine: &mut Engine, id: RequestId, plan: PlanRef) {
        let Self::Activate(request) = self else { return commit_unplanned(self, engine, id) };
        let result = run_activation(engine, request, plan);
        engine.publish(EventKind::ActivationRequestCompleted, || {
            EventData::ActivationRequestCompleted(ActivationCompleted::internal_new(id, result))
        });
        engine.complete(id, request.parties(), result);
    }
}

/// Runs the first `count` requests of `queue`. Each leaves it at its turn, since host code can see it.
pub(super) fn run_queue<R: Waiting>(engine: &mut Engine, queue: Queue, count: usize) {
    R::fifo_mut(&mut engine.parts.state.queues).waiting.make_contiguous();
    let commit = |engine: &mut Engine, jobs: Range<usize>, plans: &Plans| {
        for index in 0..jobs.len() {
            let (state, rules) = (&engine.parts.state, engine.rules);
            let fifo = R::fifo(&state.queues);
            if R::IS_PLANNED {
                plans.hints.load_after(state, index);
            } else {
                let waiting = fifo.waiting.as_slices().0;
                each_ahead(
                    index,
                    move |distance| waiting.get(distance),
                    #[inline(always)]
                    move |request, ahead| request.prefetch(state, rules, ahead),
                );
            }
            fifo.prefetch(4 * STEP);
            let id = RequestId::new(queue, fifo.first_number());
            // Taking it out of the option would copy it in other pieces than it is read in, and stall.
            let Some(request) = &R::fifo_mut(&mut engine.parts.state.queues).waiting.pop_front()
            else {
                unreachable!("each job waits in the queue")
            };
            engine.parts.publisher.request = Some(id);
            request.commit(engine, id, PlanRef { plans, index });
        }
    };
    if !R::IS_PLANNED {
        return commit(engine, 0..count, Plans::NONE);
    }
    let plan = |planning: Planning, piece: &mut Piece| {
        R::plan(
            planning.context,
            planning.part_of(&R::fifo(&planning.context.state.queues).waiting),
            piece,
        );
    };
    engine.run_in_blocks(Work::Effects, count, plan, commit);
}
