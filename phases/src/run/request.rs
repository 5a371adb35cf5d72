//! What all requests have in common.

use maniple_core::rules::Rules;
use maniple_core::{Entity, Error, Fault, Outcome, RequestId};

use super::engine::Engine;
use crate::read::ahead::Ahead;
use crate::requests::command::ToCommand;
use crate::requests::damage::LightHit;
use crate::state::view::View;

/// An operation that [`World::apply`](crate::World::apply) runs at once. This trait is sealed.
///
/// Every request first fails with `host_failed` if host code has failed, and then with
/// `recursion_limit` under 32 nested listener calls. Each lists its other faults in the order in
/// which it looks for them.
pub trait Request: Execute<<Self as Request>::Output> + ToCommand {
    /// What a success returns.
    type Output: Into<Outcome>;
}

/// A request that can also wait for its phase, through [`World::queue`](crate::World::queue). This
/// trait is sealed.
pub trait Queueable: Request + Enqueue {}

/// What came of [`World::queue_all`](crate::World::queue_all).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use = "a queue may have refused a request"]
pub struct Queued {
    /// How many requests were accepted.
    pub accepted: usize,
    /// The first one's id. Ids in one queue are consecutive.
    pub first: Option<RequestId>,
    /// Why the next request was refused, if one was. Those after it were not tried.
    pub refusal: Option<Error>,
}

pub trait Execute<Output> {
    fn execute(&self, engine: &mut Engine) -> Result<Output, Fault>;

    /// The source and the target that the request's completion names.
    fn parties(&self) -> [Option<Entity>; 2];

    /// Starts to load what the request needs, if it has no plan.
    #[inline]
    fn prefetch(&self, _: &View, _: &Rules, _: Ahead) {}
}

pub trait Enqueue: Sized {
    fn enqueue(self, state: &mut View, rules: &Rules) -> Result<RequestId, Fault>;

    #[inline]
    fn as_light_hit(&self) -> Option<LightHit> {
        None
    }

    /// Queues all of `requests` in one go, and returns the first id and their number. Or hands them
    /// back, to be queued one by one.
    #[inline(always)]
    fn enqueue_whole<I: Iterator<Item = Self>>(
        requests: I,
        _: &mut View,
        _: &Rules,
    ) -> Result<(RequestId, usize), I> {
        Err(requests)
    }
}

impl<R: Request> Request for &R {
    type Output = R::Output;
}

impl<R: Request> Execute<R::Output> for &R {
    #[inline(always)]
    fn execute(&self, engine: &mut Engine) -> Result<R::Output, Fault> {
        R::execute(self, engine)
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        R::parties(self)
    }

    #[inline]
    fn prefetch(&self, state: &View, rules: &Rules, ahead: Ahead) {
        R::prefetch(self, state, rules, ahead);
    }
}
