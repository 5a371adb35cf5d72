//! Hits against the pools that they lower, from one inspection of an entity to the next.

use std::collections::{BTreeMap, BTreeSet};

use super::{Line, Verdict};
use crate::scenario::{Action, Damage, Name, NumberOrAttribute, Scenario};

const LARGE: f32 = 1_048_576.0;
/// No crumb is a greater part of the hit that takes it.
const MOST_CRUMB: f64 = 1e-4;

pub fn check(lines: &[Line], scenario: &Scenario) -> Verdict {
    // A listener's inspection shows hits that are still to be published.
    let mut reacting_steps = scenario.reactions.iter().flat_map(|reaction| &reaction.steps);
    if reacting_steps.any(|step| matches!(step.action, Action::Inspect { .. })) {
        return Ok(());
    }
    // For each entity that only hits have touched since it was inspected: that line, and the hits.
    let mut accounts = BTreeMap::<&str, (Line, Vec<Line>)>::new();
    // An instance's shield is no attribute, so the hits on its bearer are not counted.
    let is_shielding = |line: &&Line| {
        line.event() == "effect_applied" && scenario.effects[&line.name("effect")].has_stages()
    };
    let shielded =
        BTreeSet::from_iter(lines.iter().filter(is_shielding).map(|it| it.text("entity")));
    for &line in lines.iter().filter(|line| !shielded.contains(line.text("entity"))) {
        let entity = line.text("entity");
        let has_changes = line.body(scenario).is_some_and(|effect| !effect.changes.is_empty());
        match line.event() {
            "inspected" => {
                if let Some((start, hits)) = accounts.insert(entity, (line, Vec::new())) {
                    balance(scenario, [start, line], &hits)?;
                }
            }
            "damage_applied" => accounts.get_mut(entity).into_iter().for_each(|it| it.1.push(line)),
            "attribute_changed" if is_maximum(scenario, &line.name("attribute")) => {
                accounts.remove(entity);
            }
            // A maximum that falls and comes back within one transaction publishes nothing.
            "effect_removed" | "effect_suspended"
                if moves_maximum(scenario, &line.name("effect")) =>
            {
                accounts.remove(entity);
            }
            event if has_changes || event == "ability_committed" => _ = accounts.remove(entity),
            _ if line.is_raw_write() => accounts.clear(),
            _ => {}
        }
    }
    Ok(())
}

fn is_maximum(scenario: &Scenario, name: &Name) -> bool {
    let maximum = Some(NumberOrAttribute::Attribute(name.clone()));
    scenario.attributes.values().any(|attribute| attribute.max == maximum)
}

fn moves_maximum(scenario: &Scenario, effect: &Name) -> bool {
    scenario.effects[effect].modifiers.iter().any(|it| is_maximum(scenario, &it.attribute))
}

/// The distance to the next `f32`, which is twice the most that one rounding moves a value.
fn step(value: f32) -> f64 {
    f64::from(value.abs().next_up()) - f64::from(value.abs())
}

fn pools(definition: &Damage) -> impl Iterator<Item = &Name> {
    definition.shields().chain([&definition.health])
}

fn balance(scenario: &Scenario, [start, end]: [Line; 2], hits: &[Line]) -> Verdict {
    let definition = |hit: &Line| &scenario.damage[&hit.name("definition")];
    let value = |line: Line, pool: &Name| {
        let declared = scenario.attributes.get_key_value(pool).expect("a declared name").0;
        line.fields["attributes"][declared.as_str()].as_f64().unwrap_or_default() as f32
    };
    let lowered: BTreeSet<&Name> = hits.iter().flat_map(|hit| pools(definition(hit))).collect();
    // A minimum above 0 takes damage that is neither lost nor overkill.
    if lowered.iter().any(|pool| scenario.attributes[pool].min > Some(0.0)) {
        return Ok(());
    }
    let (mut lost, mut dealt, mut tolerance) = (0.0, 0.0, 0.0);
    for pool in lowered {
        let [before, after] = [start, end].map(|line| value(line, pool).max(0.0));
        lost += f64::from(before) - f64::from(after);
        tolerance += if before >= LARGE { step(before) } else { 0.0 };
    }
    for hit in hits {
        let (whole, definition) = (hit.float("final"), definition(hit));
        dealt += f64::from(whole) - f64::from(hit.float("overkill"));
        for pool in pools(definition) {
            // The hit's share is rounded, and so is a pool that keeps no remainder.
            tolerance += step(whole);
            if value(end, pool) < LARGE {
                tolerance += step(value(start, pool).min(LARGE)) / 2.0;
            }
        }
        if pools(definition).any(|pool| value(end, pool) <= 0.0) {
            tolerance += f64::from(whole) * MOST_CRUMB;
        }
    }
    end.require((dealt - lost).abs() <= tolerance, "the pools have not lost what the hits dealt")
}
