//! A world at work: its parts, borrowed so that systems can read rules while they change state.

use maniple_core::rules::Rules;
use maniple_core::{Error, Fault, RequestId};

use crate::damage::HitPlan;
use crate::effects::SchedulerScratch;
use crate::host::Host;
use crate::publish::{Listeners, Publisher};
use crate::request::Enqueue;
use crate::state::due_list::DueList;
use crate::state::lifecycles::Wake;
use crate::touched::Touched;
use crate::transaction::{Journal, Transaction};
use crate::{Parallelism, Queueable, Queued, Request, View};

/// With this many listener calls on the stack, direct calls are refused.
const DEEPEST_LISTENER: u32 = 32;

/// Working space. It holds nothing between calls, and is reused so that a steady tick does not allocate.
#[derive(Default)]
pub(crate) struct Scratch {
    /// One for each transaction that is publishing. They are boxed because each is moved twice per use.
    #[allow(clippy::vec_box)]
    journals: Vec<Box<Journal>>,
    pub touched: Touched,
    pub signature: maniple_archetypes::Signature,
    pub hit_plans: Vec<HitPlan>,
    pub scheduler: SchedulerScratch,
    pub in_place: crate::effects::InPlace,
    pub finished_flights: crate::projectiles::Finished,
    pub wakes: DueList<Wake>,
    pub line: crate::follow_ups::Line,
}

/// The parts that change while a world works.
pub(crate) struct Parts {
    pub state: View,
    pub host: Host,
    pub publisher: Publisher,
    pub scratch: Scratch,
    pub parallelism: Parallelism,
}

pub struct Engine<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) listeners: &'a Listeners,
    pub(crate) parts: &'a mut Parts,
}

impl Engine<'_> {
    /// Runs `body` as one transaction. If it succeeds, its events are published; if not, it is undone.
    #[inline(always)]
    pub(crate) fn transact<T>(
        &mut self,
        body: impl FnOnce(&mut Transaction) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let Parts { state, host, publisher, scratch, .. } = &mut *self.parts;
        let mut journal = scratch.journals.pop().unwrap_or_default();
        let counters = state.counters;
        let (rules, wanted, touched) =
            (self.rules, publisher.wanted() | self.rules.triggered, &mut scratch.touched);
        let mut transaction =
            Transaction { rules, state, host, publisher, wanted, touched, journal: &mut journal };
        let result = body(&mut transaction);
        if result.is_ok() {
            transaction.commit();
            self.publish_journal(&mut journal);
            if !journal.follow_ups.is_empty() {
                self.follow_up(&mut journal.follow_ups);
            }
        } else {
            transaction.roll_back(counters);
        }
        self.parts.scratch.journals.push(journal);
        result
    }

    /// Runs one of the host's direct calls.
    #[inline(always)]
    pub(crate) fn call<T>(
        &mut self,
        body: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.parts.host.failure.check()?;
        if self.parts.publisher.depth >= DEEPEST_LISTENER {
            return Err(Fault::RecursionLimit);
        }
        if self.parts.state.phase.is_none() && self.parts.publisher.depth == 0 {
            self.parts.scratch.line.joined = 0;
        }
        let result = body(self);
        if self.parts.state.phase.is_none() {
            self.sweep();
        }
        self.parts.host.failure.check().and(result)
    }

    /// Frees what ended early. No phase may be holding due entries.
    #[inline]
    pub(crate) fn sweep(&mut self) {
        let Parts { state, scratch, .. } = &mut *self.parts;
        if state.effects.needs_sweep() {
            state.effects.sweep(&mut scratch.scheduler.due.entries);
        }
        if state.lifecycles.needs_sweep() {
            state.lifecycles.sweep(&mut scratch.wakes.entries);
        }
    }

    #[inline(always)]
    pub(crate) fn apply<R: Request>(&mut self, request: &R) -> Result<R::Output, Error> {
        self.parts.host.recorder.applied(request);
        self.call(
            #[inline(always)]
            |engine| request.execute(engine),
        )
        .map_err(|fault| self.parts.error(fault))
    }

    #[inline(always)]
    pub(crate) fn enqueue(&mut self, request: impl Queueable) -> Result<RequestId, Fault> {
        self.parts.host.failure.check()?;
        if self.parts.host.recorder.is_on() {
            return self.enqueue_recorded(request);
        }
        request.enqueue(&mut self.parts.state, self.rules)
    }

    /// It takes the request whole, so that the usual path can keep it in registers.
    #[cold]
    #[inline(never)]
    fn enqueue_recorded(&mut self, request: impl Queueable) -> Result<RequestId, Fault> {
        self.parts.host.recorder.queued(&request);
        request.enqueue(&mut self.parts.state, self.rules)
    }

    #[inline(always)]
    pub(crate) fn queue(&mut self, request: impl Queueable) -> Result<RequestId, Error> {
        self.enqueue(request).map_err(|fault| self.parts.error(fault))
    }

    #[inline]
    pub(crate) fn queue_all(&mut self, requests: impl IntoIterator<Item: Queueable>) -> Queued {
        let mut requests = requests.into_iter();
        if self.parts.host.failure.check().is_ok() && !self.parts.host.recorder.is_on() {
            match Enqueue::enqueue_whole(requests, &mut self.parts.state, self.rules) {
                Ok((first, accepted)) => {
                    return Queued {
                        accepted,
                        first: Some(first).filter(|_| accepted > 0),
                        refusal: None,
                    };
                }
                Err(untouched) => requests = untouched,
            }
        }
        let (mut accepted, mut first) = (0, None);
        let fault = requests.try_for_each(|request| {
            first.get_or_insert(self.enqueue(request)?);
            accepted += 1;
            Ok(())
        });
        Queued { accepted, first, refusal: fault.err().map(|fault| self.parts.error(fault)) }
    }

    /// Sets a host column from its value's bytes.
    pub(crate) fn set_column(
        &mut self,
        entity: maniple_core::Entity,
        column: u16,
        value: &[u8],
    ) -> Result<(), Fault> {
        self.parts.host.recorder.set(entity, column, value);
        self.call(|engine| {
            engine.transact(|transaction| transaction.set_column(entity, column, value))
        })
    }

    pub(crate) fn unset_column(
        &mut self,
        entity: maniple_core::Entity,
        column: u16,
    ) -> Result<(), Fault> {
        self.parts.host.recorder.unset(entity, column);
        self.call(|engine| engine.transact(|transaction| transaction.unset_column(entity, column)))
    }

    pub(crate) fn set_resource(&mut self, resource: u16, value: &[u8]) -> Result<(), Fault> {
        self.parts.host.recorder.set_resource(resource, value);
        self.call(|engine| engine.parts.state.host_data.set_resource(resource, value))
    }
}

impl Parts {
    /// `fault` with the name of what is at fault.
    #[cold]
    pub fn error(&self, fault: Fault) -> Error {
        match (fault, &self.host.failure.0) {
            (Fault::HostFailed, Some(message)) => Error::about(fault, message.clone()),
            (Fault::InvalidSnapshot, _) => Error::about(fault, self.host.snapshot_flaw.as_str()),
            _ => self.state.explain(fault),
        }
    }
}
