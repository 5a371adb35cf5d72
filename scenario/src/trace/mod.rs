//! The trace: one line of JSON for each event and step.

mod fields;
mod inspection;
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

    pub fn inspected(&mut self, unit: EntityRef, full: bool) {
        self.write(|line| inspection::describe(unit, full, line));
    }

    fn write(&mut self, fill: impl FnOnce(&mut Line)) {
        if self.enabled && self.failure.is_none() {
            self.failure = self.output.write_all(self.line.build(fill)).err();
        }
    }
}
