//! What all requests have in common.

use maniple_core::rules::Rules;
use maniple_core::{Entity, Error, Fault, Outcome, RequestId};

use crate::ahead::Ahead;
use crate::engine::Engine;
use crate::{Command, View};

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

/// Gives a request as a replay holds it.
pub trait ToCommand {
    fn to_command(&self) -> Command;
}

impl<R: Request> ToCommand for &R {
    fn to_command(&self) -> Command {
        R::to_command(self)
    }
}

pub trait Execute<Output> {
    fn execute(&self, engine: &mut Engine) -> Result<Output, Fault>;

    /// The source and the target that the request's completion names.
    fn parties(&self) -> [Option<Entity>; 2];

    /// Runs the request from its queue, up to and including its completion.
    #[inline(always)]
    fn execute_queued(&self, engine: &mut Engine, id: RequestId)
    where
        Output: Into<Outcome>,
    {
        let result = self.execute(engine);
        engine.complete(id, self.parties(), result);
    }

    #[inline(always)]
    fn prefetch(&self, _: &View, _: &Rules, _: Ahead) {}
}

pub trait Enqueue: Sized {
    fn enqueue(self, state: &mut View, rules: &Rules) -> Result<RequestId, Fault>;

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
}

/// Makes a request queueable in one queue, with no check but for room.
macro_rules! queued_in {
    ($request:ty, $queue:ident, $fifo:ident) => {
        impl $crate::Queueable for $request {}

        impl $crate::request::Enqueue for $request {
            #[inline(always)]
            fn enqueue(
                self,
                state: &mut $crate::View,
                rules: &maniple_core::rules::Rules,
            ) -> Result<maniple_core::RequestId, maniple_core::Fault> {
                state.queues.$fifo.push(maniple_core::Queue::$queue, &rules.limits, self.into())
            }

            #[inline(always)]
            fn enqueue_whole<I: Iterator<Item = Self>>(
                requests: I,
                state: &mut $crate::View,
                rules: &maniple_core::rules::Rules,
            ) -> Result<(maniple_core::RequestId, usize), I> {
                let queue = (maniple_core::Queue::$queue, &rules.limits);
                state.queues.$fifo.push_whole(queue, requests, Into::into)
            }
        }
    };
}

/// Declares an enum of requests that is itself a request.
macro_rules! request_enum {
    ($(#[$meta:meta])* $type:ident { $($request:ident),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum $type {
            $(
                #[doc = concat!("See [`", stringify!($request), "`](crate::", stringify!($request), ").")]
                $request($crate::$request),
            )+
        }

        $(impl From<$crate::$request> for $type {
            #[inline]
            fn from(request: $crate::$request) -> Self {
                Self::$request(request)
            }
        })+

        impl $crate::request::ToCommand for $type {
            fn to_command(&self) -> $crate::Command {
                match self {
                    $(Self::$request(request) => request.to_command(),)+
                }
            }
        }

        impl $crate::Request for $type {
            type Output = maniple_core::Outcome;
        }

        impl $crate::request::Execute<maniple_core::Outcome> for $type {
            #[inline(always)]
            fn execute(&self, engine: &mut $crate::engine::Engine) -> Result<maniple_core::Outcome, maniple_core::Fault> {
                match self {
                    $(Self::$request(request) => request.execute(engine).map(Into::into),)+
                }
            }

            #[inline]
            fn parties(&self) -> [Option<maniple_core::Entity>; 2] {
                match self {
                    $(Self::$request(request) => request.parties(),)+
                }
            }

            #[inline(always)]
            fn execute_queued(&self, engine: &mut $crate::engine::Engine, id: maniple_core::RequestId) {
                match self {
                    $(Self::$request(request) => request.execute_queued(engine, id),)+
                }
            }

            #[inline(always)]
            fn prefetch(&self, state: &$crate::View, rules: &maniple_core::rules::Rules, ahead: $crate::ahead::Ahead) {
                match self {
                    $(Self::$request(request) => request.prefetch(state, rules, ahead),)+
                }
            }
        }
    };
}

/// Declares the builders for a request's critical roll and context.
macro_rules! roll_and_context {
    ($request:ty, $($roll:ident).+) => {
        impl $request {
            /// Sets the critical roll, from 0 to 1. A hit is critical if the roll is below the chance,
            /// so the default of 1 never is.
            #[must_use]
            #[inline]
            pub fn with_crit_roll(mut self, roll: f32) -> Self {
                self.$($roll).+ = roll;
                self
            }

            /// Attaches a [`Context`](maniple_core::Context), or an `Arc` of one.
            #[must_use]
            #[inline]
            pub fn with_context(mut self, context: impl Into<std::sync::Arc<maniple_core::Context>>) -> Self {
                self.context = Some(context.into());
                self
            }
        }
    };
}
