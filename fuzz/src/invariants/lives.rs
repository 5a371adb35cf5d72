//! Kills, and what may raise the dead.

use std::collections::BTreeMap;

use super::{Line, Verdict};
use crate::scenario::{Mortality, Name, Scenario};

/// Stretches of lines that hold whole transactions.
fn stretches<'a>(
    lines: &'a [Line<'a>],
    scenario: &Scenario,
) -> impl Iterator<Item = &'a [Line<'a>]> {
    // A listener's step ends in the middle of what it heard.
    let has_listener = !scenario.reactions.is_empty();
    lines.chunk_by(move |before, after| match before.event() {
        "request_completed" | "step" if !has_listener => false,
        _ => (before.tick(), before.text("phase")) == (after.tick(), after.text("phase")),
    })
}

struct Lives<'a> {
    scenario: &'a Scenario,
    mortality: Mortality<'a>,
    by_entity: BTreeMap<&'a str, Vec<Name>>,
    /// What triggers on `entity_spawned` apply.
    gifts: Vec<Name>,
}

impl<'a> Lives<'a> {
    fn new(lines: &[Line<'a>], scenario: &'a Scenario) -> Self {
        let (names, mortality) = (scenario.templates.keys(), scenario.mortality());
        let by_template: BTreeMap<_, _> = names
            .map(|name| (name, mortality.lives(scenario.flat_template(name).attributes.keys())))
            .collect();
        let spawns = lines.iter().filter(|line| line.event() == "entity_spawned");
        let by_entity =
            spawns.map(|line| (line.text("entity"), by_template[&line.name("template")].clone()));
        let triggers = scenario.templates.values().flat_map(|template| template.all_triggers());
        let gifts = triggers.filter(|it| it.on == "entity_spawned").map(|it| it.effect).collect();
        Self { scenario, mortality, by_entity: by_entity.collect(), gifts }
    }

    /// Whether a life that was empty has grown.
    fn is_raise(&self, line: Line) -> bool {
        line.event() == "attribute_changed"
            && line.float("old") <= 0.0
            && line.float("new") > line.float("old")
            // A debt that keeps its percentage shrinks with its maximum.
            && (line.float("new") > 0.0 || self.scenario.attributes[&line.name("attribute")].keeps_percentage != Some(true))
            && self.by_entity[line.text("entity")].contains(&line.name("attribute"))
    }

    fn is_revival(&self, line: Line) -> bool {
        line.body(self.scenario).is_some_and(|effect| self.mortality.revives(effect))
    }

    fn is_gift(&self, line: Line) -> bool {
        line.body(self.scenario).is_some() && self.gifts.contains(&line.name("effect"))
    }
}

pub fn check_kills(lines: &[Line], scenario: &Scenario) -> Verdict {
    let lives = Lives::new(lines, scenario);
    let mut has_life = BTreeMap::new();
    for stretch in stretches(lines, scenario) {
        // A listener can publish a kill ahead of the revival before it, so a stretch has no order.
        let mut spare = BTreeMap::new();
        for &line in stretch {
            // A transaction that revives and then kills shows no raise.
            let is_new_life = (lives.is_raise(line) && line.float("new") > 0.0)
                || lives.is_revival(line)
                || lives.is_gift(line)
                || line.event() == "entity_spawned";
            if is_new_life || line.event() == "entity_killed" {
                let entity = line.text("entity");
                let before = has_life.get(entity).copied().map_or(0, i64::from);
                let (left, _) = spare.entry(entity).or_insert((before, line));
                *left += if is_new_life { 1 } else { -1 };
            }
        }
        for (entity, (left, line)) in spare {
            line.require(left >= 0, "an entity is killed twice in one life")?;
            has_life.insert(entity, left > 0);
        }
    }
    Ok(())
}

pub fn check_raises(lines: &[Line], scenario: &Scenario) -> Verdict {
    let lives = Lives::new(lines, scenario);
    for stretch in stretches(lines, scenario) {
        for &raise in stretch.iter().filter(|&&line| lives.is_raise(line)) {
            let explains = |&line: &Line| {
                let is_own = line.text("entity") == raise.text("entity");
                line.is_raw_write()
                    || (is_own && (lives.is_revival(line) || line.event() == "entity_spawned"))
            };
            raise.require(
                stretch.iter().any(explains),
                "nothing that revives has raised the dead",
            )?;
        }
    }
    Ok(())
}
