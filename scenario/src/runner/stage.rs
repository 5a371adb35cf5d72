//! Running steps and reactions.
//!
//! Reactions re-enter this code from inside the engine, so no lock is held across a call that can
//! publish an event. The log is emptied into the trace before each line of the script's own, which
//! keeps the two in order and the log no longer than one tick's events.

use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use maniple_core::{Entity, Event, EventData, Fault, RequestId, TemplateId};
use maniple_phases::{Query, Reactor, Spawn, View};

use super::filter;
use super::host::Host;
use super::options::Tracing;
use super::progress::Progress;
use crate::Scenario;
use crate::caps::CapWatch;
use crate::script::{Action, Step};
use crate::trace::Trace;

/// What the runner shares with its listeners.
pub(super) struct Stage<W> {
    pub scenario: Scenario,
    pub caps: CapWatch,
    tracing: Tracing,
    progress: Mutex<Progress>,
    trace: Mutex<Trace<W>>,
}

impl<W: Write> Stage<W> {
    pub fn new(scenario: &Scenario, tracing: Tracing, output: W) -> Self {
        Self {
            scenario: scenario.clone(),
            caps: CapWatch::default(),
            tracing,
            progress: Mutex::new(Progress::new(scenario)),
            trace: Mutex::new(Trace::new(output, tracing != Tracing::Off)),
        }
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn trace(&self) -> MutexGuard<'_, Trace<W>> {
        self.trace.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `subject` is what `$entity` stands for.
    pub fn run_step(&self, host: &mut impl Host, step: &Step, subject: Option<Entity>) {
        let result = self.perform(host, &step.action, subject);
        if let Err(fault) = result {
            *self.progress().faults.entry(fault.name()).or_default() += 1;
            self.caps.note_fault(host, fault);
        }
        self.catch_up(host).step(host, step.verb, &result);
    }

    /// Gives each of the reactions at `places` its turn.
    pub fn react(&self, reactor: &mut Reactor, event: &Event, places: &[usize]) {
        if let EventData::EntitySpawned(spawned) = &event.data {
            self.progress().bind(spawned.entity);
        }
        for &place in places {
            let reaction = &self.scenario.script.reactions[place];
            let mut progress = self.progress();
            if progress.uses_left[place] > 0
                && filter::passes(reaction, event, reactor.definitions(), &progress)
                && !self.trace().has_failed()
            {
                progress.uses_left[place] -= 1;
                drop(progress);
                for step in &reaction.steps {
                    self.run_step(reactor, step, event.data.entity());
                }
            }
        }
    }

    /// Returns the request's id if a queue accepted it.
    fn perform(
        &self,
        host: &mut impl Host,
        action: &Action,
        subject: Option<Entity>,
    ) -> Result<Option<RequestId>, Fault> {
        let find = |who| self.progress().find(who, subject);
        match action {
            Action::Spawn { name, spawn, count: None } => self.spawn(host, name, spawn)?,
            Action::Spawn { name, spawn, count: Some(count) } => {
                for index in 0..*count {
                    self.spawn(host, &format!("{name}[{index}]"), spawn)?;
                    if self.catch_up(host).has_failed() {
                        break;
                    }
                }
            }
            Action::Find { name, template, owner } => {
                self.find_all(host, name, *template, owner.map(find).transpose()?)?;
            }
            Action::Capture { target, snapshot } => {
                let captured = host.snapshot(find(*target)?).map_err(|error| error.fault())?;
                self.progress().snapshots[*snapshot] = Some(captured.into());
            }
            Action::Tick { count, delta } => self.tick(host, *count, *delta)?,
            Action::Inspect { target, full } => {
                let target = find(*target)?;
                let mut trace = self.catch_up(host);
                trace.inspected(host.get(target).ok_or(Fault::StaleTarget)?, *full);
            }
            Action::Request { request, queued } => {
                let command = self.progress().command(request, subject)?;
                let result = match queued {
                    true => host.queue(command).map(Some),
                    false => host.apply(command).map(|()| None),
                };
                return result.map_err(|error| error.fault());
            }
        }
        Ok(None)
    }

    fn spawn(&self, host: &mut impl Host, name: &str, spawn: &Spawn) -> Result<(), Fault> {
        self.progress().unbound = self.scenario.script.entities.find(name);
        let spawned = host.spawn(spawn);
        let mut progress = self.progress();
        match spawned {
            Ok(entity) => progress.bind(entity),
            Err(_) => progress.unbound = None,
        }
        spawned.map(drop).map_err(|error| error.fault())
    }

    /// Gives the names `NAME[0]`, `NAME[1]` and so on afresh, in handle order.
    fn find_all(
        &self,
        view: &View,
        name: &str,
        template: TemplateId,
        owner: Option<Entity>,
    ) -> Result<(), Fault> {
        // By name, since the host may have replaced the template.
        let name_of = |template| view.definitions().name(template);
        let mut found: Vec<_> = (view.entities(&Query::new()))
            .filter(|unit| name_of(unit.template()) == name_of(template))
            .filter(|unit| owner.is_none() || unit.owner() == owner)
            .map(|unit| unit.entity())
            .collect();
        found.sort_unstable();
        let mut progress = self.progress();
        for (index, slot) in self.scenario.script.entities.members(name) {
            progress.entities[slot] = found.get(index as usize).copied();
        }
        if found.is_empty() { Err(Fault::NotFound) } else { Ok(()) }
    }

    fn tick(&self, host: &mut impl Host, count: u32, delta: Option<Duration>) -> Result<(), Fault> {
        let world = host.world().ok_or(Fault::Ignored)?;
        for _ in 0..count {
            let delta = delta.unwrap_or_else(|| self.progress().fixed_step.advance());
            world.tick(delta).map_err(|error| error.fault())?;
            if self.catch_up(world).has_failed() {
                break;
            }
        }
        Ok(())
    }

    /// The trace, once it has every event that was published so far.
    fn catch_up(&self, host: &mut impl Host) -> MutexGuard<'_, Trace<W>> {
        let mut trace = self.trace();
        if self.tracing == Tracing::Log {
            // Only the world has the names of later versions, and it cannot be read while it is drained.
            let events = Vec::from_iter(host.drain_events());
            events.iter().for_each(|event| trace.event(event, host.definitions()));
        }
        trace
    }
}
