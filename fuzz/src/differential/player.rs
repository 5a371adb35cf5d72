//! The engine's runner, with the host's calls between its steps.

use maniple::scenario::{RunOptions, Runner};
use maniple::{ActorId, BindActor, EntityKilled, EventData, EventKind, UnbindActor};
use serde_json::{Value, json};

use super::{add_host_code, calls};
use crate::scenario::{CHAMPION, Call, Scenario};

/// The events that name actors, which a runner's trace leaves out.
pub const NAMING_ACTORS: [EventKind; 2] = [EventKind::DamageApplied, EventKind::EntityDestroyed];

pub struct Player<'a> {
    pub runner: Runner<Vec<u8>>,
    scenario: &'a Scenario,
}

impl<'a> Player<'a> {
    /// `file` is what the engine has read of `scenario`, perhaps with more definitions.
    pub fn new(
        scenario: &'a Scenario,
        file: &maniple::scenario::Scenario,
        options: RunOptions,
    ) -> Self {
        let mut player = Self { runner: Runner::new(file, options, Vec::new()), scenario };
        player.equip_world();
        player
    }

    fn equip_world(&mut self) {
        let world = self.runner.world_mut();
        add_host_code(world);
        if !self.scenario.has_calls() {
            return;
        }
        world.react(EventKind::EntityKilled, |reactor, event| {
            if let EventData::EntityKilled(EntityKilled { source: Some(killer), .. }) = event.data {
                // The actor may be free, and the killer bound or gone.
                _ = reactor.apply(UnbindActor::new(ActorId(CHAMPION)));
                _ = reactor.apply(BindActor::new(ActorId(CHAMPION), killer));
            }
            Ok(())
        });
    }

    /// Returns `false` if no step was left.
    pub fn step(&mut self) -> bool {
        let step = self.scenario.steps.get(self.runner.progress().steps_run());
        let call = step.and_then(|step| step.action.call());
        let line = call.map(|call| calls::make(self.runner.world_mut(), call));
        let has_run = self.runner.step().expect("a vector takes any write");
        // The step in the call's place has written the call's events, and a line of its own.
        if let Some(line) = line {
            self.runner.with_output(|trace| {
                if trace.pop().is_some() {
                    trace
                        .truncate(trace.iter().rposition(|&it| it == b'\n').map_or(0, |at| at + 1));
                    trace.extend(format!("{line}\n").bytes());
                }
            });
        }
        has_run
    }

    /// The lines since this was last called.
    pub fn take_trace(&mut self) -> String {
        String::from_utf8(self.runner.with_output(std::mem::take)).expect("a trace is UTF-8")
    }

    /// Puts an empty world in place.
    pub fn renew_world(&mut self) {
        self.runner.renew_world();
        self.equip_world();
    }

    /// Makes the edits of the steps so far again, because a save does not change which versions are current.
    pub fn repeat_edits(&mut self) {
        for step in &self.scenario.steps[..self.runner.progress().steps_run()] {
            if let Some(Call::Edit { name, edit }) = step.action.call() {
                // What was refused then is refused now.
                _ = calls::make_edit(self.runner.world_mut(), name, edit);
            }
        }
    }

    /// Gives the lines of hits and destructions the field `actors`, from a log of [`NAMING_ACTORS`].
    pub fn add_actors(&mut self, lines: &mut [Value]) {
        let number = |actor: Option<ActorId>| actor.map(|it| it.0);
        let names_actors =
            |line: &&mut Value| NAMING_ACTORS.iter().any(|kind| line["event"] == kind.name());
        let events = self.runner.world_mut().drain_events();
        for (line, event) in lines.iter_mut().filter(names_actors).zip(events) {
            line["actors"] = match event.data {
                EventData::DamageApplied(hit) => {
                    json!([number(hit.source_actor), number(hit.target_actor)])
                }
                EventData::EntityDestroyed(end) => json!([number(end.actor)]),
                other => unreachable!("the log has {other:?}"),
            };
        }
    }
}
