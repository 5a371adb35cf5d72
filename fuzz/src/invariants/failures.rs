//! A failure changes nothing.
//!
//! An operation's events come just before its result. So the line before a failure has to be
//! the close of something else, or the report of that same failure.

use super::{Line, Verdict};
use crate::scenario::Scenario;

pub fn check(lines: &[Line], heard: &[&str], scenario: &Scenario) -> Verdict {
    let activates = |name| scenario.effects.values().any(|it| it.activates.as_ref() == Some(&name));
    for pair in lines.windows(2) {
        let (before, line) = (pair[0], pair[1]);
        if line.text("result") == "ok" {
            continue;
        }
        let same_failure = before.text("result") == line.text("result");
        let new_phase = (before.tick(), before.text("phase")) != (line.tick(), line.text("phase"));
        let silent = match (line.event(), before.event()) {
            (_, "step") => true,
            // It may be the first step of a listener that heard the line before.
            ("step", event) if heard.contains(&event) => true,
            ("step", event) => event == "ability_failed" && same_failure,
            ("request_completed", "activation_request_completed")
            | ("activation_request_completed", "ability_failed") => same_failure,
            ("request_completed", event) => event == "request_completed" || new_phase,
            // An effect's activation is a follow-up, and comes right after the events of another transaction.
            ("ability_failed", _) if activates(line.name("ability")) => true,
            ("ability_failed", event) if line.text("phase") != "ability_lifecycles" => {
                event == "request_completed" || new_phase || heard.contains(&event)
            }
            _ => true,
        };
        line.require(silent, "a failure published the line before it")?;
    }
    Ok(())
}
