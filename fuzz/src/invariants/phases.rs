//! The order of ticks and phases.

use super::{Line, Verdict};
use crate::trace::PHASES;

const QUEUE_PHASES: [(&str, &str); 9] = [
    ("state_restore", "entity_state_restores"),
    ("attribute_restore", "attribute_snapshot_restores"),
    ("attribute_change", "attribute_changes"),
    ("tag_change", "tag_changes"),
    ("instant_effect", "instant_effects"),
    ("persistent_effect", "persistent_effects"),
    ("damage", "damage"),
    ("death", "death_handling"),
    ("ability", "ability_requests"),
];

pub fn check(lines: &[Line]) -> Verdict {
    // A line between ticks has the number of the tick before it, so it sorts after every phase.
    let between_ticks = PHASES.len();
    let mut last = (0, between_ticks);
    for line in lines {
        let phase = line.text("phase");
        let rank = PHASES.iter().position(|known| *known == phase);
        line.require(rank.is_some() || phase.is_empty(), "the phase is unknown")?;
        let moment = (line.tick(), rank.unwrap_or(between_ticks));
        line.require(moment >= last, "the tick or the phase goes back")?;
        last = moment;
        if line.event() == "request_completed" {
            line.require(
                QUEUE_PHASES.contains(&(line.text("queue"), phase)),
                "a request completes outside its phase",
            )?;
        }
    }
    Ok(())
}
