//! The nine bounded FIFO queues.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;

use super::{
    Simulation,
    event::Event,
    fault::{Fault, Outcome, require, result},
    request::Request,
    world::Counter,
};
use crate::scenario::{QueueLimits, Scenario};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Queue {
    StateRestore,
    AttributeRestore,
    AttributeChange,
    TagChange,
    InstantEffect,
    PersistentEffect,
    Damage,
    Death,
    Ability,
}

/// Every queue but `Death`, which is part of the world.
pub type Queues<'a> = BTreeMap<Queue, Backlog<'a>>;

#[derive(Default)]
pub struct Backlog<'a> {
    ids: Counter,
    waiting: VecDeque<(u64, Request<'a>)>,
}

impl Queue {
    fn limits(self, rules: &Scenario) -> Option<&QueueLimits> {
        let limits = &rules.limits;
        match self {
            Self::StateRestore => limits.state_restore.as_ref(),
            Self::AttributeRestore => limits.attribute_restore.as_ref(),
            Self::AttributeChange => limits.attribute_change.as_ref(),
            Self::TagChange => limits.tag_change.as_ref(),
            Self::InstantEffect => limits.instant_effect.as_ref(),
            Self::PersistentEffect => limits.persistent_effect.as_ref(),
            Self::Damage => limits.damage.as_ref(),
            Self::Death => limits.death.as_ref(),
            Self::Ability => limits.ability.as_ref(),
        }
    }

    fn per_tick(self, rules: &Scenario) -> usize {
        self.limits(rules).and_then(|limits| limits.per_tick).unwrap_or(1_048_576)
    }

    pub fn pending(self, rules: &Scenario) -> usize {
        self.limits(rules).and_then(|limits| limits.pending).unwrap_or(4_194_304)
    }
}

impl<'a> Simulation<'a> {
    pub fn enqueue(&mut self, mut request: Request<'a>) -> Outcome<u64> {
        if let Request::Stop { source, expected, .. } = &mut request {
            *expected = Some(self.world.active_lifecycle(*source)?.id);
        }
        let queue = request.queue(self.rules).expect("a step that can be queued");
        let backlog = self.queues.entry(queue).or_default();
        require(backlog.waiting.len() < queue.pending(self.rules), Fault::QueueFull)?;
        let id = backlog.ids.take();
        backlog.waiting.push_back((id, request));
        Ok(id)
    }

    fn waiting(&mut self, queue: Queue) -> &mut VecDeque<(u64, Request<'a>)> {
        &mut self.queues.entry(queue).or_default().waiting
    }

    pub fn run_queue(&mut self, queue: Queue) {
        for _ in 0..self.waiting(queue).len().min(queue.per_tick(self.rules)) {
            let (id, request) =
                self.waiting(queue).pop_front().expect("only this loop takes requests");
            let outcome = self.execute(&request);
            if matches!(request, Request::Activate { .. }) {
                self.publish(
                    Event::new("activation_request_completed")
                        .with("id", id)
                        .with("result", result(&outcome)),
                );
            }
            self.complete(queue, id, outcome);
        }
    }

    pub fn run_deaths(&mut self) {
        for _ in 0..self.world.deaths.len().min(Queue::Death.per_tick(self.rules)) {
            let (id, target) =
                self.world.deaths.pop_front().expect("only this loop takes requests");
            let outcome = self.transact(|transaction| transaction.destroy(target));
            self.complete(Queue::Death, id, outcome.or(Err(Fault::EntityAlreadyInvalid)));
        }
    }

    fn complete(&mut self, queue: Queue, id: u64, outcome: Outcome) {
        self.publish(
            Event::new("request_completed")
                .with("queue", queue)
                .with("id", id)
                .with("result", result(&outcome)),
        );
    }
}
