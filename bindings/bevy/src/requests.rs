//! Requests that systems make in any order, and the one order in which they reach the engine.
//!
//! Nothing that Bevy knows of a request is the same in each run: not the system's turn, the thread or the
//! row of the query. So requests are sorted by what they say. Two that sort as equal say the same, and
//! then their order cannot matter.

use std::iter::once;

use bevy_ecs::prelude::*;
use bevy_utils::Parallel;
use maniple::{Command, Queueable, Request};

/// A request of [`Combat::apply`](crate::Combat::apply) that failed, or one of
/// [`Combat::queue`](crate::Combat::queue) that its queue did not take. What came of a queued request is in
/// [`RequestCompleted`](crate::messages::RequestCompleted).
///
/// A `Transform` that is not finite is reported as a refused `SetPosition`.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct RequestRefused {
    /// What was asked.
    pub request: Command,
    /// Why it was refused.
    pub error: maniple::Error,
}

struct Step {
    request: Command,
    is_queued: bool,
}

/// Requests that stay together. Most are one, which takes no allocation.
struct Steps {
    first: Step,
    rest: Vec<Step>,
}

/// What waits for the next tick, in a list for each thread.
#[derive(Default)]
pub(crate) struct Inbox {
    lists: Parallel<Vec<Steps>>,
    merged: Vec<Steps>,
}

/// Requests that reach the engine one after another, in the order in which they were chained.
pub struct Sequence<'a> {
    inbox: &'a Inbox,
    steps: Option<Steps>,
}

impl Sequence<'_> {
    /// Then queues `request` for its phase.
    pub fn queue(self, request: impl Queueable + Into<Command>) -> Self {
        self.then(Step { request: request.into(), is_queued: true })
    }

    /// Then runs `request`, whether or not those before it were refused.
    pub fn apply(self, request: impl Request + Into<Command>) -> Self {
        self.then(Step { request: request.into(), is_queued: false })
    }

    fn then(mut self, step: Step) -> Self {
        match &mut self.steps {
            Some(steps) => steps.rest.push(step),
            None => self.steps = Some(Steps { first: step, rest: Vec::new() }),
        }
        self
    }
}

impl Drop for Sequence<'_> {
    fn drop(&mut self) {
        self.inbox.lists.scope(|list| list.extend(self.steps.take()));
    }
}

impl Inbox {
    pub fn sequence(&self) -> Sequence<'_> {
        Sequence { inbox: self, steps: None }
    }

    /// Hands all that waits to `world`.
    pub fn submit(
        &mut self,
        world: &mut maniple::World,
        refusals: &mut MessageWriter<RequestRefused>,
    ) {
        self.lists.drain_into(&mut self.merged);
        if self.merged.len() > 1 {
            let rank = world.request_ranker();
            let key = |step: &Step| (rank(&step.request), step.is_queued);
            self.merged.sort_by_cached_key(|Steps { first, rest }| {
                (key(first), Vec::from_iter(rest.iter().map(key)))
            });
        }
        let mut has_warned = false;
        let steps = self.merged.drain(..).flat_map(|Steps { first, rest }| once(first).chain(rest));
        for Step { request, is_queued } in steps {
            let result = match is_queued {
                true => world.queue(request.clone()).map(drop),
                false => world.apply(&request).map(drop),
            };
            let Err(error) = result else { continue };
            // Other refusals are part of play, as when an ability is on cooldown.
            if error.fault() == maniple::Fault::QueueFull
                && !std::mem::replace(&mut has_warned, true)
            {
                log::warn!("requests were refused: {error}; raise its `pending` in `[limits]`");
            }
            refusals.write(RequestRefused { request, error });
        }
    }
}
