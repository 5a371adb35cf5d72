//! The calls that both a host and its reactors can make. Each goes on the tape first.

use maniple_core::{Entity, Error, Fault, RequestId};

use super::engine::{Engine, WorldData};
use super::request::{Enqueue, Queueable, Queued, Request};
use crate::commit::entities::{prepare_spawn, set_column, spawn_into, unset_column};
use crate::read::ahead::each_ahead;
use crate::requests::command::{Command, ToCommand};
use crate::requests::entities::Spawn;
use crate::state::host_data::HostData;

impl Engine<'_> {
    /// Checks the host's handles, and refuses as a call does. This comes before the tape, which holds
    /// only places, and so would play a call with another world's handle as a sound one.
    #[inline(always)]
    pub(crate) fn admit<T>(
        &mut self,
        check: impl FnOnce(&HostData) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        check(&self.parts.state.host_data).or_else(|fault| self.call(|_| Err(fault)))
    }

    #[inline(always)]
    pub(crate) fn check_handles(&mut self, request: &impl ToCommand) -> Result<(), Fault> {
        self.admit(|data| data.check_columns(request.handles().iter().copied()))
    }

    #[inline(always)]
    pub(crate) fn apply<R: Request>(&mut self, request: &R) -> Result<R::Output, Error> {
        self.check_handles(request).map_err(|fault| self.parts.error(fault))?;
        self.parts.host.recorder.applied(request);
        self.call(
            #[inline(always)]
            |engine| request.execute(engine),
        )
        .map_err(|fault| self.refusal(request, fault))
    }

    /// Starts to load what the `requests` after number `turn` need.
    #[inline(always)]
    pub(crate) fn prefetch_after(&self, requests: &[impl Request], turn: usize) {
        let later = |distance| requests.get(turn + distance);
        each_ahead(turn, later, |later, ahead| {
            later.prefetch(&self.parts.state, self.rules, ahead)
        });
    }

    #[cold]
    #[inline(never)]
    fn refusal(&self, request: &impl ToCommand, fault: Fault) -> Error {
        match (fault == Fault::TargetRequired).then(|| request.to_command()) {
            Some(Command::Activate(activation)) => {
                self.parts.state.explain_activation(&activation, fault)
            }
            _ => self.parts.error(fault),
        }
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
        self.call(|engine| engine.transact(|tx| set_column(tx, entity, column, value)))
    }

    pub(crate) fn unset_column(
        &mut self,
        entity: maniple_core::Entity,
        column: u16,
    ) -> Result<(), Fault> {
        self.parts.host.recorder.unset(entity, column);
        self.call(|engine| engine.transact(|tx| unset_column(tx, entity, column)))
    }

    pub(crate) fn set_resource(&mut self, resource: u16, value: &[u8]) -> Result<(), Fault> {
        self.parts.host.recorder.set_resource(resource, value);
        self.call(|engine| engine.parts.state.host_data.set_resource(resource, value))
    }

    pub(crate) fn spawn_many(&mut self, spawn: &Spawn, count: usize) -> Result<Vec<Entity>, Fault> {
        let WorldData { state, scratch, .. } = &mut *self.parts;
        let table = prepare_spawn(state, self.rules, spawn, count, &mut scratch.signature)?;
        let mut entities = Vec::with_capacity(count);
        for _ in 0..count {
            self.parts.host.failure.check()?;
            entities.push(self.transact(|tx| spawn_into(tx, table, spawn, None))?);
        }
        Ok(entities)
    }
}
