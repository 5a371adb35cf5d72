//! The order of the effect scheduler's work.

use std::collections::BTreeMap;

use super::{Line, Verdict};

const PHASE: &str = "persistent_effects";

pub fn check(lines: &[Line]) -> Verdict {
    // A listener that destroys an entity publishes its expirations on the spot, out of order.
    let destructions = lines
        .iter()
        .filter(|line| line.event() == "entity_destroyed" && line.text("phase") == PHASE);
    let destroyed_in: BTreeMap<_, _> =
        destructions.map(|line| (line.entity(), line.tick())).collect();

    let mut last_numbers = BTreeMap::new();
    let mut last_place = None;
    for line in lines {
        let (handle, number) = (line.integer("handle"), line.integer("number").unwrap_or_default());
        let is_expiration = match line.event() {
            // Pulse 0 belongs to an application, and only the scheduler runs the others.
            "effect_pulsed" if number > 0 => {
                let last = last_numbers.insert(handle, number).unwrap_or(0);
                line.require(number == last + 1, "the pulse's number is not the next")?;
                false
            }
            "effect_removed"
                if line.text("reason") == "expired"
                    && destroyed_in.get(&line.entity()) != Some(&line.tick()) =>
            {
                true
            }
            _ => continue,
        };
        line.require(line.text("phase") == PHASE, "the scheduler works outside its phase")?;
        let place = Some((line.tick(), is_expiration, line.entity(), handle, number));
        line.require(place > last_place, "a pulse or an expiration is out of order")?;
        last_place = place;
    }
    Ok(())
}
