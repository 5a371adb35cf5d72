//! What must hold in every trace, whoever wrote it. Nothing here uses the model.
//!
//! A listener's events are published inside those of the transaction that it heard, and the trace
//! does not mark where they begin. So the checks are told which kinds of event have a listener,
//! and two of them are weaker around those kinds.

mod chains;
mod endings;
mod failures;
mod phases;
mod pulses;
mod requests;

use serde_json::Value;

/// A promise that a trace can be checked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// Ticks and phases only go forward, and a request completes in its queue's phase.
    PhaseOrder,
    /// Each queue completes its requests in the order of their ids.
    FirstInFirstOut,
    /// Ids count from 1, each accepted request completes at most once, and no queue stalls.
    OneCompletion,
    /// Scheduled pulses go by entity, handle and number, and then expirations by entity and handle.
    PulseOrder,
    /// Each effect instance and lifecycle begins once, and has ended once if it is gone.
    OneEnd,
    /// A step or request that fails publishes no change.
    SilentFailure,
    /// Each change of an attribute or a tag starts from the value that the last one left.
    UnbrokenChain,
}

/// Where a trace breaks a rule.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line} breaks {rule:?}: {problem}")]
pub struct Violation {
    /// The rule.
    pub rule: Rule,
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub problem: &'static str,
}

impl Rule {
    /// Every rule.
    pub const ALL: [Self; 7] = [
        Self::PhaseOrder,
        Self::FirstInFirstOut,
        Self::OneCompletion,
        Self::PulseOrder,
        Self::OneEnd,
        Self::SilentFailure,
        Self::UnbrokenChain,
    ];

    /// Checks the trace of a whole run for this rule. `heard` is as for [`check`].
    pub fn check(self, trace: &[Value], heard: &[&str]) -> Result<(), Violation> {
        let lines = trace.iter().zip(1..).map(|(fields, number)| Line { number, fields });
        let lines: Vec<Line> =
            lines.filter(|line| crate::trace::EVENTS.contains(&line.event())).collect();
        let verdict = match self {
            Self::PhaseOrder => phases::check(&lines),
            Self::FirstInFirstOut => requests::check_order(&lines),
            Self::OneCompletion => requests::check_completions(&lines),
            Self::PulseOrder => pulses::check(&lines),
            Self::OneEnd => endings::check(&lines),
            Self::SilentFailure => failures::check(&lines, heard),
            Self::UnbrokenChain => chains::check(&lines, heard),
        };
        verdict.map_err(|(line, problem)| Violation { rule: self, line, problem })
    }
}

/// Checks the trace of a whole run for every rule. `heard` lists the kinds of event that had a listener.
pub fn check(trace: &[Value], heard: &[&str]) -> Result<(), Violation> {
    Rule::ALL.into_iter().try_for_each(|rule| rule.check(trace, heard))
}

/// A line's number and its problem.
type Verdict = Result<(), (usize, &'static str)>;

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    fields: &'a Value,
}

impl<'a> Line<'a> {
    /// Empty for a field that is null or missing.
    fn text(self, field: &str) -> &'a str {
        self.fields[field].as_str().unwrap_or_default()
    }

    fn integer(self, field: &str) -> Option<u64> {
        self.fields[field].as_u64()
    }

    fn event(self) -> &'a str {
        self.text("event")
    }

    fn tick(self) -> u64 {
        self.integer("tick").unwrap_or_default()
    }

    /// Index and serial.
    fn entity(self) -> Option<(u64, u64)> {
        let (index, serial) = self.text("entity").split_once(':')?;
        index.parse().ok().zip(serial.parse().ok())
    }

    fn require(self, condition: bool, problem: &'static str) -> Verdict {
        if condition { Ok(()) } else { Err((self.number, problem)) }
    }
}
