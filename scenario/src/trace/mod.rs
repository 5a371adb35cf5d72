//! The trace: one line of JSON for each event and step.

mod fields;
mod line;

use std::io::{self, Write};

pub(crate) use fields::{FIELDS, Field, Fields, describe};
use line::Line;
use maniple_core::{Definitions, Event, Fault, RequestId};
use maniple_phases::{EntityRef, View};

/// Writes lines until one fails. A listener cannot pass that failure on, so it waits here.
pub(crate) struct Trace<W> {
    pub output: W,
    enabled: bool,
    line: Line,
    failure: Option<io::Error>,
}

impl<W: Write> Trace<W> {
    pub fn new(output: W, enabled: bool) -> Self {
        Self { output, enabled, line: Line::default(), failure: None }
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// The failure, if there was one. It is never cleared: the trace has a hole.
    pub fn status(&self) -> io::Result<()> {
        match &self.failure {
            Some(error) => Err(io::Error::new(error.kind(), error.to_string())),
            None => Ok(()),
        }
    }

    pub fn event(&mut self, event: &Event, names: &Definitions) {
        self.write(|line| describe(event, names, line));
    }

    pub fn step(&mut self, view: &View, verb: &str, result: &Result<Option<RequestId>, Fault>) {
        self.write(|line| {
            line.with_header(view.ticks(), view.phase(), "step").with("do", verb);
            line.with_result(result);
            if let Ok(Some(id)) = result {
                line.with("id", id.number());
            }
        });
    }

    pub fn inspected(&mut self, unit: EntityRef) {
        let view = unit.view();
        let names = view.definitions();
        self.write(|line| {
            line.with_header(view.ticks(), view.phase(), "inspected").with("entity", unit.entity());
            line.key("attributes").object(|line| {
                unit.attributes().for_each(|(id, value)| line.key(names.name(id)).value(value));
            });
            line.key("tags").object(|line| {
                unit.tags().for_each(|(id, count)| line.key(names.name(id)).value(count));
            });
            line.key("effects").list(|line| {
                for state in unit.effects() {
                    line.item().object(|line| {
                        line.with("handle", state.handle.id().get())
                            .with("effect", names.name(state.effect))
                            .with("stacks", state.stacks);
                    });
                }
            });
            line.key("abilities").object(|line| {
                for state in unit.abilities() {
                    line.key(names.name(state.ability)).object(|line| {
                        line.with("cooldown_ns", state.cooldown.as_nanos() as u64)
                            .with("charges", state.charges);
                    });
                }
            });
            line.with("lifecycle", unit.lifecycle().map(|lifecycle| lifecycle.id.get()));
        });
    }

    fn write(&mut self, fill: impl FnOnce(&mut Line)) {
        if self.enabled && self.failure.is_none() {
            self.failure = self.output.write_all(self.line.build(fill)).err();
        }
    }
}
