//! What must hold in every trace, whoever wrote it. Nothing here uses the model.
//!
//! A listener's events are published inside those of the transaction that it heard, and the trace
//! does not mark where they begin. So some checks are weaker where the scenario has a listener.

mod chains;
mod endings;
mod failures;
mod lives;
mod pacing;
mod phases;
mod pools;
mod pulses;
mod requests;

use serde_json::Value;

use crate::scenario::{Effect, Name, Scenario};
pub use pacing::check_pacing;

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
    /// Each effect instance, zone and lifecycle begins once, and has ended once if it is gone.
    OneEnd,
    /// A step or request that fails publishes no change.
    SilentFailure,
    /// Each change of an attribute or a tag starts from the value that the last one left.
    UnbrokenChain,
    /// An entity is killed at most once for each time that it has had life.
    OneKill,
    /// Only a host's write, a spawn or an effect that revives gives life to one that has none.
    NoRaising,
    /// What hits dealt, less their overkill, is what the pools lost.
    NoLostDamage,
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
    pub const ALL: [Self; 10] = [
        Self::PhaseOrder,
        Self::FirstInFirstOut,
        Self::OneCompletion,
        Self::PulseOrder,
        Self::OneEnd,
        Self::SilentFailure,
        Self::UnbrokenChain,
        Self::OneKill,
        Self::NoRaising,
        Self::NoLostDamage,
    ];

    /// The others need a line for each request, or one definition for each name.
    const WITH_CALLS: [Self; 4] =
        [Self::PhaseOrder, Self::FirstInFirstOut, Self::OneEnd, Self::UnbrokenChain];

    /// Checks the trace of a whole run for this rule.
    pub fn check(self, trace: &[Value], scenario: &Scenario) -> Result<(), Violation> {
        let lines = trace.iter().zip(1..).map(|(fields, number)| Line { number, fields });
        let lines: Vec<Line> =
            lines.filter(|line| crate::trace::EVENTS.contains(&line.event())).collect();
        let heard = &scenario.heard_events();
        let verdict = match self {
            Self::PhaseOrder => phases::check(&lines),
            Self::FirstInFirstOut => requests::check_order(&lines),
            Self::OneCompletion => requests::check_completions(&lines, scenario),
            Self::PulseOrder => pulses::check(&lines, scenario),
            Self::OneEnd => endings::check(&lines),
            Self::SilentFailure => failures::check(&lines, heard, scenario),
            Self::UnbrokenChain => chains::check(&lines, heard),
            Self::OneKill => lives::check_kills(&lines, scenario),
            Self::NoRaising => lives::check_raises(&lines, scenario),
            Self::NoLostDamage => pools::check(&lines, scenario),
        };
        verdict.map_err(|(line, problem)| Violation { rule: self, line, problem })
    }
}

/// Checks the trace of a whole run for every rule that applies to its scenario.
pub fn check(trace: &[Value], scenario: &Scenario) -> Result<(), Violation> {
    let rules = if scenario.has_calls() { &Rule::WITH_CALLS[..] } else { &Rule::ALL };
    rules.iter().try_for_each(|rule| rule.check(trace, scenario))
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

    fn name(self, field: &str) -> Name {
        self.text(field).into()
    }

    /// 0 for a field that is missing.
    fn float(self, field: &str) -> f32 {
        self.fields[field].as_f64().unwrap_or_default() as f32
    }

    /// The effect whose body ran on its entity, if one did.
    fn body(self, scenario: &Scenario) -> Option<&Effect> {
        let ran = self.event() == "effect_executed"
            || (self.event() == "effect_pulsed" && self.text("result") == "ok");
        ran.then(|| &scenario.effects[&self.name("effect")])
    }

    /// Whether it closes a change or a restore of the host's. It does not say whose attributes they wrote.
    fn is_raw_write(self) -> bool {
        let is_direct = ["change", "restore", "restore_attributes"].contains(&self.text("do"))
            && self.integer("id").is_none();
        let queues = ["attribute_change", "state_restore", "attribute_restore"];
        self.text("result") == "ok" && (is_direct || queues.contains(&self.text("queue")))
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
