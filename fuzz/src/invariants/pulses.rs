//! The order of the effect scheduler's work.

use std::collections::BTreeMap;

use super::{Line, Verdict};
use crate::scenario::{Expiry, Scenario};

const PHASE: &str = "persistent_effects";

pub fn check(lines: &[Line], scenario: &Scenario) -> Verdict {
    // A listener that destroys an entity publishes its expirations on the spot, out of order.
    let destructions = lines
        .iter()
        .filter(|line| line.event() == "entity_destroyed" && line.text("phase") == PHASE);
    let destroyed_in: BTreeMap<_, _> =
        destructions.map(|line| (line.entity(), line.tick())).collect();

    let mut last_numbers = BTreeMap::new();
    let (mut last_place, mut reduced) = (None, BTreeMap::new());
    for line in lines {
        let (handle, number) = (line.integer("handle"), line.integer("number").unwrap_or_default());
        let effect = || &scenario.effects[&line.name("effect")];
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
            "effect_stacked" if line.text("disposition") == "reduced" => {
                reduced.insert(handle, line.tick());
                continue;
            }
            _ => continue,
        };
        line.require(line.text("phase") == PHASE, "the scheduler works outside its phase")?;
        // A partial pulse runs among the expirations. A stack's decay, which runs among the pulses, is its
        // instance's end if the others have been taken since it fell due.
        let decays = || effect().stacking.as_ref().is_some_and(|it| it.expiry == Some(Expiry::One));
        let can_be_late = !is_expiration && effect().partial_pulse == Some(true);
        if can_be_late || (is_expiration && reduced.get(&handle) == Some(&line.tick()) && decays())
        {
            continue;
        }
        let place = Some((line.tick(), is_expiration, line.entity(), handle, number));
        line.require(place > last_place, "a pulse or an expiration is out of order")?;
        last_place = place;
    }
    Ok(())
}
